"""Commands that ask for advice, calibrate it, and take a person's own answers."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

from typer import Argument, Option, Typer

from ropeteam.cli import options as o
from ropeteam.cli.listed_names import listing
from ropeteam.cli.terminal import command_terminal

if TYPE_CHECKING:
    from ropeteam.room.advice.handle import AdviceHandle

app = Typer()
in_room = Typer(no_args_is_help=True, help="Answer a room's questions, enter truths and see your record.")
app.add_typer(in_room, name="advice")

QuestionId = Annotated[
    str | None,
    Option("--question", metavar="ID", help="Such as q2. By default the latest, or to answer, the next."),
]
_TAKES_NEGATIVE_NUMBERS = {"ignore_unknown_options": True}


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
    as_json: o.AsJson = False,
) -> None:
    """Get advice, with its reasons and how sure the model is."""
    with command_terminal(as_json) as terminal:
        from ropeteam.cli import advice_work
        from ropeteam.reliance.advice.images import read_image
        from ropeteam.reliance.advice.question import Question

        picture = read_image(image) if image else None
        asked = Question.of(question, choice or (), kind=kind, passage=passage, image=picture)
        if room or answer_first:
            advice_work.ask_in_room(terminal, asked, intervention or "adaptive", model, room, answer_first)
        else:
            advice_work.ask_alone(terminal, asked, intervention or "control", model)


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
    as_json: o.AsJson = False,
) -> None:
    """Fit a model's confidence to known answers. It also draws the reliability plot."""
    with command_terminal(as_json) as terminal:
        from ropeteam.cli import advice_work
        from ropeteam.reliance.advice.question_table import read_questions
        from ropeteam.tables import parse_columns

        o.require_owner()
        table = read_questions(
            questions, columns=parse_columns(columns), counted_from=counted_from, encoding=encoding
        )
        advice_work.run_calibration(terminal, table, model, plot, overwrite)


@in_room.command(context_settings=_TAKES_NEGATIVE_NUMBERS)
def answer(
    room: o.RoomId,
    answer: Annotated[
        str | None, Argument(metavar="ANSWER", help="Leave it out to see the question first.")
    ] = None,
    confidence: Annotated[str, Option(metavar="PERCENT", help="How sure you are, from 0 to 100.")] = "",
    question: QuestionId = None,
    as_json: o.AsJson = False,
) -> None:
    """Answer a question. Your own answer brings the advice, and then you give your final one."""
    with command_terminal(as_json) as terminal:
        from ropeteam.cli.advice_visit import read_confidence, stage_of, visit_question
        from ropeteam.cli.visit import stored

        async def give(advice: "AdviceHandle") -> str:
            asked = advice.question(question)
            if answer is None:
                await advice.start(asked.id)
            else:
                await advice.answer(asked.id, stage_of(asked), answer, read_confidence(confidence))
            return asked.id

        visit_question(terminal, stored(room), give, converse=answer is None)


@in_room.command(context_settings=_TAKES_NEGATIVE_NUMBERS)
def truth(
    room: o.RoomId,
    answer: Annotated[str, Argument(metavar="ANSWER", help="The right answer.")],
    question: QuestionId = None,
    as_json: o.AsJson = False,
) -> None:
    """Enter or correct a question's right answer. Each member sees it once they have finished."""
    with command_terminal(as_json) as terminal:
        from ropeteam.cli.advice_visit import visit_question
        from ropeteam.cli.visit import stored

        async def enter(advice: "AdviceHandle") -> str:
            await advice.enter_truth(id := question or advice.latest_question, answer)
            return id

        visit_question(terminal, stored(room), enter)


@in_room.command()
def close(room: o.RoomId, question: QuestionId = None, as_json: o.AsJson = False) -> None:
    """Take no more answers to a question, and show everyone its advice."""
    with command_terminal(as_json) as terminal:
        from ropeteam.cli.advice_visit import visit_question
        from ropeteam.cli.visit import stored

        async def close_it(advice: "AdviceHandle") -> str:
            await advice.close_question(id := question or advice.latest_question)
            return id

        visit_question(terminal, stored(room), close_it)


@in_room.command()
def record(room: o.RoomId, as_json: o.AsJson = False) -> None:
    """See when you were right to follow the advice. It also tells whether your confidence knew."""
    with command_terminal(as_json) as terminal:
        from ropeteam.cli.advice_render import record_panel
        from ropeteam.library.room import show

        own = show(room, token=o.member_token()).advice.record
        terminal.result({"record": own and own.model_dump(mode="json")})
        if not as_json:
            terminal.say(
                record_panel(own) if own else "No record yet: answer a question first, then enter its truth."
            )
