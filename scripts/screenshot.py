"""Make the README's screenshot: the demo request on a real server, at its first action card.

python -m scripts.screenshot [--model SPEC] [--out FILE]
"""

import argparse
from pathlib import Path

from playwright.sync_api import Page, sync_playwright

from benchmarks.common import scratch_home
from ropeteam.worlds.tasks import demo_task
from scripts.chromium import launch
from tests.web.serving import InProcess

ROOT = Path(__file__).parents[1]
WIDTH = 1240
PATIENCE_MINUTES = 20


def reach_an_action_card(page: Page) -> None:
    page.locator(f"[data-toolset={demo_task().world}]").click()
    page.get_by_role("button", name="Start").click()
    accept = page.get_by_role("button", name="Accept the plan")
    rest = page.locator(".conversation .waiting, #answer, #paused")
    accept.or_(rest).first.wait_for()
    if accept.is_visible():
        accept.click()
    rest.first.wait_for()
    if not page.get_by_role("button", name="Override").is_visible():
        raise SystemExit(f"The room came to no action card. It shows:\n{rest.first.inner_text()}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model", default="local")
    parser.add_argument("--out", type=Path, default=ROOT / "docs" / "images" / "room.png")
    options = parser.parse_args()
    with scratch_home(), sync_playwright() as playwright:
        served = InProcess("--model", options.model, "--planning", "review")
        try:
            page = launch(playwright).new_page(
                viewport={"width": WIDTH, "height": 720}, device_scale_factor=1.5
            )
            page.set_default_timeout(PATIENCE_MINUTES * 60_000)
            page.goto(f"{served.url}/enter/{served.token}")
            reach_an_action_card(page)
            page.locator(".spinner").wait_for(state="detached")
            page.mouse.move(0, 0)
            page.evaluate("scrollTo(0, 0)")
            page.screenshot(path=options.out, full_page=True)
        finally:
            served.close()
    print(f"Wrote {options.out}")


if __name__ == "__main__":
    main()
