"""The playground in Chromium, against a real service."""

import math

import pytest
from playwright.sync_api import expect

from tests.playground.actions import brightness, choose, run_curl, settle, style, texts, write
from tests.playground.samples import KEY, MARKUP


def test_tokens_are_shaded_by_their_surprisal(page, owls):
    write(page, "Owls hunt zebras.")

    [terms] = owls.score(["Owls hunt zebras."], detail=True).terms
    bits = [f"{-term['log10_probability'] / math.log10(2):.1f}" for term in terms]
    assert texts(page, ".tokens bdi") == ["owls", "hunt", "zebras", ".", "‹end›"]
    assert texts(page, ".tokens small") == bits
    assert texts(page, ".tokens .unknown bdi") == ["zebras"]
    tiles = page.locator(".tokens li")
    assert brightness(tiles.nth(2)) < brightness(tiles.nth(1))


def test_next_words_are_bars_that_follow_the_typing(page):
    choose(page, "Smoothing", "mle")
    write(page, "Owls hunt")
    assert texts(page, ".bars bdi")[:2] == ["mice", "voles"]
    assert texts(page, ".bars .amount")[:2] == ["75%", "25%"]  # 60 and 20 of 80
    widths = [page.locator(".fill").nth(row).bounding_box()["width"] for row in (0, 1)]
    assert widths[0] == pytest.approx(3 * widths[1], rel=0.01)

    page.locator("#text").press_sequentially(" v")
    settle(page)
    assert texts(page, ".bars bdi") == ["voles"]
    page.locator(".bars button").click()
    expect(page.locator("#text")).to_have_value("Owls hunt voles ")


def test_all_methods_are_compared_and_one_can_be_picked(page, owls):
    write(page, "Owls chase mice.")

    assert len(texts(page, "tbody th")) == 11
    for name in texts(page, "tbody th"):
        [log10] = owls.score(["Owls chase mice."], smoothing=name).log10_probability
        row = page.locator("tbody tr", has=page.get_by_role("button", name=name, exact=True))
        shown = f"{log10:.2f}".replace("-", "−").replace("inf", "∞")
        assert row.locator("td").nth(1).text_content() == shown
    page.get_by_role("button", name="katz").click()
    expect(page.locator("#smoothing")).to_have_value("katz")
    expect(page.locator("#curl")).to_contain_text('"smoothing": "katz"')


def test_a_typo_after_an_emoji_is_underlined_and_can_be_fixed(page):
    write(page, "🦉🦉 Owls hnut mice.")

    assert texts(page, "#underlines mark") == ["hnut"]
    assert style(page.locator("#underlines mark"), "textDecorationLine") == "underline"
    page.locator("#spelling").get_by_role("button", name="hunt").click()
    expect(page.locator("#text")).to_have_value("🦉🦉 Owls hunt mice.")
    expect(page.locator("#underlines mark")).to_have_count(0)


def test_the_curl_commands_run_and_keep_the_text_whole(page, owls):
    text = "Owls don't \"hnut\" $(echo x) `echo y` \\ 'mice'\n åland."
    write(page, text)

    [score] = run_curl(page)["results"]
    assert score["log10_probability"] == owls.score([text]).log10_probability[0]
    page.get_by_role("radio", name="next").check()
    assert run_curl(page)["words"][0]["display"] == texts(page, ".bars bdi")[0]
    page.get_by_role("radio", name="correct").check()
    assert run_curl(page)["results"][0]["text"] == owls.correct([text])[0].text


def test_each_kind_of_model_offers_what_it_can(page):
    write(page, "owls")
    choose(page, "Model", "imported")
    assert texts(page, "#smoothing option") == texts(page, "tbody th") == ["stored"]
    assert texts(page, "#order option") == ["1"]

    choose(page, "Model", "letters")
    assert page.locator("#order").input_value() == "4"
    assert texts(page, ".tokens bdi") == list("owls")
    assert texts(page, ".bars bdi")[0] == "␣"
    assert not any(texts(page, ".error"))


def test_markup_shows_as_text(page):
    assert MARKUP in texts(page, "#model option")
    choose(page, "Model", MARKUP)
    write(page, "say ")
    assert {"<img/src=x/onerror=alert(1)>", "<b>bold</b>"} <= set(texts(page, ".bars bdi"))

    typed = "</textarea><script>alert(1)</script> <b>bold</b> &amp; <img src=x onerror=alert(1)>"
    write(page, typed)
    assert texts(page, ".tokens bdi") == typed.split()
    assert page.locator("#underlines").text_content().strip() == typed
    assert typed in page.locator("#curl").text_content()
    assert page.locator("body img, body b, body script").count() == 0


def test_a_late_answer_does_not_replace_a_newer_one(page):
    # This fetch holds back the answers about cats, and hands them over even after an abort.
    page.evaluate("""() => {
        const realFetch = fetch;
        window.held = [];
        window.fetch = async (url, {signal, ...request}) => {
            const response = await realFetch(url, request);
            const answer = await response.json();
            if (request.body?.includes("Cats")) await new Promise((go) => held.push(go));
            return {ok: response.ok, status: response.status, json: async () => answer};
        };
    }""")
    page.locator("#text").fill("Cats chsae ")
    page.evaluate("""async () => {
        while (held.length < 14) await new Promise((go) => setTimeout(go, 10));
    }""")  # score, next, correct and eleven methods
    write(page, "Owls hnut ")
    newer = page.locator("main").inner_html()

    page.evaluate(
        "() => { held.forEach((go) => go()); return new Promise((go) => setTimeout(go)); }"
    )

    assert texts(page, ".tokens bdi") == ["owls", "hnut"]
    assert page.locator("main").inner_html() == newer


def test_errors_are_shown_and_pass(page):
    write(page, "owls " * 201)
    expect(page.locator("#surprisal .error")).to_contain_text("over the limit of 200")
    assert texts(page, ".tokens li") == []

    page.context.set_offline(True)
    write(page, "Owls")
    expect(page.locator("#surprisal .error")).to_contain_text("cannot be reached")
    page.context.set_offline(False)
    expect(page.locator(".tokens bdi")).to_have_text(["owls"])

    write(page, "")
    assert not any(texts(page, ".error"))


def test_a_key_is_asked_for_only_when_the_service_wants_one(page, visit, guarded):
    expect(page.get_by_label("API key")).to_be_hidden()
    page = visit(guarded)
    key = page.get_by_label("API key")
    key.fill("wrong-key")
    key.press("Enter")
    expect(page.locator("#problem")).to_contain_text("did not accept")
    key.fill(KEY)
    key.press("Enter")
    write(page, "Owls")

    expect(key).to_be_hidden()
    assert texts(page, ".tokens bdi") == ["owls"]
    assert KEY not in page.content() + page.url + page.evaluate("JSON.stringify(sessionStorage)")
    assert run_curl(page, API_KEY=KEY)["results"][0]["tokens"] == 2


def test_it_works_by_keyboard_alone(page):
    def tab_to(selector):
        for _ in range(20):
            page.keyboard.press("Tab")
            if page.locator(f"{selector}:focus").count():
                return
        pytest.fail(f"Tab does not reach {selector}")

    page.keyboard.press("ControlOrMeta+A")
    page.keyboard.type("Owls hunt ")
    settle(page)
    tab_to(".bars button")
    page.keyboard.press("Enter")
    settle(page)
    expect(page.locator("#text:focus")).to_have_value("Owls hunt mice ")

    tab_to("tbody button")
    page.keyboard.press("Space")
    settle(page)
    expect(page.locator("tbody [aria-pressed=true]:focus")).to_have_text("mle")


def test_it_fits_a_small_phone(visit, server):
    page = visit(server, viewport={"width": 320, "height": 600}, is_mobile=True, has_touch=True)
    write(page, "Owls hnut mice " * 12 + "w" * 80)

    assert page.evaluate("document.documentElement.scrollWidth") == 320
    assert page.locator("#text").evaluate("box => box.scrollHeight <= box.clientHeight")
    page.get_by_role("button", name="laplace").tap()
    expect(page.locator("#smoothing")).to_have_value("laplace")


def test_it_follows_the_colour_scheme(page):
    tile = page.locator(".tokens li").first
    light = brightness(tile)
    page.emulate_media(color_scheme="dark")
    assert brightness(tile) < 0.6 < light
