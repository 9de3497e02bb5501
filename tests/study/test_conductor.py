"""Arriving, assignment, lobbies and withdrawal."""

import asyncio
from collections import Counter

import pytest

from ropeteam import BadInput
from ropeteam.room.refusals import Outdated
from ropeteam.study import enrolment
from ropeteam.study.conductor import Conductor
from ropeteam.study.prolific import mark_submissions
from ropeteam.study.records import records_of
from tests.study.small_study import DESIGN, IN_GROUPS, opened, walk


class Running(Conductor):
    def __init__(self, folder, design=DESIGN):
        self.now = 1_000_000.0
        super().__init__(opened(folder, design), rooms=None, clock=lambda: self.now)

    def arrive(self, **ids):
        return enrolment.arrive(self.study, ids, self.now)[0].id

    def rows(self):
        return {each.participant.id: each.row for each in records_of(self.study, self.now)}


async def test_a_participant_goes_through_and_is_scored(tmp_path):
    study = Running(tmp_path)
    careful, careless = study.arrive(), study.arrive()
    await walk(study, careful)
    await walk(study, careless, attention={"0": "2"})
    rows = study.rows()
    assert [rows[careful][name] for name in ("status", "mood_joy", "excluded")] == ["finished", 4.5, None]
    assert rows[careless]["excluded"] == "failed_attention"


async def test_someone_who_has_returned_their_submission_doesnt_finish(tmp_path):
    study = Running(tmp_path)
    await walk(study, person := study.arrive(PROLIFIC_PID="a" * 24), until="mood")
    (file := tmp_path / "prolific.csv").write_text(f"Participant id,Status\n{'a' * 24},RETURNED")
    mark_submissions(study.study, file)
    await walk(study, person)
    assert study.rows()[person]["status"] == "returned"


async def test_simultaneous_arrivals_stay_balanced(tmp_path):
    study = Running(tmp_path)
    people = await asyncio.gather(*(asyncio.to_thread(study.arrive) for _ in range(12)))
    await asyncio.gather(*(walk(study, each, until="attention") for each in people))
    assert Counter(row["condition"] for row in study.rows().values()) == {"warm": 4, "cold": 4, "dry": 4}


async def test_the_same_seed_gives_the_same_order(tmp_path):
    async def order(name, seed):
        study = Running(tmp_path / name, DESIGN.replace("id: small", f"id: {name}").replace("seed: 7", seed))
        return [
            (await walk(study, study.arrive(), until="attention")).participant.condition for _ in range(9)
        ]

    assert await order("a", "seed: 7") == await order("b", "seed: 7") != await order("c", "seed: 8")


async def test_a_dropouts_place_is_filled_again_until_the_study_is_full(tmp_path):
    study = Running(tmp_path, f"per_condition: 1\n{DESIGN}")
    dropout = (await walk(study, study.arrive(), until="mood")).participant
    for _ in range(2):
        await walk(study, study.arrive())
    assert (await walk(study, study.arrive())).participant.status == "full"
    study.now += 31 * 60
    assert (await walk(study, study.arrive())).participant.condition == dropout.condition
    assert study.rows()[dropout.id]["status"] == "dropped"


async def test_a_rejoin_and_a_restart_return_to_the_same_place(tmp_path):
    study = Running(tmp_path)
    ids = [asyncio.to_thread(study.arrive, PROLIFIC_PID="abc123") for _ in range(4)]
    [pseudonym] = set(await asyncio.gather(*ids))
    position = (await walk(study, pseudonym, until="mood")).participant.position
    restarted = Running(tmp_path)
    assert (await restarted.place(restarted.arrive(PROLIFIC_PID="ABC123"))).participant.position == position
    with pytest.raises(Outdated):
        await restarted.submit(pseudonym, position - 1, {"0": "1"})
    with pytest.raises(BadInput, match="PROLIFIC_PID"):
        study.arrive(PROLIFIC_PID="{{%PROLIFIC_PID%}}")


async def test_a_failed_comprehension_check_screens_out_and_takes_no_place(tmp_path):
    study = Running(tmp_path)
    pseudonym = study.arrive()
    with pytest.raises(BadInput, match="try once more"):
        await walk(study, pseudonym, comprehension={"0": "3"})
    participant = (await walk(study, pseudonym, comprehension={"0": "3"})).participant
    assert (participant.status, participant.condition) == ("screened_out", None)


async def test_the_same_wrong_answers_from_one_page_use_one_try(tmp_path):
    study = Running(tmp_path)
    pseudonym = study.arrive()
    await study.submit(pseudonym, 0, {})
    taps = [study.submit(pseudonym, 1, {"0": "3"}) for _ in range(3)]
    assert {type(each) for each in await asyncio.gather(*taps, return_exceptions=True)} == {BadInput}
    await study.submit(pseudonym, 1, {"0": "4"})
    assert [study.rows()[pseudonym][name] for name in ("status", "comprehension_tries")] == ["active", 2]


async def test_a_lobby_counts_only_those_present_and_times_out_to_a_paid_exit(tmp_path):
    study = Running(tmp_path, IN_GROUPS)
    gone, first, second = (study.arrive() for _ in range(3))
    await walk(study, gone)
    study.now += 30
    assert (await walk(study, first)).in_lobby == 1
    await walk(study, second)
    await walk(study, first)
    study.now += 31
    await study.place(gone)
    rows = study.rows()
    assert rows[first]["group"] == rows[second]["group"] is not None
    assert rows[first]["condition"] == rows[second]["condition"]
    assert (rows[gone]["status"], rows[gone]["bonus"]) == ("no_group", 0.5)


async def test_a_group_that_withdraws_frees_no_name(tmp_path):
    study = Running(tmp_path, IN_GROUPS)

    async def group():
        pair = [study.arrive(), study.arrive()]
        return [(await walk(study, each, until="mood")).participant for each in pair * 2][2:]

    first, second = await group(), await group()
    for each in first:
        await study.withdraw(each.id)
    assert not {each.name for each in await group()} & {each.name for each in second}


async def test_a_withdrawal_leaves_only_a_pseudonym(tmp_path, home):
    study = Running(tmp_path)
    pseudonym = study.arrive(PROLIFIC_PID="abc123", SESSION_ID="session9")
    condition = (await walk(study, pseudonym)).participant.condition
    await study.withdraw(pseudonym)
    stored = b"".join(path.read_bytes() for path in home.rglob("*") if path.is_file())
    assert not any(trace in stored for trace in (b"my secret", b"abc123", b"session9"))
    row = study.rows()[pseudonym]
    assert row.keys() == {"participant", "status", "condition", "tone", "design", "design_version"}
    assert (row["status"], row["condition"]) == ("withdrawn", condition)
    assert study.arrive(PROLIFIC_PID="abc123") == pseudonym


async def test_a_preview_makes_no_data(tmp_path):
    study = Running(tmp_path)
    previewer, _ = enrolment.preview(study.study, "warm", study.now)
    place = await walk(study, previewer.id, until="instructions")
    assert place.screen.stage.text == "Welcome, dear guest."
    assert (await walk(study, previewer.id)).participant.status == "finished"
    assert (study.rows(), study.study.versions()) == ({}, [])
