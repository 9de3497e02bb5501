"""Plan files, as JSON or YAML."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from ropeteam.planning.edits import check_order
from ropeteam.text.documents import checked, read_document, validated
from ropeteam.text.files import write_files
from ropeteam.text.masking import MASK
from ropeteam.values.errors import BadInput
from ropeteam.values.plan import MAX_STEPS, MAX_TEXT_CHARS, Plan, Step, fresh_id
from ropeteam.values.tool import ToolSpec, find_tool


def read_plan(path: Path) -> Plan:
    return parse_plan(read_document(path, "plan file"), f"The plan file {path}")


def parse_plan(data: Any, source: str = "The plan") -> Plan:
    """A plan from plain data. Ids may be left out, and a step may be just its text."""
    data = checked(data, source)
    if isinstance(data, list):
        data = {"steps": data}
    if not isinstance(data, dict) or not isinstance(data.get("steps"), list) or not data["steps"]:
        raise BadInput(
            f'{source} has no steps. It needs a list: {{"steps": [{{"text": "…", "tool": "…"}}]}}.'
        )
    if len(data["steps"]) > MAX_STEPS:
        raise BadInput(f"{source} has {len(data['steps']):,} steps, over the limit of {MAX_STEPS}.")
    taken = [str(step["id"]) for step in data["steps"] if isinstance(step, dict) and "id" in step]
    steps = [_completed(step, fresh_id(f"step{n}", taken)) for n, step in enumerate(data["steps"], 1)]
    plan = validated(Plan, {**data, "request": data.get("request") or "", "steps": steps}, source)
    for step in plan.steps:
        lengths = {"details": len(step.words) - len(step.text) - 1, "when": len(step.when or "")}
        for key, length in lengths.items():
            if length > MAX_TEXT_CHARS:
                limit = f"the limit of {MAX_TEXT_CHARS:,} characters"
                raise BadInput(f"{source}: `{key}` of step '{step.id}' is over {limit}.")
    return check_order(plan)


def marked_kind(text: str) -> str:
    """A final `?` marks a question. For any other step with no tool, the model reads what it is."""
    return "question" if text.rstrip().endswith("?") else "call"


def _completed(written: Any, spare_id: str) -> Any:
    if isinstance(written, str):
        written = {"text": written}
    if not isinstance(written, dict):
        return written
    step = {key: value for key, value in written.items() if value is not None}
    step["id"] = str(step.get("id", spare_id))
    if isinstance(step.get("tool"), str):
        step["tool"] = step["tool"].strip() or None
        if step["tool"] and not str(step.get("text", "")).strip():
            step["text"] = step["tool"]
    for key in ("details", "by", "after"):
        if isinstance(step.get(key), str):
            step[key] = [step[key]]
    if isinstance(step.get("after"), list):
        step["after"] = [str(each) for each in step["after"]]
    if step.get("by"):
        step.setdefault("kind", "task")
    if isinstance(step.get("arguments"), dict):
        # A mask stands where a secret was. It must never be sent as the secret.
        step["arguments"] = {name: value for name, value in step["arguments"].items() if value != MASK}
    if not step.get("tool") and not step.get("arguments") and isinstance(step.get("text"), str):
        step.setdefault("kind", marked_kind(step["text"]))
    return step


def with_full_names(plan: Plan, tools: Sequence[ToolSpec]) -> Plan:
    """The plan with each tool under its full name. Raises BadInput for a tool that isn't on offer."""

    def named(step: Step) -> Step:
        try:
            return step.model_copy(update={"tool": find_tool(step.tool, tools).name}) if step.tool else step
        except BadInput as error:
            raise BadInput(f"Step '{step.id}': {error}") from None

    return plan.model_copy(update={"steps": tuple(named(step) for step in plan.steps)})


def write_plan_file(plan: Plan, path: Path, *, overwrite: bool = False) -> None:
    data = plan.model_dump(mode="json", exclude_defaults=True)
    if path.suffix.lower() in (".yaml", ".yml"):
        import yaml

        text = yaml.safe_dump(data, allow_unicode=True, sort_keys=False)
    else:
        text = json.dumps(data, ensure_ascii=False, indent=2) + "\n"
    write_files({path: text}, overwrite=overwrite)
