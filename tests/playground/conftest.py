import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

import ngramd
from benchmarks.load.mixed_load import serving_afresh
from tests.playground.actions import served, settle
from tests.playground.samples import ARPA, CATS, KEY, MARKUP, OWLS
from tests.servers import wait_until

_QUIET_BROWSER = [
    "--disable-background-networking",
    "--disable-component-update",
    # The browser's own pages would take more time for each test than the playground does.
    "--disable-features=InitialWebUI,PreloadTopChromeWebUI,WebUIOmniboxAimPopup,WebUIOmniboxPopup,"
    "WebUIOmniboxFullPopup,WebUIReloadButton,SpareRendererForSitePerProcess",
    "--disable-gpu",
    "--disable-quic",
    "--disable-sync",
]

expect.set_options(timeout=30_000)


@pytest.fixture(scope="package")
def models(tmp_path_factory):
    folder = tmp_path_factory.mktemp("models")
    ngramd.train(OWLS, order=3, output=folder / "owls.ngram")
    ngramd.train(OWLS + CATS, order=3, language="en", output=folder / "cats.ngram")
    ngramd.train(OWLS, order=4, tokenizer="characters", output=folder / "letters.ngram")
    marked_up = [["say", "<img/src=x/onerror=alert(1)>"], ["say", "<b>bold</b>", "&amp;"]]
    ngramd.train(marked_up, order=2, tokenizer="whitespace", output=folder / f"{MARKUP}.ngram")
    (folder / "imported.arpa").write_text(ARPA)
    return folder


@pytest.fixture(scope="package")
def server(models):
    with serving_afresh(models, 1, "--default-model", "owls", "--max-tokens", 200) as running:
        # This waits for the index of the English dictionary, which would hold up a page.
        running.post("/v1/correct", {"model": "cats", "texts": ["Owls"]})
        yield running


@pytest.fixture(scope="package")
def live_folder(models, tmp_path_factory):
    """Holds one model, and no other once a test is over."""
    folder = tmp_path_factory.mktemp("live")
    shutil.copy(models / "owls.ngram", folder)
    return folder


@pytest.fixture(scope="package")
def guarded(live_folder):
    with serving_afresh(live_folder, 1, "--api-keys", KEY) as running:
        yield running


@pytest.fixture
def add_model(guarded, live_folder):
    """Puts files in the live folder, and takes them out again after the test."""
    added = []

    def add(name, content):
        added.append(live_folder / name)
        added[-1].write_bytes(content)
        return added[-1]

    yield add
    for path in added:
        path.unlink(missing_ok=True)
    wait_until(lambda: served(guarded) == ["owls"])


@pytest.fixture
def owls(models):
    return ngramd.load(models / "owls.ngram")


@pytest.fixture(scope="package")
def browser():
    chromium = shutil.which("chromium")
    if not chromium:
        pytest.skip("needs `chromium` on PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=_QUIET_BROWSER)


@pytest.fixture
def visit(browser):
    """Opens a server's playground. Any outside request, dialog or script error fails the test."""
    pages, faults = [], []

    def open_page(server, path="", **device):
        def check_request(request):
            if not request.url.startswith((f"{server.url}/", "data:")):
                faults.append(request.url)

        def check_message(message):
            if "Content Security Policy" in message.text:
                faults.append(message.text)

        page = browser.new_page(**device)
        pages.append(page)
        page.on("request", check_request)
        page.on("console", check_message)
        page.on("pageerror", lambda error: faults.append(error))
        page.on("dialog", lambda dialog: (faults.append(dialog.message), dialog.dismiss()))
        page.goto(server.url + path)
        return page

    yield open_page
    for page in pages:
        page.close()
    assert faults == []


@pytest.fixture
def page(visit, server):
    page = visit(server)
    settle(page)
    return page
