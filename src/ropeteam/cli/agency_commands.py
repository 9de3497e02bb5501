"""The `agency` commands: scoring conversations, and fitting and testing a scorer."""

import time
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from ropeteam import agency
from ropeteam.cli import options as o
from ropeteam.cli.app import App
from ropeteam.cli.terminal import terminal
from ropeteam.values.errors import BadInput

if TYPE_CHECKING:
    from ropeteam.agency.transcripts import Conversation

app = App(name="agency", help="Measure who leads in conversations.", no_args_is_help=True)

_CROSS_VALIDATED = "Each conversation was scored by a scorer trained only on other conversations."
_SCORER_FILE = Path("agency-scorer.json")

Labelled = Annotated[
    Path, Argument(metavar="LABELLED", help="A turns table with a column of levels for one or more features.")
]
ScorerName = Annotated[
    str | None,
    Option("--scorer", metavar="NAME", help="fast (the default), judge, or a file from `agency train`."),
]


@app.command()
def score(
    turns: Annotated[
        Path,
        Argument(metavar="TURNS", help="A table (speaker, text), WebVTT or SRT captions, or Slack's export."),
    ],
    scorer: ScorerName = None,
    model: o.ModelSpec = None,
    report: Annotated[Path | None, Option(metavar="FILE.html", help="Draw who led, and when.")] = None,
    each_turn: Annotated[
        bool, Option("--turns", help="Print every turn, with the words that show it.")
    ] = False,
    columns: o.Columns = None,
    encoding: o.Encoding = None,
    overwrite: o.Overwrite = False,
) -> None:
    """Score the agency of each turn, speaker and topic."""
    from ropeteam.agency.report import as_document
    from ropeteam.cli.agency_render import show_scores

    if report:
        o.check_output(report, "--report", overwrite, endings=(".html", ".htm"), inputs=[turns])
    chosen = _scorer(scorer, model)
    conversations = _read(turns, columns, encoding, labelled=False)
    scored = _scored(conversations, chosen)
    if report:
        agency.write_report(conversations, scored, report, overwrite=overwrite)
    if terminal.as_json:
        terminal.result(as_document(conversations, scored))
    else:
        show_scores(conversations, scored, each_turn)
    if report:
        terminal.aside(f"Saved the report to {report}.")


@app.command()
def train(
    labelled: Labelled,
    out: Annotated[Path, Option(metavar="FILE.json", help="Where to save the scorer.")] = _SCORER_FILE,
    columns: o.Columns = None,
    encoding: o.Encoding = None,
    overwrite: o.Overwrite = False,
) -> None:
    """Fit the fast scorer to your labels. It is tested on conversations that it has not seen."""
    from ropeteam.cli.agency_render import show_agreement

    o.check_output(out, "--out", overwrite, endings=(".json",), inputs=[labelled])
    conversations = _read(labelled, columns, encoding, labelled=True)
    shipped = agency.FastScorer()
    after = agency.evaluate(conversations, agency.cross_validated(conversations, shipped))
    before = agency.evaluate(conversations, _scored(conversations, shipped))
    agency.train(conversations, shipped).weights.write(out, overwrite=overwrite)
    figures = {"conversations": len(conversations), "features": after, "before": before}
    terminal.result({"scorer": str(out), **figures})
    show_agreement(after, before)
    terminal.aside(f"{_CROSS_VALIDATED}\nSaved a scorer trained on them all. Use it with --scorer {out}")


@app.command()
def evaluate(
    labelled: Labelled,
    scorer: ScorerName = None,
    model: o.ModelSpec = None,
    columns: o.Columns = None,
    encoding: o.Encoding = None,
) -> None:
    """Compare a scorer with your labels. It gives accuracy and macro-F1, beside the majority class."""
    from ropeteam.cli.agency_render import show_agreement

    chosen = _scorer(scorer, model)
    conversations = _read(labelled, columns, encoding, labelled=True)
    seen = chosen.weights.trained_on if isinstance(chosen, agency.FastScorer) else frozenset()
    unseen = [each for each in conversations if each.digest not in seen]
    if any(each.is_labelled for each in unseen):
        if left_out := len(conversations) - len(unseen):
            terminal.aside(
                f"Left out what the scorer was trained on: {left_out} of the conversations.", "yellow"
            )
        conversations, scored = unseen, _scored(unseen, chosen)
    elif seen <= agency.FastScorer().weights.trained_on:
        raise BadInput("These are the conversations that the scorer was built from. Test it on others.")
    else:
        scored = agency.cross_validated(conversations, agency.FastScorer())
        terminal.aside(
            f"The scorer was trained on all of these, so it was refitted. {_CROSS_VALIDATED}", "yellow"
        )
    found = agency.evaluate(conversations, scored)
    each_one = [
        {"conversation": each.name, "features": agency.evaluate([each], [scores])}
        for each, scores in zip(conversations, scored, strict=True)
    ]
    terminal.result({"conversations": len(conversations), "features": found, "by_conversation": each_one})
    show_agreement(found, None)


def _scorer(name: str | None, model: str | None) -> "agency.Scorer":
    from ropeteam.models.spec import load_model

    if name == "judge" or (model and name is None):
        return agency.Judge(load_model(model))
    if model:
        raise BadInput("Only the judge uses a language model. Leave out --model, or give --scorer judge.")
    if name is None or name == "fast":
        return agency.FastScorer()
    if not Path(name).suffix and not Path(name).exists():
        raise BadInput(f"There is no scorer '{name}'. Give fast, judge, or a file from `agency train`.")
    return agency.FastScorer(weights=agency.Weights.read(Path(name)))


def _read(
    path: Path, columns: list[str] | None, encoding: str | None, labelled: bool
) -> "list[Conversation]":
    named = o.column_names(columns)
    conversations, notes = agency.read_conversations(path, named, labelled=labelled, encoding=encoding)
    terminal.notes(notes, "yellow")
    return conversations


def _scored(conversations: "list[Conversation]", scorer: "agency.Scorer") -> "list[list[agency.TurnScore]]":
    import asyncio

    async def each_in_turn() -> list[list[agency.TurnScore]]:
        scored: list[list[agency.TurnScore]] = []
        told = time.monotonic()
        for conversation in conversations:
            if time.monotonic() - told > 10:
                terminal.aside(f"Scored {len(scored):,} of {len(conversations):,} conversations…")
                told = time.monotonic()
            scored.append(await scorer.score(conversation.turns, conversation.topics))
        return scored

    return asyncio.run(each_in_turn())
