"""`ropeteam agency`: score the turns of conversations, and train and test the scorer."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from typer import Argument, Option

from ropeteam.cli import options as o
from ropeteam.cli.table_options import Columns
from ropeteam.cli.terminal import Terminal, command_terminal
from ropeteam.values.errors import BadInput

if TYPE_CHECKING:
    from ropeteam.agency.scores import Scorer, TurnScore
    from ropeteam.agency.transcripts import Conversation

app = typer.Typer()
agency = typer.Typer(help="Measure who leads in conversations.", no_args_is_help=True)
app.add_typer(agency, name="agency")

Labelled = Annotated[
    Path, Argument(metavar="LABELLED", help="A turns table with a column of levels for one or more features.")
]
ScorerName = Annotated[
    str | None,
    Option("--scorer", metavar="NAME", help="fast (the default), judge, or a file from `agency train`."),
]


@agency.command()
def score(
    turns: Annotated[Path, Argument(metavar="TURNS", help="A table (conversation, speaker, text).")],
    scorer: ScorerName = None,
    model: o.ModelSpec = None,
    report: Annotated[Path | None, Option(metavar="FILE.html", help="Draw who led, and when.")] = None,
    each_turn: Annotated[
        bool, Option("--turns", help="Print every turn, with the words that show it.")
    ] = False,
    columns: Columns = None,
    as_json: o.AsJson = False,
) -> None:
    """Score each turn, speaker and topic on the four features of agency."""
    with command_terminal(as_json) as terminal:
        from ropeteam.agency.report import write_report
        from ropeteam.agency.results import as_document
        from ropeteam.cli.agency_render import show_scores

        if report:
            _check_target(report, turns, "report", (".html", ".htm"))
        chosen = _scorer(scorer, model)
        conversations = _read(turns, columns, terminal, labelled=False)
        scored = _scored(conversations, chosen, terminal)
        if report:
            write_report(conversations, scored, report)
        if as_json:
            terminal.result(as_document(conversations, scored))
        else:
            show_scores(conversations, scored, each_turn, terminal)
        if report:
            terminal.aside(f"Saved the report to {report}.")


@agency.command()
def train(
    labelled: Labelled,
    out: Annotated[Path, Option(metavar="FILE.json", help="Where to save the scorer.")] = Path(
        "agency-scorer.json"
    ),
    columns: Columns = None,
    as_json: o.AsJson = False,
) -> None:
    """Fit the fast scorer to your labels, and test it on conversations that it has not seen."""
    with command_terminal(as_json) as terminal:
        from ropeteam.agency import evaluation, training
        from ropeteam.agency.fast import FastScorer
        from ropeteam.cli.agency_render import CROSS_VALIDATED, dumped, show_agreement
        from ropeteam.values.documents import read_text

        _check_target(out, labelled, "scorer file", (".json",))
        if out.is_file() and '"trained_on"' not in read_text(out, "file"):
            raise BadInput(f"{out} exists and is not a scorer, so it was kept. Give another name with --out.")
        conversations = _read(labelled, columns, terminal, labelled=True)
        shipped = FastScorer()
        after = evaluation.evaluate(conversations, evaluation.cross_validated(conversations, shipped))
        before = evaluation.evaluate(conversations, _scored(conversations, shipped, terminal))
        training.train(conversations, shipped).weights.write(out)
        terminal.result(
            {
                "scorer": str(out),
                "conversations": len(conversations),
                "features": dumped(after),
                "before": dumped(before),
            }
        )
        if not as_json:
            show_agreement(after, before, terminal)
        terminal.aside(f"{CROSS_VALIDATED}\nSaved a scorer trained on them all. Use it with --scorer {out}")


@agency.command()
def evaluate(
    labelled: Labelled,
    scorer: ScorerName = None,
    model: o.ModelSpec = None,
    columns: Columns = None,
    as_json: o.AsJson = False,
) -> None:
    """Compare a scorer with your labels: accuracy and macro-F1, beside the majority class."""
    with command_terminal(as_json) as terminal:
        from ropeteam.agency import evaluation
        from ropeteam.agency.fast import FastScorer
        from ropeteam.cli.agency_render import CROSS_VALIDATED, dumped, show_agreement

        chosen = _scorer(scorer, model)
        conversations = _read(labelled, columns, terminal, labelled=True)
        seen = chosen.weights.trained_on if isinstance(chosen, FastScorer) else frozenset()
        unseen = [each for each in conversations if each.digest not in seen]
        if any(each.is_labelled for each in unseen):
            if left_out := len(conversations) - len(unseen):
                terminal.aside(
                    f"Left out what the scorer was trained on: {left_out} of the conversations.", "yellow"
                )
            conversations, scored = unseen, _scored(unseen, chosen, terminal)
        elif seen <= FastScorer().weights.trained_on:
            raise BadInput("These are the conversations that the scorer was built from. Test it on others.")
        else:
            scored = evaluation.cross_validated(conversations, FastScorer())
            terminal.aside(
                f"The scorer was trained on all of these, so it was refitted. {CROSS_VALIDATED}", "yellow"
            )
        found = evaluation.evaluate(conversations, scored)
        each_one = [
            {"conversation": each.name, "features": dumped(evaluation.evaluate([each], [scores]))}
            for each, scores in zip(conversations, scored, strict=True)
        ]
        terminal.result(
            {"conversations": len(conversations), "features": dumped(found), "by_conversation": each_one}
        )
        if not as_json:
            show_agreement(found, None, terminal)


def _scorer(name: str | None, model: str | None) -> "Scorer":
    from ropeteam.agency.fast import FastScorer
    from ropeteam.agency.judge import Judge
    from ropeteam.agency.weights import Weights
    from ropeteam.models.spec import load_model

    if name == "judge" or (model and name is None):
        return Judge(load_model(model))
    if model:
        raise BadInput("Only the judge uses a language model. Leave out --model, or give --scorer judge.")
    if name is None or name == "fast":
        return FastScorer()
    if not Path(name).suffix and not Path(name).exists():
        raise BadInput(f"There is no scorer '{name}'. Give fast, judge, or a file from `agency train`.")
    return FastScorer(weights=Weights.read(Path(name)))


def _read(path: Path, columns: list[str] | None, terminal: Terminal, labelled: bool) -> "list[Conversation]":
    from ropeteam.agency.transcripts import read_conversations
    from ropeteam.tables import parse_columns

    conversations, notes = read_conversations(path, parse_columns(columns), labelled=labelled)
    for note in notes:
        terminal.aside(note, "yellow")
    return conversations


def _scored(
    conversations: "list[Conversation]", scorer: "Scorer", terminal: Terminal
) -> "list[list[TurnScore]]":
    import asyncio
    import time

    async def each_in_turn() -> "list[list[TurnScore]]":
        scored: list[list[TurnScore]] = []
        told = time.monotonic()
        for conversation in conversations:
            if time.monotonic() - told > 10:
                terminal.aside(f"Scored {len(scored):,} of {len(conversations):,} conversations…")
                told = time.monotonic()
            scored.append(await scorer.score(conversation.turns, conversation.topics))
        return scored

    return asyncio.run(each_in_turn())


def _check_target(path: Path, table: Path, what: str, endings: tuple[str, ...]) -> None:
    """Refuse before the work, not after it."""
    if path.suffix.lower() not in endings:
        raise BadInput(f"The name of the {what} must end in {endings[0]}, and {path} doesn't.")
    if not path.parent.is_dir():
        raise BadInput(f"The {what} can't be saved: there is no folder {path.parent}.")
    if path.resolve() == table.resolve():
        raise BadInput(f"The {what} would replace your table {table}. Give it another name.")
