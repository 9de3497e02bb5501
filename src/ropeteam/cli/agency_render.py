"""Agency scores, and their agreement with labels, as tables in the terminal."""

from collections.abc import Mapping, Sequence

from rich.text import Text

from ropeteam.agency.scores import (
    FEATURE_NAMES,
    OPENING,
    Feature,
    Scores,
    TurnScore,
    by_speaker,
    by_topic,
    leader,
)
from ropeteam.agency.training import Agreement
from ropeteam.agency.transcripts import Conversation
from ropeteam.cli.terminal import plain, plain_table, terminal

_STYLES = {"none": "dim", "moderate": "", "strong": "bold"}
_HEADINGS = ("Intention.", "Motivation", "Efficacy", "Regulation", "Overall")
_KEY = "Moderate is from 0.33 and strong from 0.67. A dash: no occasion to hold or change a position."


def show_scores(
    conversations: Sequence[Conversation], scored: Sequence[Sequence[TurnScore]], each_turn: bool
) -> None:
    for conversation, scores in zip(conversations, scored, strict=True):
        speakers, topics = by_speaker(scores), [each for each in by_topic(scores) if each.topic != OPENING]
        led = leader(speakers)
        terminal.show(f"Conversation {conversation.name}: {led or 'nobody clearly'} led", "bold")
        if each_turn:
            _show_turns(conversation, scores)
        table = plain_table("Speaker", *_HEADINGS)
        for speaker in speakers:
            table.add_row(plain(speaker.speaker, "cyan"), *_cells(speaker))
            own = [each for each in topics if each.speaker == speaker.speaker]
            if len(own) > 1:
                for each in own:
                    table.add_row(plain(f"  {each.topic}"), *_cells(each))
        terminal.show(table)
        terminal.show()
    terminal.aside(_KEY)


def show_agreement(found: Mapping[Feature, Agreement], before: Mapping[Feature, Agreement] | None) -> None:
    table = plain_table(
        "Feature", "Turns", "Accuracy", "Macro-F1", "Majority class", *(["Before training"] if before else [])
    )
    for feature, each in found.items():
        cells = [f"{each.turns:,}", f"{each.accuracy:.2f}", f"{each.macro_f1:.2f}"]
        cells.append(f"{each.majority_accuracy:.2f}, F1 {each.majority_macro_f1:.2f}")
        if before:
            cells.append(f"{before[feature].accuracy:.2f}, F1 {before[feature].macro_f1:.2f}")
        table.add_row(FEATURE_NAMES[feature], *cells)
    terminal.show(table)


def _show_turns(conversation: Conversation, scores: Sequence[TurnScore]) -> None:
    for turn, score in zip(conversation.turns, scores, strict=True):
        terminal.show(f"{turn.speaker}: {turn.text}")
        for feature, name in FEATURE_NAMES.items():
            if (shown := score.of(feature)) and shown.words:
                terminal.show(f"    {name} {shown.score:.2f} {shown.level}: “{shown.words}”", "dim")


def _cells(scores: Scores) -> list[Text]:
    shown = [scores.of(feature) for feature in FEATURE_NAMES]
    cells = [Text(f"{each.score:.2f}", _STYLES[each.level]) if each else Text("–", "dim") for each in shown]
    return [*cells, Text(f"{scores.agency:.2f} {scores.overall}")]
