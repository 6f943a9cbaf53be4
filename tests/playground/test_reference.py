"""Swagger UI at /docs, in Chromium."""

import pytest
from playwright.sync_api import expect

from tests.playground.actions import served
from tests.playground.samples import KEY
from tests.servers import wait_until


@pytest.mark.parametrize(
    ("others", "prefix"),
    [([], ""), (["letters"], "/lm")],
    ids=["one model", "several with no default, behind a proxy"],
)
def test_every_example_runs(visit, guarded, models, add_model, others, prefix):
    for name in others:
        add_model(f"{name}.ngram", (models / f"{name}.ngram").read_bytes())
    wait_until(lambda: served(guarded) == [*others, "owls"])
    page = visit(guarded, "/healthz" if prefix else "/docs/")
    if prefix:

        def proxy(route):
            route.fulfill(response=route.fetch(url=route.request.url.replace(f"{prefix}/", "/", 1)))

        page.route(f"{guarded.url}{prefix}/**", proxy)
        page.goto(f"{guarded.url}{prefix}/docs")
    page.get_by_role("button", name="Authorize").first.click()
    page.locator(".auth-container input").fill(KEY)
    with page.expect_response("**/openapi.json"):
        page.keyboard.press("Enter")
    page.locator(".btn-done").click()

    operations = page.locator(".opblock")
    expect(operations).to_have_count(len(guarded.get("/openapi.json").json()["paths"]))
    for operation in operations.all():
        toggle = operation.locator(".opblock-summary-control")
        toggle.dispatch_event("click")
        # Swagger UI fills in the example a moment after it draws the button.
        expect(operation.locator(".responses-table")).to_contain_text("application/json")
        with page.expect_response(
            lambda response: response.request.resource_type == "fetch"
        ) as sent:
            operation.locator(".execute").dispatch_event("click")
        assert sent.value.status == 200, (sent.value.url, sent.value.text())
        assert sent.value.url.startswith(guarded.url + prefix)
        toggle.dispatch_event("click")
