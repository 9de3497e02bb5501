"""Real Chromium for tests."""

import os
from contextlib import contextmanager

import pytest
from playwright.sync_api import expect, sync_playwright

from scripts.chromium import NoBrowser, launch
from tests.web.serving import PATIENCE_SECONDS


@contextmanager
def chromium():
    expect.set_options(timeout=PATIENCE_SECONDS * 1000)
    with sync_playwright() as playwright:
        try:
            browser = launch(playwright)
        except NoBrowser as error:
            (pytest.fail if os.environ.get("ROPETEAM_NO_SKIP") == "1" else pytest.skip)(str(error))
        yield browser
        browser.close()
