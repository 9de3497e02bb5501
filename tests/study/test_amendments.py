"""Changing a design after people have come."""

import csv
import json

import numpy as np
import pytest

from ropeteam.study.amendments import changes_between, registration
from ropeteam.study.analysis.analyse import figures_of
from ropeteam.study.analysis.dataset import assembled
from ropeteam.study.analysis.sources import source_at
from ropeteam.study.design_file import load_design, new_study
from ropeteam.study.enrolment import arrive
from ropeteam.study.export import export
from ropeteam.study.records import collected
from ropeteam.study.study import Study
from ropeteam.study.tasks.chat import ChatKind
from ropeteam.study.tasks.group import GroupKind
from tests.study.small_study import DESIGN, IN_GROUPS, walk, written
from tests.study.test_conductor import Running

REWORDED = DESIGN.replace("I am glad.", "I am overjoyed.").replace(
    "      - {id: more", "      - {id: pet, text: A pet, choices: [cat, dog]}\n      - {id: more"
)
LONG = " ".join(f"word{number}" for number in range(60))


def exported(study, out):
    """The rows of each table, by its name."""
    files = export(study, collected(study, 0), out)
    tables = (name for name in ("participants.csv", "trials.csv", "codebook.csv"))
    return {name: [*csv.DictReader(files[name].read_text("utf-8-sig").splitlines())] for name in tables}


def figures_at(folder):
    source = source_at(folder, simulated=False, measures=(), factors=(), control=None, columns={})
    return figures_of(source, assembled(source))


@pytest.mark.parametrize(
    ("old", "new", "changes"),
    [
        (
            DESIGN,
            REWORDED,
            [
                'stages > mood > items > glad > text: "I am glad." → "I am overjoyed."',
                'stages > mood > items: added pet {"id": "pet", "text": "A pet", "type": "choice"',
            ],
        ),
        (REWORDED, DESIGN, ["stages > mood > items > glad > text", "stages > mood > items: removed pet"]),
        (DESIGN, IN_GROUPS, ["stages: added lobby"]),
        (
            DESIGN,
            DESIGN.replace("warm: {}, cold: {}", "cold: {}, warm: {}"),
            ["factors > tone > levels: the or"],
        ),
        (
            DESIGN.replace("Thanks.", LONG),
            DESIGN.replace("Thanks.", LONG.replace("word58", "not")),
            ['stages > debrief > text: "…word53 word54 word55 word56 word57 word58 word59" → "…word53'],
        ),
    ],
    ids=["reworded and added", "removed", "a stage", "reordered", "late in a long text"],
)
def test_every_change_is_put_in_words(tmp_path, old, new, changes):
    found = changes_between(*(load_design(written(tmp_path, text)).design for text in (old, new)))
    assert [line[: len(start)] for line, start in zip(found, changes, strict=True)] == changes


async def test_newcomers_get_through_after_an_earlier_design_was_looked_up(tmp_path):
    assert Running(tmp_path, DESIGN.replace("Thanks.", "A draft.")).study.versions() == []
    early = Running(tmp_path).arrive()
    study = Running(tmp_path, DESIGN.replace("Thanks.", "Bye."))
    await study.place(study.arrive())
    study.rows()
    places = [await walk(study, each, until="debrief") for each in (early, study.arrive())]
    assert [each.screen.stage.text for each in places] == ["Thanks.", "Bye."]
    assert all(each.screen.stage is study.study.design_of(each.participant).stages[-1] for each in places)


async def test_answers_keep_their_wording_and_the_report_counts_each_version(tmp_path):
    first = Running(tmp_path / "study")
    for _ in range(2):
        await walk(first, first.arrive())
    await first.withdraw(gone := (await walk(first, first.arrive())).participant)
    second = Running(tmp_path / "study", REWORDED)
    await walk(second, second.arrive(), mood={"0": "5", "1": "1", "2": "dog"})
    tables = exported(second.study, tmp_path / "out")
    people = sorted(
        (row["design_version"], row["mood_glad"], row["mood_pet"]) for row in tables["participants.csv"]
    )
    assert people == [("1", "", ""), ("1", "4", ""), ("1", "4", ""), ("2", "5", "dog")]
    glad = [row for row in tables["codebook.csv"] if row["column"] == "mood_glad"]
    assert [(row["design_versions"], row["meaning"][:10]) for row in glad] == [
        ("1", "“I am glad"),
        ("2", "“I am over"),
    ]
    for figures in map(figures_at, (tmp_path / "study", tmp_path / "out")):
        assert [(each.arrived, each.analysed) for each in figures.design.versions] == [(3, 2), (1, 1)]
        assert "An amendment changed mood_glad," in figures.notes[0] and "mood_pet" in figures.choices
        assert figures.flow.conditions[gone.condition].unfinished == {"withdrawn": 1}
    assert len(json.loads((tmp_path / "out" / "design.json").read_text())["amendments"]) == 1


def test_a_change_after_the_last_arrival_shows_in_the_export(tmp_path):
    Running(tmp_path).arrive()
    study = Running(tmp_path, DESIGN.replace("failed_attention: 1", "failed_attention: 2")).study
    [amendment] = registration(study)["amendments"]
    assert (amendment["at"], amendment["changes"]) == (None, ["exclusions > failed_attention: 1 → 2"])


def test_a_server_on_the_old_design_amends_nothing_back_unless_it_is_started_on_it(tmp_path):
    (old := Running(tmp_path)).arrive()
    new = Running(tmp_path, REWORDED)
    for server in (new, old, new, old):
        server.arrive()
    assert len(new.study.versions()) == 2
    Running(tmp_path).arrive()
    assert len(new.study.versions()) == 3
    assert sorted(row["design_version"] for row in new.rows().values()) == [1, 1, 1, 1, 2, 2]


@pytest.mark.parametrize(
    ("old", "new", "share_a_group"),
    [("  - kind: comp", "  - {kind: instructions}\n  - kind: comp", True), ("dry: {}", "wry: {}", False)],
)
async def test_an_amendment_splits_a_lobby_only_if_it_changes_what_a_group_shares(
    tmp_path, old, new, share_a_group
):
    early = Running(tmp_path, IN_GROUPS).arrive()
    study = Running(tmp_path, IN_GROUPS.replace(old, new))
    for each in (early, study.arrive()) * 2:
        await walk(study, each)
    assert {row["status"] for row in study.rows().values()} == {"finished" if share_a_group else "active"}


@pytest.mark.parametrize(("template", "kind"), [("agency", ChatKind), ("group", GroupKind)])
def test_a_release_that_changes_the_teammate_amends_a_study_under_way(template, kind, tmp_path, monkeypatch):
    new_study(folder := tmp_path / "study", template)
    with monkeypatch.context() as earlier:
        earlier.setattr(kind, "treatment", "")
        arrive(Study(folder), {}, 0)
    arrive(study := Study(folder), {}, 1)
    [amendment] = registration(study)["amendments"]
    [change] = amendment["changes"]
    assert change.startswith("treatments: added") and kind.treatment in change


async def test_answers_on_another_scale_are_not_pooled_and_a_renamed_factor_keeps_its_people(tmp_path):
    first = Running(tmp_path / "study")
    for _ in range(3):
        await walk(first, first.arrive())
    wider = DESIGN.replace("I am glad.,", "I am glad., scale: [0, 10],").replace("tone", "voice")
    second = Running(tmp_path / "study", wider)
    await walk(second, second.arrive(), mood={"0": "10", "1": "1"})
    exported(second.study, tmp_path / "out")
    for folder in ("study", "out"):
        source = source_at(
            tmp_path / folder, simulated=False, measures=(), factors=(), control=None, columns={}
        )
        data = assembled(source)
        assert np.nanmean(data.measures["mood_glad"].values) == 4
        assert np.nanmean(data.measures["mood_joy"].values) == 4.5
        assert data.factors["voice"].codes.min() >= 0 and len(data.factors["voice"].levels) == 3
        assert "Only the answers to version 1 are analysed." in " ".join(source.notes)
