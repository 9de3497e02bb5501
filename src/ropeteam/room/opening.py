"""From what a person gives (files, names, objects) to what a room is opened with."""

import os
from collections.abc import Sequence
from datetime import date
from pathlib import Path
from typing import Any

from ropeteam.oversight.policy import Policy, read_policy
from ropeteam.planning.plan_file import parse_plan, read_plan
from ropeteam.room.events import Sources
from ropeteam.room.teammate.workbench import Function, check_policy
from ropeteam.text.documents import checked, validated
from ropeteam.tools.toolbox import Toolbox
from ropeteam.values.errors import BadInput
from ropeteam.values.model import Budget, Model
from ropeteam.values.plan import MAX_TEXT_CHARS, Plan

File = str | os.PathLike[str]
Files = File | Sequence[File]
Tools = File | Sequence[Function | File]
PlanLike = Plan | File | dict[str, Any] | list[Any]


def gather_tools(tools: Tools, world: str | None, mcp: Files) -> tuple[Sources, list[Function]]:
    listed = [tools] if isinstance(tools, str | os.PathLike) else list(tools)
    functions = [each for each in listed if callable(each)]
    if world is not None:
        from ropeteam.worlds.catalogue import find_world

        world = find_world(world).name
    sources = Sources(
        world=world,
        mcp_files=_absolute([mcp] if isinstance(mcp, str | os.PathLike) else mcp),
        python_files=_absolute([each for each in listed if isinstance(each, str | os.PathLike)]),
        functions=tuple(getattr(each, "__name__", "function") for each in functions),
        folder=str(Path.cwd()),
    )
    return sources, functions


def require_tools(sources: Sources) -> None:
    if sources.is_empty:
        raise BadInput("There are no tools to work with. Give --world, --mcp or --tools.")


def today_in(sources: Sources) -> date:
    if sources.world is None:
        return date.today()
    from ropeteam.worlds.catalogue import find_world

    return find_world(sources.world).today


def as_plan(plan: PlanLike) -> Plan:
    if isinstance(plan, Plan):
        return parse_plan(plan.model_dump(mode="json"))
    return read_plan(Path(plan).expanduser()) if isinstance(plan, str | os.PathLike) else parse_plan(plan)


def as_policy(policy: File | None) -> Policy:
    return Policy() if policy is None else read_policy(Path(policy).expanduser())


def fitted_policy(policy: Policy, toolbox: Toolbox) -> Policy:
    """The policy, checked against the open tools, and told where their relative paths start."""
    from ropeteam.tools.mcp_source import McpSource

    check_policy(policy, toolbox.specs)
    servers = {source.name: source.server for source in toolbox.sources if isinstance(source, McpSource)}
    rules = []
    for rule in policy.rule:
        covered = {tool.server for tool in toolbox.specs if rule.covers(tool)} & servers.keys()
        rules.append(rule.starting_from(folder for name in covered for folder in servers[name].folders))
    return policy.model_copy(update={"rule": tuple(rules)})


def as_request(request: str | None, plan: Plan | None) -> str:
    text = (request or "").strip() or (plan.request if plan else "")
    if not text and plan is None:
        raise BadInput("Say what you want done, or give a plan file with --plan.")
    if len(text) > MAX_TEXT_CHARS:
        raise BadInput(f"The request has {len(text):,} characters, over the limit of {MAX_TEXT_CHARS:,}.")
    checked(text, "The request")
    return text


def as_budget(dollars: float | None, tokens: int | None) -> Budget:
    return validated(Budget, {"dollars": dollars, "tokens": tokens}, "The budget")


def as_model(model: str | Model | None) -> tuple[str | None, Model | None]:
    """The spec that the room remembers, or else the object that must be passed again."""
    if model is not None and not isinstance(model, str):
        return None, model
    from ropeteam.models.spec import default_spec, load_model, stored_spec

    spec = stored_spec(model or default_spec())
    load_model(spec)  # Loads nothing yet, but refuses a bad spec before a room is made.
    return spec, None


def loaded(model: str | Model) -> Model:
    from ropeteam.models.spec import load_model

    return load_model(model) if isinstance(model, str) else model


def as_reviewer(reviewer: str | Model | None) -> tuple[str | None, Model | None]:
    """As `as_model`, but with none given there is none."""
    reviewer = reviewer or os.environ.get("ROPETEAM_REVIEWER")
    return as_model(reviewer) if reviewer else (None, None)


def _absolute(files: Sequence[File]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(str(Path(file).expanduser().absolute()) for file in files))
