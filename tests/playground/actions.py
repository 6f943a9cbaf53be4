"""What the tests do with a page."""

import json
import os
import subprocess

from tests.playground.samples import KEY


def settle(page):
    page.wait_for_selector("main[aria-busy=false]", state="attached")


def write(page, text):
    page.locator("#text").fill(text)
    settle(page)


def choose(page, picker, value):
    page.get_by_label(picker, exact=True).select_option(value)
    settle(page)


def texts(page, selector):
    return page.locator(selector).all_text_contents()


def style(locator, name):
    return locator.evaluate(f"node => getComputedStyle(node).{name}")


def brightness(locator):
    """The lightness of a background that was mixed in Oklab."""
    return float(style(locator, "backgroundColor").removeprefix("oklab(").split()[0])


def run_curl(page, **env):
    command = page.locator("#curl").text_content()
    env = {"PATH": os.environ["PATH"], **env}
    done = subprocess.run(["sh", "-c", command], env=env, capture_output=True, check=True)
    return json.loads(done.stdout)


def served(guarded):
    listing = guarded.get("/v1/models", {"Authorization": f"Bearer {KEY}"}).json()
    return [model["name"] for model in listing["models"]]
