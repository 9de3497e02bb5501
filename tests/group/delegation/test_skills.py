"""Skills by meaning, and what is known of who has them."""

from datetime import date

import pytest

from ropeteam.group import Workdays
from ropeteam.group.delegation.claims import claims_in
from ropeteam.group.delegation.profile import Evidence, Profile
from ropeteam.group.delegation.skills import Matcher
from ropeteam.models.embedder import default_embedder


def qualifies(held, needed):
    return Matcher(default_embedder()).best({held: 0.8}, needed).level >= 0.3


@pytest.mark.parametrize(
    "pair",
    [
        "React|frontend", "frontend|React", "Front-end development|frontend", "Postgres|databases",
        "Figma|design", "logo design|design", "React|web development", "cooking|catering", "QA|testing",
        "React|frontend coding", "beekeeper|beekeeping", "pottery|ceramics",
    ],
)  # fmt: skip
def test_a_related_skill_qualifies(pair):
    assert qualifies(*pair.split("|"))


@pytest.mark.parametrize(
    "pair",
    [
        "skill1|skill2", "skill 1|skill 10", "skill_a|skill_b", "skillA|skillB", "Java|JavaScript",
        "JavaScript|Java", "C|C++", "C#|C", "frontend|backend", "French|German", "iOS|Android", "Python|Java",
        "French teaching|German teaching", "marketing|finance", "plumbing|electrical", "Python 2|Python 3",
    ],
)  # fmt: skip
def test_a_different_skill_does_not(pair):
    assert not qualifies(*pair.split("|"))


def test_a_level_for_the_very_skill_stands():
    assert Matcher().best({"React": 1, "Front-End": 0.1}, "frontend") == (0.1, "Front-End")


@pytest.mark.parametrize(
    ("message", "claimed"),
    [
        ("I’m good at React and CSS, but I've never used Figma.", {"React": 0.8, "CSS": 0.8, "Figma": 0.05}),
        ("I have five years of Python experience", {"Python": 0.9}),
        ("I'm a graphic designer by trade", {"graphic designer": 0.85}),
        ("i'm not very good with spreadsheets", {"spreadsheets": 0.1}),
        ("I'm great at beekeeping", {"beekeeping": 0.9}),
        ("I can cook. I can't code.", {"cook": 0.65, "code": 0.1}),
        (
            "I'd love to do the design, and I'd rather not do the budget",
            {"design": "wants", "budget": "avoids"},
        ),
        ("Ben is good at Python", {}),
        ("If I'm good at Python I'll say so", {}),
        ("Do you think I'm good at design?", {}),
        ("I know the budget is tight", {}),
        ("I can go with that. I'm good with it.", {}),
        ("I'm a fan of Python", {}),
        ("I'm good with Porto", {}),
        ("I can't do Friday", {}),
    ],
)
def test_only_what_people_state_of_themselves_is_read(message, claimed):
    assert {claim.skill: claim.meaning for claim in claims_in(message)} == claimed


def rating(level, source, kind="rated"):
    return Evidence(skill="Design", level=level, weight=2, kind=kind, source=source)


def test_evidence_moves_a_level_and_narrows_its_interval():
    declared = Profile(name="Ana", declared={"design": 0.9})
    rated = declared.with_evidence(rating(0.25, f"room {n}") for n in range(6))
    (before,), (after,) = declared.estimates(), rated.estimates()
    assert before.level == 0.9
    assert after.low < after.level < 0.5
    assert after.high - after.low < before.high - before.low
    assert rated.with_evidence([rating(0.25, "room 1")]) == rated


def test_a_correction_replaces_hearsay_and_forgetting_removes_all():
    profile = Profile(name="Ana").with_evidence([rating(0.1, "a", "said"), rating(1, "b")])
    assert [each.kind for each in profile.corrected({"design": 0.9}).evidence] == ["rated"]
    assert profile.corrected({"design": None}).estimates() == []


def test_days_away_become_working_hours():
    friday = Workdays(date(2027, 1, 1))
    profile = Profile(
        name="Ana", away=[(date(2026, 12, 1), date(2026, 12, 2)), (date(2027, 1, 2), date(2027, 1, 5))]
    )
    assert profile.as_member(friday).away == ((0, 0), (8, 24))
    assert friday.in_words(6, 16) == "Fri 1 Jan 15:00 – Mon 4 Jan 17:00"
