"""What the `agency` commands do and print, once their options are read."""

import asyncio
import time
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from rich.text import Text

from ropeteam.agency import training
from ropeteam.agency.fast import FastScorer, Weights
from ropeteam.agency.judge import Judge
from ropeteam.agency.report import as_document, write_report
from ropeteam.agency.scores import (
    FEATURE_NAMES,
    OPENING,
    Feature,
    Scorer,
    Scores,
    TurnScore,
    by_speaker,
    by_topic,
    leader,
)
from ropeteam.agency.training import Agreement
from ropeteam.agency.transcripts import Conversation, read_conversations
from ropeteam.cli.frames import plain_table
from ropeteam.cli.outputs import check_output
from ropeteam.cli.terminal import Terminal, plain
from ropeteam.models.spec import load_model
from ropeteam.tables import parse_columns
from ropeteam.values.errors import BadInput

CROSS_VALIDATED = "Each conversation was scored by a scorer trained only on other conversations."

_STYLES = {"none": "dim", "moderate": "", "strong": "bold"}
_HEADINGS = ("Intention.", "Motivation", "Efficacy", "Regulation", "Overall")
_KEY = "Moderate is from 0.33 and strong from 0.67. A dash: no occasion to hold or change a position."


def score(
    terminal: Terminal,
    turns: Path,
    scorer: str | None,
    model: str | None,
    report: Path | None,
    each_turn: bool,
    columns: list[str] | None,
    encoding: str | None,
    overwrite: bool,
) -> None:
    if report:
        check_output(report, "--report", overwrite, endings=(".html", ".htm"), inputs=[turns])
    chosen = _scorer(scorer, model)
    conversations = _read(turns, columns, encoding, terminal, labelled=False)
    scored = _scored(conversations, chosen, terminal)
    if report:
        write_report(conversations, scored, report, overwrite=overwrite)
    if terminal.as_json:
        terminal.result(as_document(conversations, scored))
    else:
        show_scores(conversations, scored, each_turn, terminal)
    if report:
        terminal.aside(f"Saved the report to {report}.")


def train(
    terminal: Terminal,
    labelled: Path,
    out: Path,
    columns: list[str] | None,
    encoding: str | None,
    overwrite: bool,
) -> None:
    check_output(out, "--out", overwrite, endings=(".json",), inputs=[labelled])
    conversations = _read(labelled, columns, encoding, terminal, labelled=True)
    shipped = FastScorer()
    after = training.evaluate(conversations, training.cross_validated(conversations, shipped))
    before = training.evaluate(conversations, _scored(conversations, shipped, terminal))
    training.train(conversations, shipped).weights.write(out, overwrite=overwrite)
    terminal.result(
        {
            "scorer": str(out),
            "conversations": len(conversations),
            "features": dumped(after),
            "before": dumped(before),
        }
    )
    if not terminal.as_json:
        show_agreement(after, before, terminal)
    terminal.aside(f"{CROSS_VALIDATED}\nSaved a scorer trained on them all. Use it with --scorer {out}")


def evaluate(
    terminal: Terminal,
    labelled: Path,
    scorer: str | None,
    model: str | None,
    columns: list[str] | None,
    encoding: str | None,
) -> None:
    chosen = _scorer(scorer, model)
    conversations = _read(labelled, columns, encoding, terminal, labelled=True)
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
        scored = training.cross_validated(conversations, FastScorer())
        terminal.aside(
            f"The scorer was trained on all of these, so it was refitted. {CROSS_VALIDATED}", "yellow"
        )
    found = training.evaluate(conversations, scored)
    each_one = [
        {"conversation": each.name, "features": dumped(training.evaluate([each], [scores]))}
        for each, scores in zip(conversations, scored, strict=True)
    ]
    terminal.result(
        {"conversations": len(conversations), "features": dumped(found), "by_conversation": each_one}
    )
    if not terminal.as_json:
        show_agreement(found, None, terminal)


def _scorer(name: str | None, model: str | None) -> Scorer:
    if name == "judge" or (model and name is None):
        return Judge(load_model(model))
    if model:
        raise BadInput("Only the judge uses a language model. Leave out --model, or give --scorer judge.")
    if name is None or name == "fast":
        return FastScorer()
    if not Path(name).suffix and not Path(name).exists():
        raise BadInput(f"There is no scorer '{name}'. Give fast, judge, or a file from `agency train`.")
    return FastScorer(weights=Weights.read(Path(name)))


def _read(
    path: Path, columns: list[str] | None, encoding: str | None, terminal: Terminal, labelled: bool
) -> list[Conversation]:
    conversations, notes = read_conversations(
        path, parse_columns(columns), labelled=labelled, encoding=encoding
    )
    for note in notes:
        terminal.aside(note, "yellow")
    return conversations


def _scored(conversations: list[Conversation], scorer: Scorer, terminal: Terminal) -> list[list[TurnScore]]:
    async def each_in_turn() -> list[list[TurnScore]]:
        scored: list[list[TurnScore]] = []
        told = time.monotonic()
        for conversation in conversations:
            if time.monotonic() - told > 10:
                terminal.aside(f"Scored {len(scored):,} of {len(conversations):,} conversations…")
                told = time.monotonic()
            scored.append(await scorer.score(conversation.turns, conversation.topics))
        return scored

    return asyncio.run(each_in_turn())


def show_scores(
    conversations: Sequence[Conversation],
    scored: Sequence[Sequence[TurnScore]],
    each_turn: bool,
    terminal: Terminal,
) -> None:
    for conversation, scores in zip(conversations, scored, strict=True):
        speakers, topics = by_speaker(scores), [each for each in by_topic(scores) if each.topic != OPENING]
        led = leader(speakers)
        terminal.say(f"Conversation {conversation.name}: {led or 'nobody clearly'} led", "bold")
        if each_turn:
            _show_turns(conversation, scores, terminal)
        table = plain_table("Speaker", *_HEADINGS)
        for speaker in speakers:
            table.add_row(plain(speaker.speaker, "cyan"), *_cells(speaker))
            own = [each for each in topics if each.speaker == speaker.speaker]
            if len(own) > 1:
                for each in own:
                    table.add_row(plain(f"  {each.topic}"), *_cells(each))
        terminal.say(table)
        terminal.say()
    terminal.aside(_KEY)


def show_agreement(
    found: Mapping[Feature, Agreement], before: Mapping[Feature, Agreement] | None, terminal: Terminal
) -> None:
    table = plain_table(
        "Feature", "Turns", "Accuracy", "Macro-F1", "Majority class", *(["Before training"] if before else [])
    )
    for feature, each in found.items():
        cells = [f"{each.turns:,}", f"{each.accuracy:.2f}", f"{each.macro_f1:.2f}"]
        cells.append(f"{each.majority_accuracy:.2f}, F1 {each.majority_macro_f1:.2f}")
        if before:
            cells.append(f"{before[feature].accuracy:.2f}, F1 {before[feature].macro_f1:.2f}")
        table.add_row(FEATURE_NAMES[feature], *cells)
    terminal.say(table)


def dumped(found: Mapping[Feature, Agreement]) -> dict[str, Any]:
    return {feature: each.model_dump() for feature, each in found.items()}


def _show_turns(conversation: Conversation, scores: Sequence[TurnScore], terminal: Terminal) -> None:
    for turn, score in zip(conversation.turns, scores, strict=True):
        terminal.say(f"{turn.speaker}: {turn.text}")
        for feature, name in FEATURE_NAMES.items():
            if (shown := score.of(feature)) and shown.words:
                terminal.say(f"    {name} {shown.score:.2f} {shown.level}: “{shown.words}”", "dim")


def _cells(scores: Scores) -> list[Text]:
    shown = [scores.of(feature) for feature in FEATURE_NAMES]
    cells = [Text(f"{each.score:.2f}", _STYLES[each.level]) if each else Text("–", "dim") for each in shown]
    return [*cells, Text(f"{scores.agency:.2f} {scores.overall}")]
