"""Questions, advice and records as text for the terminal."""

from rich.console import Group, RenderableType
from rich.panel import Panel
from rich.text import Text

from ropeteam.cli.terminal import panel, plain
from ropeteam.reliance.advice.advice import DOUBTS, MARKS, Confidence, Shown
from ropeteam.reliance.advice.question import LETTERS, in_words
from ropeteam.room.advice.record import Record
from ropeteam.room.advice.view import OwnAnswer, QuestionView
from ropeteam.room.views.view import RoomView

_DOUBT_STYLES = ("", "yellow underline", "bold red underline")


def advice_text(shown: Shown, confidence: Confidence | None) -> Text:
    spans = (plain(span.text + MARKS[span.doubt], _DOUBT_STYLES[span.doubt]) for span in shown.explanation)
    legend = (
        plain(MARKS[doubt], _DOUBT_STYLES[doubt]) + plain(f" {DOUBTS[doubt]}", "dim") for doubt in (1, 2)
    )
    parts = [
        plain(shown.note, "bold" if shown.answer is None else ""),
        plain(shown.answer_text and f"Answer: {shown.answer_text}", "bold"),
        Text.assemble(*spans),
        Text("; ").join(legend) if shown.has_doubts else Text(),
        plain(shown.reminder and f"! {shown.reminder}", "yellow"),
        plain(f"Confidence: {confidence.percent}, {confidence.basis}." if confidence else "", "dim"),
    ]
    return Text("\n").join(part for part in parts if part)


def question_panel(question: QuestionView) -> Panel:
    asked = [
        plain(question.passage),
        plain(question.text, "bold"),
        plain("It has an image, which the room's page shows." if question.has_image else "", "dim"),
        *(plain(f"  {letter}. {choice}") for letter, choice in zip(LETTERS, question.choices, strict=False)),
    ]
    results = [_own("First answer", question.first), _own("Final answer", question.final)]
    if question.advised is not None and question.advice and question.advice.withholds:
        results.append(plain(f"The advice pointed to: {in_words(question.advised)}"))
    if question.truth is not None:
        results.append(plain(f"Truth: {in_words(question.truth)}  ") + plain(question.outcome_words, "bold"))
    advice = (
        advice_text(question.advice, question.confidence)
        if question.advice
        else plain(question.problem or "", "red")
    )
    blocks = [Text("\n").join(line for line in lines if line) for lines in (asked, [advice], results)]
    content = Text("\n\n").join(block for block in blocks if block)
    return panel(f"Question {question.id}", content, is_waiting=bool(question.awaits))


def record_panel(record: Record) -> Panel:
    lines = [
        f"You were right on {record.right_before} of {record.questions} alone, "
        f"and on {record.right_after} after the advice.",
        *(f"{count:>4}  {words}" for _, words, count in record.counts_in_words),
        record.verdict,
    ]
    return panel("Your record", plain("\n".join(lines)))


def next_step(room: str, question: QuestionView) -> str:
    """The command that takes a question further. Empty if there is none."""
    where = f"--question {question.id}"
    if question.awaits == "advice":
        return f"The advice isn't made yet. Go on with: ropeteam resume {room}"
    if question.awaits:
        stage = "final" if question.awaits == "final" else "own"
        return f"For your {stage} answer: ropeteam advice answer {room} ANSWER --confidence PERCENT {where}"
    if question.final and question.truth is None and question.may_manage:
        return f"Once you know the truth: ropeteam advice truth {room} ANSWER {where}"
    return ""


def room_advice(view: RoomView) -> RenderableType:
    """All of a room's questions, with the ways to go on, and the viewer's record."""
    parts: list[RenderableType] = []
    for question in view.advice.questions if view.advice else ():
        if question.awaits == "start":  # Showing it here would let them think off the clock.
            parts.append(
                plain(
                    f"A question waits for you: ropeteam advice answer {view.room} --question {question.id}"
                )
            )
        else:
            parts += [question_panel(question), *filter(None, [plain(next_step(view.room, question), "dim")])]
    if view.advice and view.advice.record:
        parts.append(record_panel(view.advice.record))
    return Group(*parts)


def _own(label: str, given: OwnAnswer | None) -> Text:
    if given is None:
        return Text()
    details = [f"{given.confidence:.0%} sure"] if given.confidence is not None else []
    details += [f"{given.seconds:.0f} s"] if given.seconds is not None else []
    return plain(f"{label}: {in_words(given.answer)}  ") + plain(", ".join(details), "dim")
