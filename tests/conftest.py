"""A test may be skipped for want of Redis, Chromium or kenlm, but never in CI."""

import importlib.util
import os

import pytest


def pytest_runtest_setup(item):
    if item.get_closest_marker("kenlm") and not importlib.util.find_spec("kenlm"):
        pytest.skip("needs the kenlm module: run `make install`")


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    report = yield
    if report.skipped and os.environ.get("CI"):
        report.outcome, report.longrepr = "failed", f"Skipped in CI: {report.longrepr}"
    return report
