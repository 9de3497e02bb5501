"""Commands that ask for advice, calibrate it, and take a person's own answers."""

from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, Option

import ropeteam
from ropeteam import reliance
from ropeteam.cli import options as o
from ropeteam.cli.app import App, listing
from ropeteam.cli.terminal import DONE, INTERRUPTED, terminal
from ropeteam.values.errors import BadInput

app = App()
in_room = App(no_args_is_help=True, help="Answer a room's questions, enter truths and see your record.")
app.add_typer(in_room, name="advice")

QuestionId = Annotated[
    str | None,
    Option("--question", metavar="ID", help="Such as q2. By default the latest, or to answer, the next."),
]
_TAKES_NEGATIVE_NUMBERS = {"ignore_unknown_options": True}
_PROGRESS_EVERY = 10


@app.command(cls=listing("ropeteam.reliance.advice.interventions:INTERVENTIONS"))
def ask(
    question: Annotated[str, Argument(metavar="QUESTION", help="What you want advice on.")],
    choice: Annotated[
        list[str] | None, Option(metavar="TEXT", help="One possible answer. Can be repeated.")
    ] = None,
    intervention: Annotated[
        str | None,
        Option(
            metavar="NAME",
            help="{names}, or your own as FILE.py:FUNCTION. By default control, and adaptive in a room.",
        ),
    ] = None,
    kind: Annotated[
        Literal["choice", "number", "open"] | None, Option(help="By default read from the question.")
    ] = None,
    passage: Annotated[str, Option(metavar="TEXT", help="What the question is about.")] = "",
    image: Annotated[Path | None, Option(metavar="FILE", help="A picture, for a model that can see.")] = None,
    answer_first: Annotated[
        bool, Option("--answer-first", help="Answer alone, see the advice, and answer again, in a room.")
    ] = False,
    room: Annotated[str | None, Option("--room", metavar="ROOM", help="Ask in this room.")] = None,
    model: o.ModelSpec = None,
) -> int:
    """Get advice, with its reasons and how sure the model is."""
    from ropeteam.cli.advice_render import advice_text
    from ropeteam.reliance.advice.interventions import intervention_named

    picture = reliance.read_image(image) if image else None
    asked = reliance.Question.of(question, choice or (), kind=kind, passage=passage, image=picture)
    name = intervention or ("adaptive" if room or answer_first else "control")
    chosen = _own_intervention(name) or intervention_named(name).__name__
    if room or answer_first:
        from ropeteam.cli.advice_session import ask_in_room

        return ask_in_room(asked, chosen, model, room, answer_first)
    advised = ropeteam.ask(asked, intervention=chosen, model=model)
    terminal.result(advised.model_dump(mode="json", exclude={"advice", "shown"}))
    terminal.show(advice_text(advised.shown, advised.advice.confidence))
    return DONE


def _own_intervention(spec: str) -> "reliance.Intervention | None":
    """The function that FILE.py:FUNCTION names. None for any other name."""
    file, _, name = spec.rpartition(":")
    if spec.endswith(".py"):
        raise BadInput(f"Name the function too, as {spec}:FUNCTION.")
    if not file.endswith(".py"):
        return None
    from ropeteam.tools.functions import run_file

    function = getattr(run_file(Path(file).expanduser().absolute(), "intervention file"), name, None)
    if not callable(function):
        raise BadInput(f"The intervention file {file} has no function '{name}'.")

    def guarded(question: reliance.Question, advice: reliance.Advice) -> reliance.Shown:
        try:
            shown: reliance.Shown = function(question, advice)
        except Exception as error:
            raise BadInput(f"The intervention {spec} fails: {type(error).__name__}: {error}") from None
        return shown

    guarded.__name__ = name
    return guarded


@app.command()
def calibrate(
    questions: Annotated[
        Path,
        Argument(metavar="QUESTIONS", help="A table of question, answer, and any choices, passage or image."),
    ],
    model: o.ModelSpec = None,
    plot: Annotated[
        Path | None, Option(metavar="FILE", help="Also save the plot here, as PNG, SVG or PDF.")
    ] = None,
    counted_from: Annotated[
        int | None,
        Option(min=0, max=1, metavar="0|1", help="Answers are places among the choices, counted from this."),
    ] = None,
    columns: o.Columns = None,
    encoding: o.Encoding = None,
    overwrite: o.Overwrite = False,
) -> int:
    """Fit a model's confidence to known answers. It also draws the reliability plot."""
    from ropeteam.reliance.advice.calibration_fit import draw_reliability
    from ropeteam.reliance.measures.plots import FORMATS

    o.require_owner()
    named = o.column_names(columns)
    table = reliance.read_questions(questions, columns=named, counted_from=counted_from, encoding=encoding)
    if plot:
        o.check_output(plot, "--plot", overwrite, endings=FORMATS)
    terminal.notes(table.notes)

    def tell(done: int) -> None:
        if done == 1 or done % _PROGRESS_EVERY == 0:
            terminal.aside(f"Answered {done:,} of {len(table.questions):,} questions…")

    try:
        report = ropeteam.calibrate(table.questions, model=model, on_progress=tell)
    except KeyboardInterrupt:
        terminal.aside("\nInterrupted. The answers so far are kept: run it again to go on.", "yellow")
        return INTERRUPTED
    if plot:
        report = report.model_copy(update={"plot": plot})
        draw_reliability(report, overwrite=overwrite)
    terminal.notes(report.notes, "yellow")
    terminal.result(report)
    auroc = "undefined without right and wrong answers"
    if report.auroc is not None:
        auroc = f"{report.auroc:.2f} (0.5 is chance)"
    terminal.show(f"Calibrated {report.calibration.model} on {report.questions:,} questions.", "bold")
    terminal.show(
        f"Right answers:      {report.accuracy:.0%}\nAUROC:              {auroc}\n"
        f"Calibration error:  {report.before.ece:.3f} before, {report.after.ece:.3f} after (held out)\n"
        f"Reliability plot:   {report.plot}\nStored in:          {report.file}"
    )
    return DONE


@in_room.command(context_settings=_TAKES_NEGATIVE_NUMBERS)
def answer(
    room: o.RoomId,
    answer: Annotated[
        str | None, Argument(metavar="ANSWER", help="Leave it out to see the question first.")
    ] = None,
    confidence: Annotated[str, Option(metavar="PERCENT", help="How sure you are, from 0 to 100.")] = "",
    question: QuestionId = None,
) -> int:
    """Answer a question. Your own answer brings the advice, and then you give your final one."""
    from ropeteam.cli.advice_session import give_answer

    return give_answer(room, question, answer, confidence)


@in_room.command(context_settings=_TAKES_NEGATIVE_NUMBERS)
def truth(
    room: o.RoomId,
    answer: Annotated[str, Argument(metavar="ANSWER", help="The right answer.")],
    question: QuestionId = None,
) -> int:
    """Enter or correct a question's right answer. Each member sees it once they have finished."""
    from ropeteam.cli.advice_session import settle

    return settle(room, question, truth=answer)


@in_room.command()
def close(room: o.RoomId, question: QuestionId = None) -> int:
    """Take no more answers to a question, and show everyone its advice."""
    from ropeteam.cli.advice_session import settle

    return settle(room, question, truth=None)


@in_room.command()
def record(room: o.RoomId) -> None:
    """See when you were right to follow the advice. It also tells whether your confidence knew."""
    from ropeteam.cli.advice_render import record_panel

    own = ropeteam.show(room, token=o.member_token()).advice.record
    terminal.result({"record": own})
    none_yet = "No record yet: answer a question first, then enter its truth."
    terminal.show(record_panel(own) if own else none_yet)
