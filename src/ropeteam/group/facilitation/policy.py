"""When the facilitator speaks and to what end, and when a phase has done its work.

It is pure, and mostly it says nothing. Only what members say or do ends a phase, never the clock.
"""

from collections.abc import Collection

from ropeteam.group.facilitation.talk import GroupTalk, Intervention, InterventionKind
from ropeteam.group.facilitation.wording import goal_of
from ropeteam.values.board import Board

QUIET_MESSAGES = 6
"""Unprompted, it lets this many of the members' messages pass between two of its own."""
SILENT_MESSAGES = 8
_NEARLY_SILENT = 3
_ADRIFT_MESSAGES = 3
_SUMMARY_MESSAGES = 15
_SUMMARY_NOTES = 3

_DRY_MESSAGES = 6
_IDLE_ACTS = ("agree", "solution", "other")


def next_intervention(talk: GroupTalk) -> Intervention | None:
    """What to say after the latest message, if anything."""
    if not talk.readings:
        return None
    if talk.readings[-1].is_addressed:
        return _made("answer", talk)
    unprompted = [each for each in talk.interventions if each.kind != "answer"]
    is_too_soon = bool(unprompted) and len(talk.since(unprompted[-1].after)) < QUIET_MESSAGES
    if talk.phase == "decided" or talk.is_confirming or is_too_soon:
        return None
    if len(talk.readings) < QUIET_MESSAGES * (len(unprompted) + 1):
        # A rush to agree can't wait, so the first turn may be taken early. The next comes that much later.
        return None if unprompted else check_on_haste(talk)
    wanted = check_on_haste(talk) or _refocus(talk) or _disagreement(talk) or _unique(talk) or _summary(talk)
    if wanted is None and _silent(talk, 0):
        wanted = _made("invite", talk)
    # Whoever is nearly due is invited too, since the next chance is some messages away.
    invited = _silent(talk, _NEARLY_SILENT)
    return wanted and wanted.model_copy(update={"invited": invited})


def check_on_haste(talk: GroupTalk) -> Intervention | None:
    """Where the group agrees and has not tested it: ask for reasons, or else for a counter-view."""
    backed = [option for option in talk.options if talk.backers(option.id)]
    if len(backed) != 1 or len(talk.backers(backed[0].id)) < max(2, len(talk.members) // 2 + 1):
        return None
    option = backed[0].id
    if talk.board.of_kind("against", option):
        return None
    kind: InterventionKind = "ask_counter_view" if talk.board.of_kind("for", option) else "ask_reasons"
    return None if _was_made(talk, kind, option) else _made(kind, talk, options=(option,))


def _silent(talk: GroupTalk, leeway: int) -> tuple[str, ...]:
    """Each is invited once for each silence. In a large group it takes longer to count as one."""
    last = {member: _last_message_of(member, talk) for member in talk.members}
    enough = max(SILENT_MESSAGES, 2 * (len(talk.members) - 1)) - leeway
    return tuple(
        member
        for member, spoke in last.items()
        if len(talk.since(spoke)) >= enough
        and not any(member in each.invited and each.after > spoke for each in talk.interventions)
    )


def _last_message_of(member: str, talk: GroupTalk) -> int:
    """For one who has not spoken, the last before they joined."""
    theirs = (each.message for each in reversed(talk.readings) if talk.speaker(each) == member)
    return next(theirs, talk.joined.get(member, 0) - 1)


def _refocus(talk: GroupTalk) -> Intervention | None:
    lately = [reading.is_adrift for reading in talk.readings[-_ADRIFT_MESSAGES - 1 :]]
    return _made("refocus", talk) if lately[-1] and sum(lately) >= _ADRIFT_MESSAGES else None


def _disagreement(talk: GroupTalk) -> Intervention | None:
    """Members stand apart, and one has just spoken against another."""
    lately = talk.readings[-QUIET_MESSAGES:]
    dissenters = tuple(dict.fromkeys(talk.speaker(each) for each in lately if each.act == "disagree"))
    camps = tuple(option.id for option in talk.options if talk.backers(option.id))
    recent = talk.notes_from(lately[0].message)
    is_contested = any(note.kind == "against" and note.under in camps for note in recent)
    if len(camps) > 1 and (dissenters or is_contested):
        is_named = _was_made(talk, "name_disagreement", *camps)
        return None if is_named else _made("name_disagreement", talk, options=camps)
    if len(dissenters) > 1 and not _was_made(talk, "name_disagreement"):
        return _made("name_disagreement", talk, members=dissenters)
    return None


def _unique(talk: GroupTalk) -> Intervention | None:
    """Ask, once each, those who have brought no fact or reason to the sharing."""
    sharing = talk.in_this_phase
    if talk.phase != "sharing" or len(sharing) < max(QUIET_MESSAGES, len(talk.members)):
        return None
    heard = {talk.speaker(each) for each in sharing if each.act == "reasoning" or each.is_done}
    heard |= {note.by for note in talk.notes_from(talk.phase_began) if note.kind in ("for", "against")}
    heard |= {member for each in talk.interventions if each.kind == "ask_unique" for member in each.members}
    unheard = tuple(member for member in talk.members if member not in heard)
    return _made("ask_unique", talk, members=unheard) if unheard else None


def _summary(talk: GroupTalk) -> Intervention | None:
    last = max((each.after for each in talk.interventions if each.kind == "sum_up"), default=-1)
    last = max(last, talk.phase_began - 1)
    news = talk.notes_from(last + 1)
    is_due = talk.options and len(talk.since(last)) >= _SUMMARY_MESSAGES and len(news) >= _SUMMARY_NOTES
    return _made("sum_up", talk) if is_due else None


def _made(
    kind: InterventionKind, talk: GroupTalk, members: tuple[str, ...] = (), options: tuple[str, ...] = ()
) -> Intervention:
    after = talk.readings[-1].message if talk.readings else -1
    return Intervention(kind=kind, after=after, members=members, options=options)


def _was_made(talk: GroupTalk, kind: InterventionKind, *options: str) -> bool:
    return any(each.kind == kind and each.options == options for each in talk.interventions)


def framed(talk: GroupTalk, by: str) -> Board:
    """The board with the goal as its topic."""
    return talk.board if talk.topic else talk.board.noting("topic", goal_of(talk), by=by)[0]


def awaited(talk: GroupTalk, ready: Collection[str]) -> list[str]:
    """Who has yet to finish a phase of talking. To frame the goal, one contribution is enough."""
    done = set(ready)
    if talk.phase == "framing" and len(talk.members) > 1:
        said = talk.in_this_phase
        done |= {talk.speaker(each) for each in said if each.act != "other" and not each.is_addressed}
    return [member for member in talk.members if member not in done]


def is_over(talk: GroupTalk, ready: Collection[str]) -> bool:
    """Of framing, positions or sharing. Ballots end the others."""
    is_everyone_done = bool(talk.members) and not awaited(talk, ready)
    if talk.phase == "sharing":
        return bool(talk.options) and (is_everyone_done or (not talk.is_confirming and _has_run_dry(talk)))
    return is_everyone_done


def _has_run_dry(talk: GroupTalk) -> bool:
    """Everyone has spoken, and for a while there has been only assent and repetition."""
    said, enough = talk.in_this_phase, max(_DRY_MESSAGES, 2 * len(talk.members))
    lately = said[-enough:]
    is_idle = (each.act in _IDLE_ACTS and not each.is_addressed and not each.is_adrift for each in lately)
    if len(lately) < enough or not all(is_idle):
        return False
    return not talk.notes_from(lately[0].message) and set(talk.members) <= set(map(talk.speaker, said))
