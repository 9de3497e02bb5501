"""The manual says what the product does."""

import re
from pathlib import Path

import pytest
from typer.main import get_command

from ropeteam.cli.main import app
from ropeteam.cli.plan_editor import HELP
from scripts.command_reference import PAGE, reference
from tests.test_released_surface import commands

ROOT = Path(__file__).parents[1]
DOCS = ROOT / "docs"
PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted(DOCS.glob("*.md"))]


def test_the_command_reference_is_current():
    assert PAGE.read_text() == reference(), "run scripts/command_reference.py"


def test_the_plans_page_lists_the_edits_that_the_terminal_takes():
    assert HELP in (DOCS / "plans.md").read_text()


@pytest.mark.parametrize(
    "page",
    [
        "library.md",
        "checks.md",
        "worlds.md",
        "advice.md",
        "ballots.md",
        "groups.md",
        "delegation.md",
        "secrets.md",
        "people.md",
    ],
)
def test_a_pages_examples_hold(page):
    examples = re.findall(r"```python\n(.*?)```", (DOCS / page).read_text(), re.DOTALL)
    assert examples
    for example in examples:
        assert "assert " in example
        exec(compile(example, page, "exec"), {"__name__": "__main__"})


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for file, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text()):
        target = page.parent / file if file else page
        assert target.exists()
        if anchor:
            headings = re.findall(r"(?m)^#+ (.*)", target.read_text())
            assert anchor in [re.sub(r"[^\w -]", "", each.lower()).replace(" ", "-") for each in headings]


def test_every_command_and_flag_that_a_page_shows_exists():
    known, unknown = dict(commands("ropeteam", get_command(app))), []
    for page in PAGES:
        for line in re.findall(r"(?m)(?:^(?:\$ )?|`)(ropeteam [a-z][^`#|\n]*)", page.read_text()):
            command = max((name for name in known if f"{line} ".startswith(f"{name} ")), key=len)
            flags = set(re.findall(r"(?<!\S)\[?(--[a-z-]+)", line)) - {*known[command], "--help"}
            unknown += [(page.name, line)] if flags or command == "ropeteam" else []
    assert unknown == []


def test_the_readme_leads_to_every_page_but_the_study_templates():
    linked = set(re.findall(r"\]\(docs/([\w-]+\.md)", (ROOT / "README.md").read_text()))
    assert {page.name for page in DOCS.glob("*.md") if not page.name.startswith("study-")} <= linked
