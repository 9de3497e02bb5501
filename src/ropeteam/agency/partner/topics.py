"""Taking up a partner's point on a topic, and seeing the topic through to a person's decision."""

from ropeteam.agency.partner import cues
from ropeteam.agency.partner.arguing import Arguing
from ropeteam.agency.partner.conversing import converse, recap
from ropeteam.agency.partner.draft import Draft
from ropeteam.agency.partner.phrases import sentences, topic_name
from ropeteam.agency.partner.placing import note_point, topic_of
from ropeteam.agency.partner.policy import Situation, choose_move, opening_move
from ropeteam.agency.partner.positions import Asking
from ropeteam.agency.partner.reading import Reading
from ropeteam.values.board import Note
from ropeteam.values.words import listed

_LONGEST_QUESTION = 200


async def listen(draft: Draft, reading: Reading) -> None:
    """Keep the board, and say nothing."""
    is_a_point = reading.option and reading.act in ("propose", "object", "agree", "decide")
    if is_a_point and (topic := await topic_of(draft, reading)):
        draft.turn_to(topic)
        option = note_point(draft, reading, topic)
        if option and reading.act == "decide" and draft.talk.may_decide:
            draft.note("decision", under=option, by=draft.talk.turn.speaker)


async def discuss(draft: Draft, reading: Reading, *, leads_on: bool) -> None:
    talk, asking = draft.talk, draft.mind.asking
    at_hand = draft.board.note(draft.mind.topic)
    is_bare_decision = reading.act == "decide" and not reading.option
    if is_bare_decision and at_hand and not cues.found(cues.AGREE, talk.turn.text):
        # "No, and that's final" is for what the speaker wanted, and never for what the teammate did.
        if backed := _backed(draft, at_hand):
            reading = reading.model_copy(update={"option": backed.text, "topic": at_hand.text})
        elif cues.found(cues.OBJECT + cues.BACK_OFF, talk.turn.text):
            return await _give_way(draft, at_hand)
    if reading.act in ("agree", "decide") and not reading.option and asking and asking.kind == "option":
        reading = reading.model_copy(update={"option": draft.words_of(asking.about), "topic": ""})
    if reading.act in ("agree", "decide") and reading.option and not talk.may_decide:
        reading = reading.model_copy(update={"act": "propose"})
    if reading.act == "agree" and not reading.option and _is_choosing(draft):
        return draft.say("which")
    if reading.act == "object" and not reading.option and _is_confirming(draft):
        draft.move = "ask"
        draft.ask(None)
        return draft.say("unchanged")
    topic = await topic_of(draft, reading)
    if topic is None and reading.act == "invite":
        return await _with_no_topic(draft)
    is_about_answer = talk.mind.move == "answer" and reading.act in ("why", "object") and not reading.option
    if topic is None or (is_about_answer and not any(each.message == talk.number for each in talk.beliefs)):
        return await converse(draft, reading)
    named = note_point(draft, reading, topic)
    choices = [draft.note("option", each, topic, by=talk.turn.speaker) for each in reading.choices]
    position = draft.mind.position_on(topic.id)
    if choices and position and position.option not in {each.id for each in choices}:
        draft.step_back(position)
    now = _situation(draft, reading, topic, named)
    # A yes to "Do you want to change that?", or saying it again, is a new decision.
    is_change = now.decided and asking and asking.about == now.option and reading.act == "propose"
    move = "settle" if is_change else choose_move(draft.dials, now)
    if move == "settle" and reading.act == "propose" and talk.turn.text.endswith("?") and not now.decided:
        move = "agree"  # A question decides nothing.
    if move == "answer":
        return await converse(draft, reading)
    if move == "settle" and (named is None or talk.may_decide):
        return await _settle(draft, topic, named if reading.act != "why" else None, leads_on=leads_on)
    theirs = named if reading.act == "propose" else _backed(draft, topic) if move != "correct" else None
    questions = [each for each in sentences(talk.turn.text) if each.endswith("?") and reading.act == "invite"]
    asked = " ".join(questions)[:_LONGEST_QUESTION]
    return await Arguing(draft, topic, theirs, asked, choices).make("agree" if move == "settle" else move)


def _situation(draft: Draft, reading: Reading, topic: Note, named: Note | None) -> Situation:
    mind, decided = draft.mind, draft.board.decision_on(topic.id)
    return Situation(
        act=reading.act,
        position=mind.position_on(topic.id),
        option=named.id if named else None,
        decided=decided.id if decided else None,
        has_reason=bool(reading.reason),
        was_offered=bool(_is_choosing(draft) and named and named.text in draft.talk.last_reply),
        was_asked=mind.move == "ask" and mind.topic == topic.id,
    )


def _is_choosing(draft: Draft) -> bool:
    """Whether the teammate has just offered two options."""
    return draft.mind.move == "propose" and draft.mind.asking is None


def _is_confirming(draft: Draft) -> bool:
    """Whether it has just asked about the partner's own option, so that a no is no challenge."""
    asking = draft.mind.asking
    return bool(asking and asking.kind == "option") and draft.mind.move in ("concede", "agree", "correct")


def _backed(draft: Draft, topic: Note) -> Note | None:
    """The rival option that the speaker stood for earlier."""
    position, speaker = draft.mind.position_on(topic.id), draft.talk.turn.speaker
    backed = {each.under for each in draft.board.of_kind("stance") if each.by == speaker}
    rivals = (
        each for each in draft.board.under(topic.id, "option") if position and each.id != position.option
    )
    return next((each for each in rivals if each.id in backed), None)


async def _give_way(draft: Draft, topic: Note) -> None:
    if position := draft.mind.position_on(topic.id):
        draft.step_back(position)
    draft.say("overruled")
    await Arguing(draft, topic).make("ask")


async def _with_no_topic(draft: Draft) -> None:
    """Where the board is empty, the teammate draws up an agenda or asks for one."""
    if draft.board.of_kind("topic"):
        return recap(draft)
    leads = draft.dials.intentionality != "low" or draft.mind.move == "ask"
    topics = [draft.note("topic", name) for name in await draft.content.agenda()] if leads else []
    if topics:
        draft.say("agenda", topics=listed([each.text for each in topics]), courtesy=True)
        return await Arguing(draft, topics[0]).make("propose")
    draft.move = "ask"
    return draft.say("begin")


async def _settle(draft: Draft, topic: Note, option: Note | None, *, leads_on: bool) -> None:
    position, decided = draft.mind.position_on(topic.id), draft.board.decision_on(topic.id)
    draft.move = "settle"
    draft.turn_to(topic)
    draft.ask(None)
    if option and option != decided:
        draft.note("decision", under=option, by=draft.talk.turn.speaker)
        if position and position.option != option.id:
            draft.step_back(position)
            if position.challenged:
                draft.say("overruled", courtesy=True)
        draft.say("settle", option=option.text, topic=topic_name(topic.text))
    elif decided:
        draft.say("stands", option=decided.text, topic=topic_name(topic.text))
    else:
        draft.say("understood")
    if leads_on and not draft.talk.is_group:
        await _lead_on(draft, topic)


async def _lead_on(draft: Draft, after: Note) -> None:
    waiting = sorted(draft.board.open_topics, key=lambda each: each.id != after.id)
    if not waiting and len(draft.board.of_kind("topic")) > 1:
        draft.say("all_settled")
        draft.ask(Asking(kind="plan"))
    elif not waiting:
        draft.say("next", courtesy=True)
    else:
        await Arguing(draft, waiting[0]).make(opening_move(draft.dials))
