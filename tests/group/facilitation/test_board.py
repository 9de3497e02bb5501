from dataclasses import replace

from ropeteam import ScriptedModel
from ropeteam.group.facilitation.facts import KnownFact, points_in, points_told, unsaid
from ropeteam.group.facilitation.reading import read_acts
from ropeteam.group.facilitation.statement import draft, minority
from ropeteam.group.facilitation.wording import overview
from ropeteam.models.embedder import default_embedder
from ropeteam.values.board import Turn
from ropeteam.values.errors import ModelError
from tests.agency.partner.models import point, says
from tests.group.facilitation.talking import begun, group_model, on, options, played, points


def test_messages_are_read_by_what_they_do():
    acts = {
        "Which printer would you all get?": "probe",
        "I'd go with the laser printer": "solution",
        "If the toner runs dry, it costs more than the printer did": "reasoning",
        "yes, that sounds sensible": "agree",
        "No, I don't think so at all": "disagree",
        "good afternoon, everybody": "other",
    }
    assert read_acts(list(acts), default_embedder()) == list(acts.values())


async def test_a_goal_gives_its_options_and_takes_no_side():
    talk = await played(begun(), "Ana: hi", model=group_model())
    assert (options(talk), points(talk, "stance")) == (["Lisbon", "Porto"], set())


async def test_with_no_model_or_one_that_fails_nothing_is_noted():
    for model in (None, ScriptedModel(reading=lambda prompt: ModelError("It is down."))):
        talk = await played(begun(), "Ana: I vote Porto", model=model)
        assert ([note.kind for note in talk.board.notes], len(talk.readings)) == (["topic"], 1)


async def test_a_member_changes_sides_or_steps_off():
    model = group_model({"Lisbon is too crowded": says(on("bad", "Lisbon", "Lisbon is too crowded"))})
    talk = await played(begun(), "Ana: I vote Lisbon", "Ben: I vote Lisbon", "Ana: I vote Porto", model=model)
    assert points(talk, "stance") == {("Porto", "Ana"), ("Lisbon", "Ben")}
    talk = await played(talk, "Ben: Lisbon is too crowded", model=model)
    assert (points(talk, "stance"), points(talk, "against")) == ({("Porto", "Ana")}, {("Lisbon", "Ben")})


async def test_one_members_objection_is_never_anothers_reason():
    objection = "Porto is nine hours by train, I'd never make it"
    model = group_model({objection: says(on("never", "Porto", objection))})
    talk = await played(begun(), "Ana: I vote Porto", f"Ben: {objection}", "Cho: I vote Lisbon", model=model)
    lisbon = talk.options[0]
    [view] = views = minority(talk, lisbon.id, ())
    assert (view.members, view.reasons) == (("Ana",), ())
    assert f"Against “Porto”: {objection} (Ben)." in await draft(talk, lisbon, views, None)


async def test_only_a_ballot_decides_the_goal():
    model = group_model({"Porto, final": says(on("wants", "Porto"), act="final")}, decision=[True])
    assert (await played(begun(), "owner: Porto, final", model=model)).board.decisions == []


async def test_the_overview_has_every_fact_and_marks_what_only_one_has_said():
    closed = "The Lisbon hall is closed in May"
    model = group_model({"Go by train": says(point("wants", "train", topic="travel"))})
    lines = ("Ana: I prefer Porto because the venue is great", f"Ben: {closed}", f"Cho: {closed}")
    talk = await played(begun(), *lines, "Ben: Go by train", model=model)
    assert overview(talk, default_embedder()).splitlines()[1:] == [
        "• Lisbon",
        f"  Against: {closed} (Ben and Cho)",
        "• Porto",
        "  For: the venue is great (only Ana)",
        "Under other topics, and so not on the ballot: train.",
    ]


async def test_a_question_is_open_until_someone_answers_it():
    model = group_model({"What is our budget?": says(act="ask")}, answered=[False, True])
    talk = await played(begun(), "Cho: What is our budget?", "Ben: No idea", model=model)
    assert [note.text for note in talk.board.of_kind("question")] == ["What is our budget?"]
    assert (await played(talk, "Ana: 120 euros a night.", model=model)).board.of_kind("question") == []


async def test_corrections_hold():
    talk = await played(begun(), "Ana: hi", model=(model := group_model()))
    lisbon, porto = talk.options
    board = talk.board.changed([lisbon.model_copy(update={"text": "The capital"})], [porto.id])
    talk = replace(talk, board=board, former_options={"Lisbon": lisbon.id, "Porto": porto.id})
    talk = await played(talk, "Ana: I vote Porto", "Ben: I vote Lisbon", model=model)
    assert (options(talk), points(talk, "stance")) == (["The capital"], {("The capital", "Ben")})


def test_points_that_nobody_has_made_come_up():
    known = points_in("- Lisbon has a castle\n- Porto has a river\n- The Lisbon venue is closed in May")
    left = unsaid(known, [Turn(speaker="Ben", text="There is a river in Porto, it has boats")])
    assert left == ["The Lisbon venue is closed in May", "Lisbon has a castle"]


def test_a_known_fact_is_noted_in_the_words_of_whoever_tells_it():
    fact = KnownFact(text="Porto floods each May.", option="Porto", side="bad", key_words=("flood",))
    assert points_told("Does it flood?", [fact]) == ()
    [told] = points_told("Hello. Mine says it floods.", [fact])
    assert (told.words, told.option, told.side) == ("Mine says it floods.", "Porto", "bad")


async def test_a_reason_that_two_give_in_other_words_is_not_marked_as_only_ones():
    reasons = {"Ana": "Porto is too expensive", "Ben": "Porto costs too much", "Cho": "Porto is hilly"}
    model = group_model({text: says(on("bad", "Porto") | {"words": text}) for text in reasons.values()})
    talk = await played(begun(), *(f"{name}: {text}" for name, text in reasons.items()), model=model)
    assert overview(talk, default_embedder()).splitlines()[-3:] == [
        "  Against: Porto is too expensive (Ana)",
        "  Against: Porto costs too much (Ben)",
        "  Against: Porto is hilly (only Cho)",
    ]


async def test_a_fact_that_the_model_gave_no_side_is_shown_all_the_same():
    talk = await played(
        begun(), "Ben: Hello. Porto has a marathon on that very weekend.", model=group_model()
    )
    assert "  Also said: Porto has a marathon on that very weekend (only Ben)" in overview(
        talk, default_embedder()
    )
