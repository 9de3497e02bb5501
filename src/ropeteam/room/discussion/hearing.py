"""Reading one message into events, whether the teammate is a partner or the facilitator."""

from collections.abc import Callable, Sequence

from ropeteam.agency.partner.mind import Belief, belief, beliefs_from
from ropeteam.board.noting import Source, names, noted
from ropeteam.board.reading import Reading
from ropeteam.board.setting import Setting
from ropeteam.room.discussion import events as d
from ropeteam.room.discussion.rules import new_beliefs
from ropeteam.room.discussion.view import shown_board, shown_messages
from ropeteam.room.events import OWNER, TEAMMATE, Event, resting_on
from ropeteam.room.secrets import masker_for
from ropeteam.room.state import State
from ropeteam.text.words import first_sentence, quote_in
from ropeteam.values.board import Grounds, Turn
from ropeteam.values.model import Model


def setting_of(state: State, number: int | None) -> Setting:
    """None stands for the room's subject. All of it is masked."""
    discussion, board = state.discussion, shown_board(state)
    subject = masker_for(state).text(state.opened.request)
    if number is None:
        return Setting(subject, board, Turn(speaker=OWNER, text=subject))
    *earlier, turn = shown_messages(state)[: number + 1]
    was_asked = discussion.mind.awaits_a_yes and bool(earlier) and earlier[-1].speaker == TEAMMATE
    return Setting(subject, board, turn, earlier, board.note(discussion.unsure) if was_asked else None)


def is_group(state: State) -> bool:
    people = set(state.people)
    have_several_spoken = len(people) > 1 and len({e.speaker for e in state.discussion.messages} & people) > 1
    return state.opened.purpose == "group" or have_several_spoken


def events_of(
    reading: Reading, state: State, number: int | None, model: Model | None, goal: str | None = None
) -> list[Event]:
    """`goal` is the topic that a facilitated group decides by ballot."""
    setting = setting_of(state, number)
    speaker, text, in_group = setting.turn.speaker, setting.turn.text, is_group(state)
    board, unsure = noted(
        setting.board,
        reading,
        Source(speaker, text, number),
        may_decide=speaker == OWNER or not in_group,
        is_group=in_group,
        goal=goal,
        former=state.facilitation.former_options if in_group else {},
    )
    own = Grounds(messages=() if number is None else (number,))
    seen = setting.grounds(model) if model and number is not None else own
    put, removed = board.changes_since(setting.board)
    # A note in its speaker's own words stays when another withdraws. A name that the model gave may not.
    named = tuple(note for note in put if note.kind in ("topic", "option") and not names(text, note.text))
    quoted = tuple(note for note in put if note not in named)
    public = reading.model_copy(update={"speaker": ()})
    events = resting_on(seen, [d.BoardChanged(put=named)] if named else [])
    events += resting_on(own, [d.BoardChanged(put=quoted, removed=removed)] if quoted or removed else [])
    events += resting_on(seen, [d.Read(message=number, reading=public, unsure=unsure)])
    found = list(beliefs_from(reading, text, number))
    if number is None and not goal:
        opening = belief("goal", first_sentence(text), "You opened the room with it.")
        found = [opening, *(each for each in found if each.kind != "goal")]
    believed = [*_outdated(reading, state, speaker), *new_beliefs(state, speaker, found)]
    return events + resting_on(own, believed)


def unsaid(wishes: Sequence[str], state: State, speaker: str) -> list[Event]:
    """Beliefs that only repeat wishes which the speaker has cancelled."""
    return _forgotten(state, speaker, lambda held: any(quote_in(wish, held.text) for wish in wishes))


def _outdated(reading: Reading, state: State, speaker: str) -> list[Event]:
    """A liking for what they now turn against."""
    faulted = [each.option for each in reading.points if each.side in ("bad", "never")]
    return _forgotten(
        state, speaker, lambda held: held.kind == "preference" and any(names(held.text, e) for e in faulted)
    )


def _forgotten(state: State, speaker: str, is_wrong: Callable[[Belief], bool]) -> list[Event]:
    """What a person has corrected stands."""
    beliefs = state.discussion.beliefs.get(speaker, ())
    removed = tuple(each.id for each in beliefs if not each.is_corrected and is_wrong(each))
    return [d.BeliefsChanged(member=speaker, removed=removed)] if removed else []
