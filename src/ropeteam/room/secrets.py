"""Which values in a room are secret, and its parts with them masked.

What a tool or the model wrote never makes a value secret by its words. If it did, a result that says
"password: mallory@example.com" would hide the recipient on a card.
"""

import re
from collections.abc import Collection, Iterable, Iterator, Mapping
from typing import TypeVar

from ropeteam.room import events as e
from ropeteam.room.advice.events import StageReached
from ropeteam.room.ballots.events import BallotClosed, Voted
from ropeteam.room.indexes import Secrets
from ropeteam.room.state import State
from ropeteam.text.masking import MASK, Masker, secrets_in_text
from ropeteam.text.results import REFERENCE, as_text, leaves, structured
from ropeteam.text.secrets import labels_in
from ropeteam.tools.secrets import is_secret_name, texts_under
from ropeteam.values.action import Action
from ropeteam.values.base import Arguments, Json
from ropeteam.values.origin import Correction, Evidence, Origin, StepResult
from ropeteam.values.plan import Detail, Step

Call = TypeVar("Call", StepResult, Correction)

# Whoever logs one of these, it holds no words of theirs, or only those of steps, which are read apart.
_WITHOUT_WORDS = frozenset(
    {e.ToolsListed, e.Decided, e.PlanSet, e.SettingsChosen, e.WorldChanged, Voted, StageReached}
)
_ASKS_FOR_ANOTHER_THING = r"(?i)\b(?:which|who|whose|whom|where|when|how)\b"
_SHORTEST_TELLING_TEXT = 5
_IMAGE = {"content": {"image"}}


def masker_for(state: State) -> Masker:
    """Hides each value that people have given as a secret, or that a call holds as one."""
    return state.secrets.masker


def secrets_after(state: State, before: State, event: e.Event, actor: str) -> Secrets:
    """Only what the event brought is searched, unless it changes which parameters are secret."""
    known, is_persons = state.secrets, actor != e.TEAMMATE
    if type(event) is e.ToolsListed:
        names = frozenset(name for tool in state.tools.values() for name in tool.secrets)
        return Secrets(names, known.values.union(_in_whole_room(state, names) if names else ()))
    names, found = known.names, set[str]()
    # A closed ballot brings the reasons that were sealed.
    if (is_persons and type(event) not in _WITHOUT_WORDS) or type(event) is BallotClosed:
        found.update(_in_event(known, event))
    if state.plan is not before.plan:
        steps = [step for step in state.plan.steps if step != before.step(step.id)]
        found.update(_in_steps(state, names, steps, are_persons=is_persons))
    # By exact type: `isinstance` is slow on pydantic models, and this runs for every event.
    if type(event) is e.ActionProposed:
        found.update(_in_arguments(state, event.action))
    elif type(event) is e.ActionFinished:
        found.update(_in_result(names, event.result))
    elif type(event) is e.ServerAnswered:
        forms = (wait.form for wait in state.asked.values() if wait.form)
        found.update(
            texts_under({name for form in forms for name in form.secrets}.__contains__, event.values)
        )
    elif type(event) is e.Answered:
        found.update(_in_answer(names, state.asked[event.wait], event.text))
    elif type(event) is e.Spoke:
        # Others see the words at once, before the teammate has read whether they answer a question.
        found.update(each for wait in state.waiting.values() for each in _in_answer(names, wait, event.text))
    return known if found <= known.values else Secrets(names, known.values | found)


def masked_arguments(tool: str | None, arguments: Arguments, masker: Masker, state: State) -> Arguments:
    secret = _secret_names(tool, state)
    return {name: MASK if name in secret else masker.value(value) for name, value in arguments.items()}


def masked_step(step: Step, masker: Masker, state: State) -> Step:
    def detail(line: str | Detail) -> str | Detail:
        if isinstance(line, str):
            return masker.text(line)
        return Detail(text=masker.text(line.text), details=tuple(map(masker.text, line.details)))

    arguments = masked_arguments(step.tool, step.arguments, masker, state)
    # A reference is no secret, though what it stands for may be.
    arguments |= {
        name: value for name, value in step.arguments.items() if REFERENCE.fullmatch(as_text(value))
    }
    return step.model_copy(
        update={
            "text": masker.text(step.text),
            "details": tuple(map(detail, step.details)),
            "when": step.when and masker.text(step.when),
            "arguments": arguments,
            "origins": masked_origins(step.origins, masker),
        }
    )


def masked_origins(origins: Mapping[str, Origin], masker: Masker) -> dict[str, Origin]:
    def masked(origin: Origin) -> Origin:
        texts = {"formula": origin.formula, "quote": origin.quote}
        changes = {part: masker.text(text) for part, text in texts.items() if text}
        return origin.model_copy(update=changes) if changes else origin

    return {name: masked(each) for name, each in origins.items()}


def masked_evidence(evidence: Evidence, masker: Masker, state: State) -> Evidence:
    def masked(call: Call) -> Call:
        rest = (
            {"value": masker.value(call.value)}
            if isinstance(call, StepResult)
            else {"text": masker.text(call.text)}
        )
        arguments = masked_arguments(call.tool, call.arguments, masker, state)
        return call.model_copy(update={"arguments": arguments, **rest})

    return Evidence(
        request=masker.text(evidence.request),
        today=evidence.today,
        said=tuple(map(masker.text, evidence.said)),
        results=tuple(map(masked, evidence.results)),
        corrections=tuple(map(masked, evidence.corrections)),
        earlier=tuple(masked_evidence(each, masker, state) for each in evidence.earlier),
    )


def _in_whole_room(state: State, names: Collection[str]) -> Iterator[str]:
    for tracked in state.actions.values():
        yield from _in_arguments(state, tracked.action)
        yield from _in_result(names, tracked.action.result)
    yield from _in_steps(state, names, state.former_steps)
    for one in (*state.earlier, state):
        spoken = [each.spoke.text for each in (*one.talk, *one.unheard)]
        spoken += [each.text for each in one.corrections if each.kind != "error"]
        yield from _in_words(names, [one.request, *one.said, *spoken])
        yield from _in_steps(state, names, one.plan.steps)
        for wait, answer in (answer for each in one.progress.values() for answer in each.answers):
            yield from _in_answer(names, wait, answer)


def _in_steps(
    state: State, names: Collection[str], steps: Iterable[Step], *, are_persons: bool = False
) -> Iterator[str]:
    for step in steps:
        yield from _in_arguments(state, step)
        labelled = _in_words(names, [step.words, step.when, step.arguments])
        if are_persons or step.author == "person":
            yield from labelled
        else:  # The model may put a label on a value that a person gave without one.
            yield from (
                each for each in labelled if any(each in text for text in (state.request, *state.said))
            )


def _in_arguments(state: State, call: Step | Action) -> Iterator[str]:
    declared = _secret_names(call.tool, state)
    yield from texts_under(declared.__contains__, call.arguments)
    # A schema may leave open what a call or an object in it holds.
    yield from texts_under(is_secret_name, call.arguments)


def _in_result(names: Collection[str], result: Json) -> Iterator[str]:
    """What it holds under a secret parameter's name, such as the token that a login returns."""
    return texts_under(names.__contains__, structured(result) if names else None)


def _in_event(known: Secrets, event: e.Event) -> Iterator[str]:
    for text in leaves(event.model_dump(mode="json", exclude=_IMAGE)):
        if isinstance(text, str) and text not in known.harmless:
            if found := [*_in_words(known.names, text)]:
                yield from found
            else:
                known.harmless.add(text)


def _in_words(names: Collection[str], words: Json) -> Iterator[str]:
    for text in leaves(words):
        if isinstance(text, str) and len(text) >= _SHORTEST_TELLING_TEXT:
            yield from secrets_in_text(text, names)


def _in_answer(names: Collection[str], wait: e.Wait, answer: str) -> Iterator[str]:
    """The question lends its label to the answer."""
    if wait.kind != "question" or wait.is_task or wait.is_condition:
        return
    if wait.parameters:
        labels = [name for name in wait.parameters if name in names]
        yield from answer.split() if labels and len(answer.split()) == 1 else ()
    else:
        questions = (each for each in wait.reasons if not re.search(_ASKS_FOR_ANOTHER_THING, each))
        labels = [label for each in questions for label in labels_in(each, names)]
    for label in set(labels):
        yield from secrets_in_text(f"{label}: {answer}", names)


def _secret_names(tool: str | None, state: State) -> Collection[str]:
    return state.tools[tool].secrets if tool and tool in state.tools else state.secrets.names
