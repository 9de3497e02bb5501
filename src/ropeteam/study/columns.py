"""The columns of a study's tables, and what each means."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from datetime import UTC, datetime

from ropeteam.study.design import Design, Questions
from ropeteam.study.questionnaire import Item, Questionnaire
from ropeteam.study.tasks.kind import kind_of

_SHARED = {
    "participant": "A pseudonym.",
    "condition": "The between-subjects condition. Empty before assignment.",
    "group": "The group that formed in the lobby.",
    "design_version": "The version of the design whose questions they answered: 1, or 2 after one amendment.",
}
_OF_PARTICIPANTS = {
    "status": (
        "finished, active, dropped, no_consent, screened_out, no_group, full or withdrawn; or returned or "
        "rejected for someone who finished and whose submission is so on Prolific."
    ),
    "prolific_status": "Their submission's, as `study prolific` last read it: approved, timed_out and so on.",
    "excluded": "Which of the design's exclusions applies, if any, or missed_decision.",
    "design": "The first characters of the hash of the design that they went through.",
    "arrived_at": "In UTC.",
    "minutes": "From arriving to ending, or to the last sign of them.",
    "last_stage": "Where they ended, or are.",
    "failed_attention": "How many attention items they got wrong.",
    "live_calls": "How many calls to the model they caused.",
    "bonus": "By the design's rules.",
}
_OF_TRIALS = {
    "stage": "The stage of tasks. Tutorials are left out.",
    "task": "The task's id.",
    "position": "The trial's place in its stage, from 1.",
    "room": "The room that it took place in.",
    "seconds": "Time on all its screens.",
    "excluded": "Why the participant is not analysed, if so: their exclusion, or their status.",
    "overridden": "Each column that the researcher has set, with what it was and what it is.",
}
FIXED_COLUMNS = frozenset(_SHARED | _OF_PARTICIPANTS | _OF_TRIALS)


def column_name(*parts: str) -> str:
    return re.sub(r"\W+", "_", "_".join(filter(None, parts)))


def in_utc(at: float) -> str:
    return datetime.fromtimestamp(at, UTC).isoformat(timespec="seconds")


def participant_columns(design: Design) -> dict[str, str]:
    columns = _SHARED | _factors(design, with_within=False) | _OF_PARTICIPANTS
    for stage in design.question_stages:
        columns |= asked_columns(stage, stage.name)
    return columns


def trial_columns(design: Design) -> dict[str, str]:
    columns = _SHARED | _factors(design, with_within=True) | _OF_TRIALS
    for stage in design.task_stages:
        if stage.kind == "tasks":
            columns |= kind_of(stage.task).codebook
            for questionnaire in stage.after.values():
                columns |= asked_columns(questionnaire, "")
    return columns


def by_version(
    designs: Sequence[Design], columns_of: Callable[[Design], Mapping[str, str]]
) -> dict[str, dict[str, list[int]]]:
    """Every column that any version has, with each of its meanings and the versions in which that holds."""
    found: dict[str, dict[str, list[int]]] = {}
    for number, design in enumerate(designs, 1):
        for name, meaning in columns_of(design).items():
            found.setdefault(name, {}).setdefault(meaning, []).append(number)
    return found


def _factors(design: Design, *, with_within: bool) -> dict[str, str]:
    return {
        name: f"The level of this factor: {', '.join(factor.levels)}."
        for name, factor in design.factors.items()
        if with_within or not factor.within
    }


def asked_columns(questionnaire: Questionnaire, prefix: str) -> Iterator[tuple[str, str]]:
    for item in questionnaire.asked:
        yield column_name(prefix, item.id), _meaning(item)
    for subscale in dict.fromkeys(item.subscale for item in questionnaire.items if item.subscale):
        members = ", ".join(item.id for item in questionnaire.items if item.subscale == subscale)
        yield column_name(prefix, subscale), f"The mean of items {members}, with reversed ones turned round."
    if questionnaire.scoring != "subscales":
        yield column_name(prefix, "raw"), "The mean of the six scales."
    if questionnaire.scoring == "weighted_tlx":
        yield column_name(prefix, "weighted"), "The six scales, weighted by the 15 pairs."
    if isinstance(questionnaire, Questions) and questionnaire.kind == "comprehension":
        yield column_name(prefix, "tries"), "How often they answered it."


def _meaning(item: Item) -> str:
    if item.type == "scale" and item.scale and item.anchors:
        (low, high), (lowest, highest) = item.scale, item.anchors
        ends = f"{low} ({lowest}) to {high} ({highest})"
        return f"“{item.text}” From {ends}, as answered.{' Reversed in scores.' if item.reversed else ''}"
    codings = {"yes_no": "1 is yes, 0 is no.", "text": "Free text.", "task": "The levels of the task picked."}
    return f"“{item.text}” {codings.get(item.type) or 'One of: ' + '; '.join(item.choices) + '.'}"
