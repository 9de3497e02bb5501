"""Finding the topic that a partner's turn is about, and noting their point under it."""

import re

from ropeteam.agency.partner import cues
from ropeteam.agency.partner.draft import Draft
from ropeteam.agency.partner.likeness import closest, mean_likeness
from ropeteam.agency.partner.naming import known_option, mentioned_option
from ropeteam.agency.partner.reading import Reading
from ropeteam.values.board import Note

_SAME_TOPIC, _SAME_KIND = 0.62, 0.5


async def topic_of(draft: Draft, reading: Reading) -> Note | None:
    board = draft.board
    topics = board.of_kind("topic")
    at_hand = board.note(draft.mind.topic) or (topics[0] if len(topics) == 1 else None)
    is_open = at_hand is not None and not board.decision_on(at_hand.id)
    if reading.topic:
        return await _named(draft, reading.topic)
    words = reading.option or "".join(reading.choices[:1])
    if not words:
        if reading.act != "invite":
            return at_hand
        question = draft.talk.turn.text
        has_own_matter = question.endswith("?") and "should" in question and "start" not in question
        if has_own_matter and draft.talk.messages and (name := await draft.content.topic(question)):
            return await _named(draft, name)
        return at_hand if is_open else next(iter(board.open_topics), None)
    options = [each for each in board.of_kind("option") if each.under]
    options.sort(key=lambda each: each.under != draft.mind.topic)
    if same := known_option(words, board, options):
        return board.note(same.under)
    text = draft.talk.turn.text
    for given_up in cues.caught(cues.GIVEN_UP, text):
        if old := known_option(mentioned_option(given_up, draft.talk), board, options):
            return board.note(old.under)
    if is_open and not cues.found(cues.CHANGE, text):
        # Mere likeness to an option reopens no decision: a seat and legs both have a material.
        options = [each for each in options if not board.decision_on(each.under)]
    if is_open and reading.is_reply and all(each.under == draft.mind.topic for each in options):
        return at_hand
    place = await closest(words, [each.text for each in options], draft.embedder, _SAME_KIND)
    if place is not None:
        # "Pine" is most like "forest green", and yet more like the woods as a whole than the colours.
        there, here = [
            await mean_likeness(words, [each.text for each in options if each.under == topic], draft.embedder)
            for topic in (options[place].under, draft.mind.topic)
        ]
        return at_hand if is_open and here > there else board.note(options[place].under)
    if is_open and (reading.is_reply or reading.act == "decide" or draft.talk.is_group):
        return at_hand
    name = await draft.content.topic(f"How about {words}?")
    return await _named(draft, name) if name else at_hand or await _named(draft, "approach")


def note_point(draft: Draft, reading: Reading, topic: Note) -> Note | None:
    """The option that the turn names, with the speaker's stance and reason on the board."""
    speaker = draft.talk.turn.speaker
    option = draft.note("option", reading.option, topic, by=speaker) if reading.option else None
    is_sounding_out = bool(re.search(r"\bdo you (?:think|like)\b", draft.talk.turn.text, re.IGNORECASE))
    if option and reading.act in ("propose", "decide", "agree") and not is_sounding_out:
        draft.note("stance", under=option, by=speaker)
        if reading.reason:
            draft.note("for", reading.reason, option, by=speaker)
    elif reading.act == "object":
        position = draft.mind.position_on(topic.id)
        if target := option or draft.board.note(position.option if position else None):
            draft.note("against", reading.reason or draft.talk.turn.text[:120], target, by=speaker)
    return option


async def _named(draft: Draft, name: str) -> Note:
    topics = draft.board.of_kind("topic")
    place = await closest(name, [each.text for each in topics], draft.embedder, _SAME_TOPIC)
    return draft.note("topic", name, by=draft.talk.turn.speaker) if place is None else topics[place]
