"""What a release's docs show keeps working: its names, arguments, commands, flags, routes and fields.

`released_surface.txt` is the record. At a release, add those lines of `surface()` that the docs show.
"""

import inspect
from importlib import import_module
from pathlib import Path

from pydantic import BaseModel
from typer.main import get_command

from ropeteam.cli.main import app
from ropeteam.library import handles
from tests.web.serving import InThread

RECORD = Path(__file__).with_name("released_surface.txt")
MODULES = ("", ".agency", ".group", ".reliance")
DOCUMENTED = (
    "ropeteam.models.embedder.default_embedder",
    "ropeteam.worlds.scores.score_run",
    "ropeteam.worlds.tasks.demo_task",
    "ropeteam.worlds.tasks.evaluation_tasks",
    "ropeteam.worlds.tasks.study_tasks",
)
PARTS = ("advice", "ballots", "discussion", "facilitation", "team")


def of_python(path, thing):
    if inspect.isfunction(thing):
        yield path, [name for name in inspect.signature(thing).parameters if name != "self"]
    elif inspect.isclass(thing):
        own = [base for base in reversed(thing.__mro__) if base.__module__.startswith("ropeteam")]
        members = {name: each for base in own for name, each in vars(base).items() if name[0] != "_"}
        members.pop("model_config", None)
        fields = (
            thing.model_fields if issubclass(thing, BaseModel) else getattr(thing, "__dataclass_fields__", ())
        )
        yield path, [*fields, *(name for name in members if not inspect.isfunction(members[name]))]
        for name, member in members.items():
            yield from of_python(f"{path}.{name}", member) if inspect.isfunction(member) else ()
    else:
        yield path, []


def library():
    for module in (import_module(f"ropeteam{name}") for name in MODULES):
        for name in module.__all__:
            yield from of_python(f"{module.__name__}.{name}", getattr(module, name))
    for path in DOCUMENTED:
        module, _, name = path.rpartition(".")
        yield from of_python(path, getattr(import_module(module), name))
    for part in PARTS:
        yield from of_python(f"ropeteam.Room.{part}", getattr(handles, f"Room{part.title()}"))


def commands(path, command):
    yield path, [flag for each in command.params for flag in (*each.opts, *each.secondary_opts)]
    context = command.context_class(command)
    for name in command.list_commands(context) if hasattr(command, "list_commands") else ():
        yield from commands(f"{path} {name}", command.get_command(context, name))


def routes():
    served = InThread()
    try:
        document = served.api.get("/openapi.json").json()
    finally:
        served.close()

    def fields(message):
        schema = message.get("content", {}).get("application/json", {}).get("schema", {})
        named = document["components"]["schemas"].get(schema.get("$ref", "").rpartition("/")[2], schema)
        return list(named.get("properties", ()))

    for path, methods in document["paths"].items():
        for method, route in methods.items():
            takes = [each["name"] for each in route.get("parameters", ())]
            takes += fields(route.get("requestBody", {}))
            gives = [
                name for code, reply in route["responses"].items() if code < "300" for name in fields(reply)
            ]
            yield f"{method.upper()} {path}", [*takes, *(f">{name}" for name in gives)]


def surface():
    """Each public thing with its arguments, flags or fields. A reply's fields start with `>`."""
    return dict([*library(), *commands("ropeteam", get_command(app)), *routes()])


def test_nothing_that_was_released_is_gone():
    now, gone = surface(), []
    for line in RECORD.read_text().splitlines():
        thing, _, names = line.partition(":")
        gone += [f"{thing}: {part}" for part in names.split() if part not in now.get(thing, ())]
        gone += [] if thing in now else [thing]
    assert gone == []
