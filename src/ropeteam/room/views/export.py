"""A room as a Markdown document. People's and tools' text is escaped, so it stays text in any viewer."""

import json
import re
from collections.abc import Iterable
from datetime import UTC, datetime

from ropeteam.room.views.scene import Scene
from ropeteam.room.views.view import ShownRequest
from ropeteam.room.views.wording import origin_words
from ropeteam.text.results import as_text
from ropeteam.text.speakers import OWNER, UNNAMED_OWNER
from ropeteam.text.words import printable
from ropeteam.values.action import Action, attachments_of
from ropeteam.values.plan import Step


def as_markdown(scene: Scene) -> str:
    view = scene.view
    parts = [f"# Room {view.room}", f"Status: {view.status}"]
    for number, earlier in enumerate(view.earlier, 1):
        parts += _earlier(number, earlier)
    parts += ["## Request", _inline(view.request)]
    if scene.outcome:
        parts += ["## Answer", _block(scene.outcome)]
    if scene.steps:
        parts += ["## Plan", _steps((each.step, each.status) for each in scene.steps)]
    if view.actions:
        parts += ["## Actions", *(part for action in view.actions for part in _action(action))]
    owner = view.owner_name or UNNAMED_OWNER
    history = [
        f"- {datetime.fromtimestamp(moment.at, UTC):%Y-%m-%d %H:%M:%S} UTC: "
        f"**{_inline(owner if moment.actor == OWNER else moment.actor)}** "
        + _inline(f"{moment.deed}: {moment.quote}" if moment.quote else moment.deed)
        for moment in scene.story
    ]
    return "\n\n".join([*parts, "## History", "\n".join(history)]) + "\n"


def _earlier(number: int, earlier: ShownRequest) -> list[str]:
    parts = [f"## Earlier request {number} ({earlier.status})", _inline(earlier.request)]
    if earlier.answer:
        parts += ["### Answer", _block(earlier.answer)]
    if earlier.plan.steps:
        parts += ["### Plan", _steps((step, earlier.progress[step.id]) for step in earlier.plan.steps)]
    return parts


def _steps(steps: Iterable[tuple[Step, str]]) -> str:
    return "\n".join(
        f"{number}. " + _inline(f"{step.text} ({step.tool or step.kind}, {status})")
        for number, (step, status) in enumerate(steps, 1)
    )


def _action(action: Action) -> list[str]:
    parts = [f"### {action.id}: {_inline(action.tool)} ({action.effect}, {action.status})"]
    arguments = [
        f"- {_inline(name)}: {_inline(as_text(value))}"
        + (f" ({_inline(origin_words(action.origins[name]))})" if name in action.origins else "")
        for name, value in action.arguments.items()
    ]
    parts += ["\n".join(arguments)] if arguments else []
    parts += [f"Worked out: {_inline('; '.join(action.formulas))}"] if action.formulas else []
    if (result := action.readable_result) is not None:
        parts.append(
            _block(result if isinstance(result, str) else json.dumps(result, indent=2, ensure_ascii=False))
        )
    parts += [_block(str(each)) for each in attachments_of(None, action.beside)]
    return [*parts, _inline(action.note)] if action.note else parts


def _inline(text: str) -> str:
    return re.sub(r"[\\`*\[\]<>#|&~]|(?<![^\W_])_|_(?![^\W_])", r"\\\g<0>", " ".join(printable(text).split()))


def _block(text: str) -> str:
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", text))])
    return f"{fence}\n{printable(text)}\n{fence}"
