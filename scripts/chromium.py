"""Finding or installing a Chromium for Playwright, for the browser tests and the screenshot."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

from playwright.sync_api import Browser, Error, Playwright

# The headless shell comes first: a full browser loads its own toolbar for each window, at twice the cost.
NAMES = ("chromium-headless-shell", "chromium", "chromium-browser", "google-chrome", "google-chrome-stable")
FLAGS = ["--disable-gpu", "--disable-quic", "--disable-background-networking"]


class NoBrowser(Exception):
    pass


def launch(playwright: Playwright) -> Browser:
    """The one that `ROPETEAM_CHROMIUM` names, else one on the PATH, else Playwright's own download."""
    found = os.environ.get("ROPETEAM_CHROMIUM") or next(filter(None, map(shutil.which, NAMES)), None)
    if not found and not Path(playwright.chromium.executable_path).exists():
        install = [sys.executable, "-m", "playwright", "install", "chromium"]
        try:
            subprocess.run(install, check=True, capture_output=True, timeout=300)
        except subprocess.SubprocessError:
            raise NoBrowser("No Chromium was found or could be installed. Set ROPETEAM_CHROMIUM.") from None
    try:
        return playwright.chromium.launch(executable_path=found, args=FLAGS)
    except Error:
        if found:
            raise
        raise NoBrowser("Playwright's Chromium won't start here. Set ROPETEAM_CHROMIUM.") from None
