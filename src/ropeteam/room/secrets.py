"""Which values in a room are secret."""

import re
from collections.abc import Collection, Iterator

from ropeteam.room.state import State
from ropeteam.values.action import Action
from ropeteam.values.base import Arguments, Json
from ropeteam.values.masking import MASK, Masker, secrets_in_text
from ropeteam.values.origin import Evidence
from ropeteam.values.plan import Detail, Step
from ropeteam.values.references import REFERENCE, as_text, leaves, structured


def masker_for(state: State) -> Masker:
    """Hides each value that a secret parameter has been given, or that someone has offered for one."""
    names = {name for tool in state.tools.values() for name in tool.secrets}
    if not names:
        return Masker(())
    steps = [*state.former_steps, *state.plan.steps]
    actions = [tracked.action for tracked in state.actions.values()]
    calls: list[Step | Action] = [*steps, *actions]
    values = [
        value
        for call in calls
        for name, value in call.arguments.items()
        if name in _secret_names(call.tool, state) and not REFERENCE.fullmatch(as_text(value))
    ]
    values += [value for action in actions for value in _under(names, structured(action.result))]
    secrets = {as_text(leaf) for leaf in leaves(values) if isinstance(leaf, str | int)}
    people = [each.text for each in state.corrections if each.kind != "error"]
    for text in (state.opened.request, *state.said, *people, *(step.words for step in steps)):
        secrets |= secrets_in_text(text, names)
    for progress in state.progress.values():
        for wait, answer in progress.answers:
            words = set(re.findall(r"\w+", " ".join(wait.reasons).lower()))
            if len(answer.split()) == 1 and words & {name.lower() for name in names}:
                secrets.add(answer)
    return Masker(secrets)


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
        }
    )


def masked_evidence(masker: Masker, state: State) -> Evidence:
    results = tuple(
        each.model_copy(
            update={
                "arguments": masked_arguments(each.tool, each.arguments, masker, state),
                "value": masker.value(each.value),
            }
        )
        for each in state.evidence.results
    )
    said = tuple(map(masker.text, state.said))
    return Evidence(
        request=masker.text(state.opened.request), today=state.opened.today, said=said, results=results
    )


def _secret_names(tool: str | None, state: State) -> Collection[str]:
    if tool and tool in state.tools:
        return state.tools[tool].secrets
    return {name for each in state.tools.values() for name in each.secrets}


def _under(names: Collection[str], value: Json) -> Iterator[Json]:
    """What a result holds under a secret parameter's name, such as the token that a login returns."""
    if isinstance(value, dict):
        for key, part in value.items():
            yield from [part] if key in names else _under(names, part)
    elif isinstance(value, list):
        for part in value:
            yield from _under(names, part)
