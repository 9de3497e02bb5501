"""Keeping the board with no language model. Every note is in its speaker's own words."""

import re

from ropeteam.group.facilitation.cues import ASSENT, BECAUSE, NEGATION, cue
from ropeteam.group.facilitation.defences import defends, waives_objection
from ropeteam.group.facilitation.goals import asks_for_a_pick
from ropeteam.group.facilitation.minutes import Minutes
from ropeteam.group.facilitation.options import backs, floats, mentioned, proposed_in
from ropeteam.group.facilitation.phrases import sentences
from ropeteam.group.facilitation.reading import read_side
from ropeteam.group.facilitation.sides import names_drawback, side_cues
from ropeteam.group.facilitation.talk import GroupTalk, Reading
from ropeteam.values.model import Embedder
from ropeteam.values.names import Tokens
from ropeteam.values.words import capital, stems

_MOST_CLAUSES = 12
_CLAUSE_CHARS = 600
_LOOK_BACK = 3
_ANSWERS = 0.55
_TURN = re.compile(r";\s|,?\s+(?:but|whereas|while|although|however,?)\s+", re.IGNORECASE)
_REASON_OPENS = re.compile(rf"(?:because|since|given that)\s|[,:]\s|\s[-–—]\s|(?={BECAUSE.pattern})", re.I)
_FILLER = re.compile(
    r"^(?:\W+|(?:yes|yeah|no(?=,)|ok|okay|true|sure|well|right(?=,)|agreed|i (?:dis)?agree(?=,)|but|and|also"
    r"|plus|so|actually|honestly|however|because|i think(?: that)?|note that|fyi)\b)+",
    re.IGNORECASE,
)
_REFERS_BACK = cue("it|its|it's|that|that's|they|their|they're|there|she|her|he|his|this")
_REJECTING = cue(
    "disagree|(?:i'm|i am|i vote) against|i (?:object|oppose|doubt)|bad idea|rather not|let's not|i wouldn't"
    "|^not(?! only)|rule out|veto|not (?:so )?(?:convinced|sure about)|we (?:should not|shouldn't)"
    "|i (?:don't|do not|can't|cannot) (?:really )?(?:agree|think|like|want|support)"
)
_CONCEDING = cue("point|true|i see|got it|^ok(?:ay)?\\W*$")
_JUST_PRAISE = cue(r"(?:sounds|is) (?:good|great|fine|nice)$")
_DESPITE = cue("^(?:even|though|despite)|though\\W*$")
_BY_CONTRAST = re.compile(r"^(?:unlike|compared (?:to|with)|next to|instead of) [^,]+, ", re.IGNORECASE)
_EMPHASIS = re.compile(r"\bnot only |\b(?:by far|far(?= (?:\w+er|more|less)\b)) ", re.IGNORECASE)
_NAME_ALONE = re.compile(r"[A-Z][\w+#-]+(?: [A-Z][\w+#-]*){0,2}[.!]?")
_SMALL_QUESTION = cue(
    "(?:do|did|does|would) (?:you|u|everyone|everybody|we all)(?: \\w+)? (?:think|prefer|pick|choose|say"
    "|agree|feel)|thoughts|ideas|opinions?|objections?|ready|are you|you there|agreed?|shall we"
)


def take_notes(minutes: Minutes, talk: GroupTalk, reading: Reading, embedder: Embedder) -> None:
    """Add what one message says about options. `talk` holds the readings before it. It blocks."""
    text, is_pick = talk.messages[reading.message].text, asks_for_a_pick(talk.goal)
    if reading.act != "probe":
        _close_questions(minutes, reading, text, embedder)
    if reading.act == "solution" and _NAME_ALONE.fullmatch(text) and text.strip(".!") not in talk.members:
        text = f"I vote for {text}"
    at_hand, subject = _at_hand(minutes, talk, reading, text), None
    clauses = [part for sentence in sentences(text) for part in _TURN.split(sentence[:_CLAUSE_CHARS])]
    for clause in clauses[:_MOST_CLAUSES]:
        phrases = [] if _rejects(_claim_and_reason(clause)[0]) else proposed_in(clause, is_pick=is_pick)
        proposed = [
            key for phrase in phrases if phrase not in talk.members and (key := minutes.option(phrase))
        ]
        named = proposed or mentioned(_BY_CONTRAST.sub("", clause), minutes.names, talk.goal)
        if clause.endswith("?"):
            is_idle = reading.is_adrift or len(stems(clause)) < 3 or _SMALL_QUESTION.search(clause)
            if not proposed and not is_idle:
                minutes.question(_tidy(clause))
        elif named:
            _note_named(minutes, clause, named[0], reading, embedder)
        elif not phrases and (option := subject or at_hand):
            _note_reply(minutes, clause, option, reading, embedder, is_continued=subject is not None)
        if named or phrases:
            subject = named[0] if named else None


def _note_named(minutes: Minutes, clause: str, option: str, reading: Reading, embedder: Embedder) -> None:
    claim, reason = _claim_and_reason(clause)
    if _rejects(claim):
        minutes.step_off(option)
        minutes.reason("against", _tidy(reason if _is_a_point(reason) else clause), option)
        return
    is_floated = floats(claim) or floats(f"{claim}:")
    is_bare = (
        not is_floated
        and not NEGATION.search(claim)
        and not set(stems(claim)) - set(stems(" ".join(minutes.names)))
    )
    is_assent = reading.act == "agree" and ASSENT.search(clause) and not names_drawback(clause)
    if is_bare or is_assent or backs(_tidy(clause)):
        minutes.stand(option)
        if (_is_a_point(reason) or (reason and BECAUSE.search(clause))) and not backs(reason):
            _note_grounds(minutes, reason, option)
    else:
        _note_remark(minutes, reason if is_floated else clause, option, embedder)


def _note_grounds(minutes: Minutes, reason: str, option: str) -> None:
    """What follows a stand speaks for it, unless it concedes something or faults a rival."""
    about = mentioned(reason, minutes.names)
    if about and option not in about and side_cues(reason).only_loss:
        minutes.reason("against", _tidy(reason), about[0])
    else:
        minutes.reason("against" if _DESPITE.search(reason) else "for", _tidy(reason), option)


def _note_reply(
    minutes: Minutes, clause: str, option: str, reading: Reading, embedder: Embedder, *, is_continued: bool
) -> None:
    """A clause that names no option, but follows one: in its own message, or in the one before."""
    claim, reason = _claim_and_reason(clause)
    if _rejects(claim):
        minutes.step_off(option)
        _note_remark(minutes, reason, option, embedder)
    elif reading.act == "agree" and not is_continued:
        if not NEGATION.search(claim) and not _CONCEDING.search(clause):
            minutes.stand(option)
    elif _REFERS_BACK.match(_tidy(clause)) or (is_continued and any(side_cues(clause))):
        _note_remark(minutes, clause, option, embedder)


def _note_remark(minutes: Minutes, remark: str, option: str, embedder: Embedder) -> None:
    claim, reason = _claim_and_reason(remark)
    words = _tidy(reason if waives_objection(claim) else remark)
    if not _is_a_point(words) or _JUST_PRAISE.search(words):
        return
    if defends(words):
        minutes.reason("for", words, option)
    elif side := read_side(_EMPHASIS.sub("", words), embedder):
        minutes.reason(side, words, option)


def _rejects(claim: str) -> bool:
    return bool(_REJECTING.search(claim)) and not waives_objection(claim) and not defends(claim)


def _is_a_point(words: str) -> bool:
    return len(stems(words)) > 1 or any(side_cues(words))


def _claim_and_reason(clause: str) -> tuple[str, str]:
    clause = _FILLER.sub("", clause) or clause
    found = _REASON_OPENS.search(clause, 1)
    return (clause[: found.start()], clause[found.end() :]) if found else (clause, "")


def _at_hand(minutes: Minutes, talk: GroupTalk, reading: Reading, text: str) -> str | None:
    """The option that "it" or a bare "I agree" is about: a named member's, or the one last spoken of."""
    words = Tokens(text[:_CLAUSE_CHARS])
    for member in talk.members:
        if member != minutes.speaker and words.hold(Tokens(member)):
            raised = [
                note.id
                for note in minutes.board.of_kind("option")
                if note.by == member and note.message is not None
            ]
            return minutes.stance_of(member) or (raised[0] if len(raised) == 1 else None)
    for earlier in reversed(talk.readings[-_LOOK_BACK:]):
        before = talk.messages[earlier.message].text
        notes = [note for note in minutes.board.notes if note.message == earlier.message]
        about = [
            note.id if note.kind == "option" else note.under for note in notes if note.kind != "question"
        ]
        about = about or [*mentioned(before, minutes.names, talk.goal)]
        # Agreeing with a doubt or a question is no stand for its subject.
        kinds = {note.kind for note in notes}
        is_doubt = "against" in kinds or (earlier.act in ("disagree", "probe") and "option" not in kinds)
        if reading.act == "agree" and is_doubt:
            return None
        if about:
            return about[-1] if len(set(about)) == 1 else None
        if earlier.act != "agree" and len(stems(before)) > 2 and not _REFERS_BACK.match(_tidy(before)):
            return None  # The talk has moved on to something else.
    return None


def _close_questions(minutes: Minutes, reading: Reading, text: str, embedder: Embedder) -> None:
    """A question is open until someone else speaks to it. One that a person wrote is theirs to close."""
    for question in minutes.board.of_kind("question"):
        if question.message is None or question.by == minutes.speaker or "know" in stems(text)[:3]:
            continue
        asked, said = embedder.embed([question.text, text])
        is_reply = reading.message == question.message + 1 and re.match(
            r"(?i)\W*(?:yes|not?|about|\d+)\b", text
        )
        if is_reply or (asked @ said >= _ANSWERS and reading.message - question.message <= 2 * _LOOK_BACK):
            minutes.remove(question.id)


def _tidy(words: str) -> str:
    words = re.sub(r"^(?:as|since)\s", "", _FILLER.sub("", words)).rstrip(" .!,")
    return capital(words)
