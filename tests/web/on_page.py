"""Finding and pressing things on a page."""

import pytest
from playwright.sync_api import expect


def press(scope, name):
    scope.get_by_role("button", name=name, exact=True).click()


def steps_of(page):
    return page.locator(".step-text")


def status_of(page):
    return page.locator("#status")


def card_of(page):
    return page.locator(".conversation .waiting")


def tab_to(page, name):
    """Press Tab until the button or link with this name has the focus."""
    target = page.get_by_role("button", name=name, exact=True).or_(
        page.get_by_role("link", name=name, exact=True)
    )
    expect(target.first).to_be_visible()
    for _ in range(80):
        if target.and_(page.locator(":focus")).count():
            return
        page.keyboard.press("Tab")
    pytest.fail(f"The keyboard never reached '{name}'.")
