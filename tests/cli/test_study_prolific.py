"""Bonus files, previews, returns and time-outs."""

from pathlib import Path

import pytest

from ropeteam import BadInput
from ropeteam.store.participants import change
from ropeteam.study import enrolment, prolific
from ropeteam.study.records import records_of
from tests.study.small_study import IN_GROUPS
from tests.study.test_conductor import Running

FIRST, SECOND = "65a1" * 6, "65b2" * 6


def ended(study, person, prolific_study, status="no_group"):
    """Waiting in vain for a group earns 0.50."""
    ids = {"PROLIFIC_PID": person, "STUDY_ID": prolific_study, "SESSION_ID": f"of-{person}"}
    participant, _ = enrolment.arrive(study.study, ids, study.now)
    with study.study.database.writing() as connection:
        return change(connection, participant, status=status, condition="warm")


def bonus_files(cli):
    files = cli("study", "export", ".", "--out", "out", "--json").json["files"]
    found = {name: Path(path).read_text() for name, path in files.items() if name.startswith("bonus")}
    assert {each.name for each in Path("private").glob("bonus*")} == found.keys()
    return found


def test_each_bonus_is_in_one_file_of_its_own_prolific_study(cli, folder):
    study = Running(folder, IN_GROUPS)
    ended(study, "ana", FIRST)
    ended(study, "ben", SECOND)
    paid = {f"bonus-{FIRST}.csv": "ana,0.50\n", f"bonus-{SECOND}.csv": "ben,0.50\n"}
    assert bonus_files(cli) == bonus_files(cli) == paid
    ended(study, "cem", FIRST)
    assert bonus_files(cli) == paid | {f"bonus-{FIRST}.part2.csv": "cem,0.50\n"}


async def test_a_withdrawal_frees_no_bonus_files_name(folder):
    study = Running(folder, IN_GROUPS)
    for person in ("ana", "ben"):
        participant = ended(study, person, FIRST)
        prolific.list_new_bonuses(study.study, records_of(study.study, study.now))
        if person == "ana":
            await study.withdraw(participant.id)
    assert [each.content for each in prolific.bonus_files(study.study)] == [b"", b"ben,0.50\n"]


def test_a_second_submission_takes_over_from_an_unfinished_one_and_never_from_a_finished_one(cli, folder):
    study = Running(folder, IN_GROUPS)
    pseudonym = study.arrive(PROLIFIC_PID="ana", STUDY_ID=FIRST, SESSION_ID="given-up")
    assert ended(study, "ana", SECOND).id == pseudonym == study.arrive(PROLIFIC_PID="ana", STUDY_ID=SECOND)
    assert bonus_files(cli) == {f"bonus-{SECOND}.csv": "ana,0.50\n"}
    with pytest.raises(BadInput, match="taken part in this study before"):
        study.arrive(PROLIFIC_PID="ana", STUDY_ID=FIRST)


def test_prolifics_preview_is_a_preview(folder):
    study = Running(folder)
    ids = {"PROLIFIC_PID": "5f" * 12, "STUDY_ID": FIRST}
    assert enrolment.arrive(study.study, ids | {"SESSION_ID": "0k3x9qv7m2bd"}, 0)[0].is_preview
    assert (study.rows(), study.study.versions()) == ({}, [])
    assert not enrolment.arrive(study.study, ids | {"SESSION_ID": "0" + "a" * 23}, 0)[0].is_preview


def test_prolifics_export_marks_returns_and_time_outs(cli, folder):
    def mark(*lines):
        (folder / "prolific.csv").write_text("\n".join(["Submission id,Participant id,Status,Age", *lines]))
        return cli("study", "prolific", ".", "prolific.csv", "--json")

    def statuses():
        return [(study.rows()[each]["status"], study.rows()[each]["prolific_status"]) for each in people]

    study = Running(folder)
    people = [ended(study, person, FIRST, "finished").id for person in ("ana", "ben", "cem")]
    lines = (
        "of-ana,ana,RETURNED,",
        "of-ben,ben,TIMED-OUT,31",
        "earlier,cem,RETURNED,",
        "of-dan,dan,APPROVED,40",
    )
    assert mark(*lines).json == {"statuses": {"returned": 1, "timed_out": 1}, "unmatched": 2}
    assert statuses() == [("returned", "returned"), ("finished", "timed_out"), ("finished", None)]
    mark("of-ana,ana,AWAITING REVIEW,", "of-ben,ben,REJECTED,31")
    assert statuses()[:2] == [("finished", "awaiting_review"), ("rejected", "rejected")]
    assert "another study's export" in mark("of-eve,eve,APPROVED,22").json["error"]
