"""What `ask` and `calibrate` do, once their options are read."""

from pathlib import Path
from typing import NoReturn

import typer

from ropeteam.cli.advice_render import advice_text
from ropeteam.cli.options import require_owner
from ropeteam.cli.outputs import check_output
from ropeteam.cli.terminal import INTERRUPTED, Terminal
from ropeteam.library.advising import ask, calibrate
from ropeteam.reliance.advice.advice import Advice
from ropeteam.reliance.advice.interventions import intervention_named
from ropeteam.reliance.advice.question import Question
from ropeteam.reliance.advice.question_table import KnownQuestions
from ropeteam.reliance.advice.shown import Intervention, Shown
from ropeteam.values.errors import BadInput

_PROGRESS_EVERY = 10


def ask_alone(terminal: Terminal, question: Question, intervention: str, model: str | None) -> None:
    advised = ask(question, intervention=_own_intervention(intervention) or intervention, model=model)
    terminal.result(advised.model_dump(mode="json", exclude={"advice", "shown"}))
    if not terminal.as_json:
        terminal.say(advice_text(advised.shown, advised.advice.confidence))


def ask_in_room(
    terminal: Terminal,
    question: Question,
    intervention: str,
    model: str | None,
    room: str | None,
    answer_first: bool,
) -> NoReturn:
    from ropeteam.cli.advice_visit import visit_question
    from ropeteam.cli.visit import stored
    from ropeteam.models.spec import load_model
    from ropeteam.reliance.advice.asking import with_kind
    from ropeteam.room.advice.handle import AdviceHandle
    from ropeteam.room.async_room import AsyncRoom
    from ropeteam.room.background import wait_for

    chosen = _own_intervention(intervention) or intervention_named(intervention).__name__
    if room is None:
        require_owner()
        # Before the room exists, or a server would put its request as a question of its own meanwhile.
        question = wait_for(with_kind(question, load_model(model)))
    opening = stored(room, model) if room else AsyncRoom.create(question.text, model=model, purpose="advice")

    async def put(advice: AdviceHandle) -> str:
        # With its kind read first, the person can answer before the advice is made.
        return await advice.ask(
            await advice.with_kind(question), intervention=chosen, answer_first=answer_first
        )

    visit_question(terminal, opening, put, converse=True)


def run_calibration(
    terminal: Terminal, table: KnownQuestions, model: str | None, plot: Path | None, overwrite: bool
) -> None:
    from ropeteam.reliance.advice.reliability_plot import draw_reliability
    from ropeteam.reliance.measures.plots import FORMATS

    if plot:
        check_output(plot, "--plot", overwrite, endings=FORMATS)
    for note in table.notes:
        terminal.aside(note)

    def tell(done: int) -> None:
        if done == 1 or done % _PROGRESS_EVERY == 0:
            terminal.aside(f"Answered {done:,} of {len(table.questions):,} questions…")

    try:
        report = calibrate(table.questions, model=model, on_progress=tell)
    except KeyboardInterrupt:
        terminal.aside("\nInterrupted. The answers so far are kept: run it again to go on.", "yellow")
        raise typer.Exit(INTERRUPTED) from None
    if plot:
        draw_reliability(
            report.before.bins, report.after.bins, report.calibration.model, plot, overwrite=overwrite
        )
        report = report.model_copy(update={"plot": plot})
    for note in report.notes:
        terminal.aside(note, "yellow")
    terminal.result(report.model_dump(mode="json"))
    if not terminal.as_json:
        auroc = (
            "undefined without right and wrong answers"
            if report.auroc is None
            else f"{report.auroc:.2f} (0.5 is chance)"
        )
        terminal.say(f"Calibrated {report.calibration.model} on {report.questions:,} questions.", "bold")
        terminal.say(f"Right answers:      {report.accuracy:.0%}\nAUROC:              {auroc}")
        terminal.say(
            f"Calibration error:  {report.before.ece:.3f} before, {report.after.ece:.3f} after (held out)"
        )
        terminal.say(f"Reliability plot:   {report.plot}\nStored in:          {report.file}")


def _own_intervention(spec: str) -> Intervention | None:
    """The function that FILE.py:FUNCTION names. None for any other name."""
    file, _, name = spec.rpartition(":")
    if spec.endswith(".py"):
        raise BadInput(f"Name the function too, as {spec}:FUNCTION.")
    if not file.endswith(".py"):
        return None
    from ropeteam.tools.tools_file import run_file

    function = getattr(run_file(Path(file).expanduser().absolute(), "intervention file"), name, None)
    if not callable(function):
        raise BadInput(f"The intervention file {file} has no function '{name}'.")

    def guarded(question: Question, advice: Advice) -> Shown:
        try:
            shown: Shown = function(question, advice)
        except Exception as error:
            raise BadInput(f"The intervention {spec} fails: {type(error).__name__}: {error}") from None
        return shown

    guarded.__name__ = name
    return guarded
