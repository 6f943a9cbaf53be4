"""Swagger UI at /docs, in Chromium."""

from tests.playground.actions import served
from tests.playground.samples import KEY
from tests.servers import wait_until


def execute(page, operation):
    toggle = operation.locator(".opblock-summary-control")
    toggle.dispatch_event("click")
    # Swagger UI fills in the example a moment after it draws the button.
    operation.locator("[data-code=default] select").wait_for(state="attached")
    with page.expect_response(lambda response: response.request.resource_type == "fetch") as sent:
        operation.locator(".execute").dispatch_event("click")
    toggle.dispatch_event("click")
    return sent.value


def test_every_example_runs_with_several_models_and_with_one(visit, guarded, models, add_model):
    def proxy(route):
        route.fulfill(response=route.fetch(url=without_prefix(route.request)))

    def without_prefix(request):
        return request.url.replace("/lm/", "/", 1)

    # There is no default, and this model comes first but cannot correct.
    letters = add_model("letters.ngram", (models / "letters.ngram").read_bytes())
    wait_until(lambda: served(guarded) == ["letters", "owls"])
    page = visit(guarded, "/healthz")
    page.route(f"{guarded.url}/lm/**", proxy)
    page.goto(f"{guarded.url}/lm/docs")
    page.locator("button.authorize").click()
    page.locator(".auth-container input").fill(KEY)
    with page.expect_response("**/openapi.json") as described:
        page.keyboard.press("Enter")
    page.locator(".btn-done").click()

    responses = [execute(page, operation) for operation in page.locator(".opblock").all()]
    paths = [path.format(name="owls") for path in described.value.json()["paths"]]
    assert [(each.url, each.status) for each in responses] == [
        (f"{guarded.url}/lm{path}", 200) for path in paths
    ]

    # With one model the page gets the same description, so it would send the same requests.
    letters.unlink()
    wait_until(lambda: served(guarded) == ["owls"])
    with_key = {"Authorization": f"Bearer {KEY}"}
    assert guarded.get("/openapi.json", with_key).body == described.value.body()
    for request in (each.request for each in responses):
        sent = {"method": request.method, "headers": request.headers, "data": request.post_data}
        assert page.request.fetch(without_prefix(request), **sent).status == 200
