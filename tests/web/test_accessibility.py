"""Every page and state, checked by axe-core in both colour schemes and for width on a small phone."""

from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from tests.room.bank import step
from tests.web.serving import bank_file
from tests.web.states import open_every_state

OPEN_EVERYTHING = """() => {
  for (const panel of document.querySelectorAll(".panel")) panel.hidden = false;
  for (const each of document.querySelectorAll("details:first-of-type")) each.open = true;
}"""
SERIOUS_VIOLATIONS = """async () => {
  const lesser = axe._audit.rules.filter((rule) => ["minor", "moderate"].includes(rule.impact));
  const rules = Object.fromEntries(lesser.map((rule) => [rule.id, {enabled: false}]));
  return (await axe.run({rules, resultTypes: ["violations"]})).violations;
}"""


def flaws_of(page):
    page.evaluate(OPEN_EVERYTHING)
    page.evaluate(Axe().axe_script)
    flaws = []
    for scheme, width in (("light", 1200), ("dark", 360)):
        page.emulate_media(color_scheme=scheme)
        page.set_viewport_size({"width": width, "height": 800})
        found = page.evaluate(SERIOUS_VIOLATIONS)
        flaws += [(scheme, each["id"], each["nodes"][0]["html"]) for each in found]
        if page.evaluate("document.documentElement.scrollWidth") > width:
            flaws.append((scheme, f"wider than {width} px"))
    return flaws


def test_the_check_finds_flaws(browser):
    page = browser.new_page()
    page.set_content('<html lang="en"><title>Flawed</title><input><p style="color: #eee">Pale</p>')
    assert {rule for _, rule, _ in flaws_of(page)} == {"label", "color-contrast"}
    page.close()


def test_no_page_has_a_serious_finding(visit, running, tmp_path):
    served, paths = open_every_state(tmp_path)
    running.append(served)
    page, found = visit(served), {}
    for name, path in paths.items():
        assert page.goto(served.url + path).status == (404 if name == "missing" else 200)
        found[name] = flaws_of(page)
    assert {name: flaws for name, flaws in found.items() if flaws} == {}


def test_an_unknown_outcome_has_an_accessible_card_that_settles_it(serve, visit, tmp_path):
    served = serve(mcp=[bank_file(tmp_path)])
    room = served.open(step("pay", "pay_and_die", {"to": "gym", "amount": 40}), execution="auto")
    page = visit(served, f"/rooms/{room}")
    expect(page.locator(".waiting.unknown")).to_contain_text("Did this happen?")
    assert flaws_of(page) == []
    page.get_by_role("button", name="Confirm that it happened").click()
    expect(page.locator("#status")).to_have_text("Done")
    assert len((tmp_path / "ledger").read_text().splitlines()) == 1
