"""Picking words in the playground, and keeping what was written."""

from playwright.sync_api import expect

from tests.playground.actions import choose, settle, texts, write


def pick(page, word=None):
    """Press an offered word, or else the best one. Returns the text."""
    offers = page.locator("#next button")
    (offers.filter(has=page.get_by_text(word, exact=True)) if word else offers).first.click()
    settle(page)
    return page.locator("#text").input_value()


def test_a_whole_word_is_followed_and_not_lengthened(page):
    choose(page, "Model", "cats")
    write(page, "We saw a cat")
    assert pick(page) == "We saw a cat today "
    write(page, "We saw a cat")
    assert pick(page, "category") == "We saw a category "
    write(page, "We saw a cate")
    assert pick(page) == "We saw a category "


def test_picks_are_written_as_a_person_would(page):
    write(page, "Owls hunt ")
    assert [pick(page) for _ in range(3)][-1] == "Owls hunt mice. Owls "
    write(page, "Owls hunt mice.")
    word = next(each for each in texts(page, ".bars bdi") if each.isalpha() and each.islower())
    assert pick(page, word) == f"Owls hunt mice. {word.title()} "
    for typed, completed in [("Owls hunt Vo", "Owls hunt Voles "), ("OWLS HU", "OWLS HUNT ")]:
        write(page, typed)
        assert pick(page) == completed


def test_picks_corrections_and_examples_are_undone_one_by_one(page):
    box = page.locator("#text")
    box.fill("")
    box.press_sequentially("Owls hnut ")
    settle(page)
    page.locator("#spelling").get_by_role("button", name="hunt").click()
    settle(page)
    pick(page)
    page.get_by_role("button", name="shuffled").click()

    for earlier in ("Owls hunt mice ", "Owls hunt ", "Owls hnut "):
        page.keyboard.press("ControlOrMeta+Z")
        expect(box).to_have_value(earlier)
    expect(page.locator(".tokens bdi")).to_have_text(["owls", "hnut"])


def test_the_text_outlasts_examples_a_reload_and_a_visit_elsewhere(page, server):
    box = page.locator("#text")
    choose(page, "Smoothing", "lidstone")
    page.get_by_label("k", exact=True).fill("2")
    write(page, "Owls hunt voles")
    page.get_by_role("button", name="familiar").click()
    page.get_by_role("button", name="typos").click()
    page.reload()
    page.get_by_role("button", name="back to your text").click()
    expect(box).to_have_value("Owls hunt voles")

    page.goto(f"{server.url}/healthz")
    page.go_back()
    expect(box).to_have_value("Owls hunt voles")
    expect(page.locator("#curl")).to_contain_text('{"name":"lidstone","k":2}')


def test_on_a_phone_the_list_stays_put_and_figures_stay_whole(visit, server):
    page = visit(server, viewport={"width": 320, "height": 480}, is_mobile=True, has_touch=True)
    write(page, "Owls ")
    best = page.locator(".bars button").first
    best.evaluate("node => node.scrollIntoView()")
    top = best.bounding_box()["y"]
    for _ in range(3):
        best.tap()
        settle(page)
    expect(page.locator("#text")).to_have_value("Owls hunt mice. ")
    assert abs(best.bounding_box()["y"] - top) < 2

    choose(page, "Smoothing", "stupid_backoff")
    write(page, "zebras " * 110)
    lines = page.locator("dt + dd, .tokens small, .amount, td:last-child").evaluate_all(
        """nodes => nodes.map((node) => {
            const range = new Range();
            range.selectNodeContents(node);
            return range.getClientRects().length;
        })"""
    )
    assert "110 of 110" in texts(page, "dt + dd")
    assert set(lines) == {1}
    assert page.evaluate("document.documentElement.scrollWidth") == 320
