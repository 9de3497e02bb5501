"""Python functions as a source of tools, passed in or loaded from a file."""

import asyncio
import hashlib
import inspect
import sys
import traceback
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from types import ModuleType
from typing import Any

from ropeteam.text.documents import read_text
from ropeteam.text.parameters import parameters_of
from ropeteam.tools.decorator import Tool
from ropeteam.tools.outcomes import error_leaves_doubt
from ropeteam.tools.results import as_json, as_result, is_small, text_of
from ropeteam.tools.threads import run_function
from ropeteam.values.base import Arguments, Json
from ropeteam.values.errors import BadInput, OutcomeUnknown, ToolError, ToolUnavailable
from ropeteam.values.tool import Call, Preview, ToolResult, ToolSpec

_LONGEST_CAUSE = 500


class FunctionSource:
    """Functions, decorated or plain. A tool given as another's inverse is offered too."""

    def __init__(self, tools: Iterable[Callable[..., Any]], *, home: str = "python") -> None:
        self._home = home
        self._tools = _by_name(tools)
        self._specs: tuple[ToolSpec, ...] = ()

    async def open(self) -> Sequence[ToolSpec]:
        if not self._specs:
            specs = (each.spec.model_copy(update={"home": self._home}) for each in self._tools.values())
            self._specs = tuple(specs)
        return self._specs

    async def call(self, call: Call) -> ToolResult:
        called = self._tool(call)
        try:
            args, kwargs = called.signature.bind(call.arguments)
            value = await run_function(called.function, *args, **kwargs)
            # A generator's body has not run yet.
            if inspect.isasyncgen(value):
                value = [item async for item in value]
            elif inspect.isgenerator(value):
                value = await run_function(list, value)
        except OutcomeUnknown:
            raise
        except (Exception, SystemExit) as error:
            if called.spec.effect != "read" and error_leaves_doubt(error):
                raise OutcomeUnknown(
                    f"'{call.tool}' broke off ({failure_text(error)[:_LONGEST_CAUSE]}). "
                    "It may have taken effect."
                ) from error
            return as_result(failure_text(error), is_error=True)
        if is_small(value):
            return as_result(value)
        result: ToolResult = await run_function(as_result, value)
        return result

    async def preview(self, call: Call) -> Preview | None:
        called = self._tool(call)
        if called.preview is None:
            return None
        try:
            lines = await run_function(called.preview, **called.signature.coerce(call.arguments))
            if lines is None:
                return None
            return Preview(changes=tuple(map(text_of, [lines] if isinstance(lines, str) else lines)))
        except (Exception, SystemExit) as error:
            return Preview(error=failure_text(error))

    async def inverse(self, call: Call, result: Json) -> Call | None:
        called = self._tool(call)
        if called.inverse is None:
            return None
        try:
            values = called.signature.coerce(call.arguments)
            arguments = {name: as_json(value) for name, value in values.items()} | call.arguments
            if isinstance(called.inverse, str | Tool):
                undoer = self._tools[
                    called.inverse.name if isinstance(called.inverse, Tool) else called.inverse
                ]
                return Call(tool=undoer.name, arguments=_undoing_arguments(undoer.spec, arguments, result))
            undoing = await run_function(called.inverse, result, **arguments)
        except (Exception, SystemExit) as error:
            raise BadInput(f"The inverse of '{call.tool}' failed: {failure_text(error)}") from None
        if not isinstance(undoing, Call | None):
            raise BadInput(f"The inverse of '{call.tool}' must return a Call, or be a @tool itself.")
        return undoing

    async def close(self) -> None:
        """Functions hold no connection."""

    def _tool(self, call: Call) -> Tool[..., Any]:
        if call.tool not in self._tools:
            raise ToolUnavailable(f"There is no function named '{call.tool}'. Pass it among the tools.")
        return self._tools[call.tool]


class FileSource(FunctionSource):
    """The decorated functions of a Python file, which is run when the source is first opened."""

    def __init__(self, path: Path | str) -> None:
        self.path = Path(path).expanduser().resolve()
        self._loading = asyncio.Lock()
        super().__init__((), home=f"file:{self.path}")

    async def open(self) -> Sequence[ToolSpec]:
        async with self._loading:
            if not self._tools:
                module = await run_function(run_file, self.path, "tools file")
                self._tools = _by_name(each for each in vars(module).values() if isinstance(each, Tool))
        if not self._tools:
            raise BadInput(
                f"The tools file {self.path} has no tools. Put @ropeteam.tool above each function."
            )
        return await super().open()


def run_file(path: Path, what: str) -> ModuleType:
    """Run a user's file as a module of its own. It may import the modules beside it."""
    text = read_text(path, what)
    # A name of our own, so that a file called `email.py` doesn't replace the standard module.
    module = ModuleType(f"ropeteam_tools_{hashlib.sha256(bytes(path)).hexdigest()[:12]}")
    module.__file__ = str(path)
    sys.modules[module.__name__] = module
    if str(path.parent) not in sys.path:
        sys.path.append(str(path.parent))
    try:
        exec(compile(text, str(path), "exec", dont_inherit=True), vars(module))
    except (Exception, SystemExit) as error:
        raise BadInput(
            f"The {what} {path} fails{_where_and_why(error, path)}. Fix it and try again."
        ) from None
    return module


def _where_and_why(error: BaseException, path: Path) -> str:
    frames = traceback.extract_tb(error.__traceback__)
    lines = [frame.lineno for frame in frames if frame.filename == str(path)]
    text = text_of(error)
    if isinstance(error, SyntaxError) and error.filename == str(path):
        lines, text = [error.lineno], error.msg
    if not isinstance(error, BadInput):
        text = f"{type(error).__name__}: {text}"
    place = f" at line {lines[-1]}" if lines else ""
    return f"{place}: {text.rstrip('.: ')}"


def _by_name(functions: Iterable[Callable[..., Any]]) -> dict[str, Tool[..., Any]]:
    tools = [each if isinstance(each, Tool) else Tool(each) for each in functions]
    named: dict[str, Tool[..., Any]] = {}
    for each in tools:
        known = named.setdefault(each.name, each)
        if known.function != each.function:
            raise BadInput(f"Two tools are named '{each.name}'. Rename one with @tool(name=…).")
        if known is each and isinstance(each.inverse, Tool):
            tools.append(each.inverse)
    for each in tools:
        if isinstance(each.inverse, str) and each.inverse not in named:
            raise BadInput(f"The inverse of '{each.name}' is '{each.inverse}', which is not among its tools.")
    return named


def failure_text(error: BaseException) -> str:
    if isinstance(error, ToolError):
        return text_of(error)
    if isinstance(error, SystemExit):
        return f"The tool tried to exit the program ({text_of(error.code)})."
    return f"{type(error).__name__}: {text_of(error)}".removesuffix(": ")


def _undoing_arguments(undoer: ToolSpec, arguments: Arguments, result: Json) -> Arguments:
    """Same-named arguments, then the result's fields; a bare result, such as an id, fills a last gap."""
    known = {**result, **arguments} if isinstance(result, dict) else arguments
    filled = {name: known[name] for name in undoer.properties if name in known}
    fields = result if isinstance(result, dict) else {}
    for each in parameters_of(undoer):
        sent, got = filled.get(each.name), fields.get(each.name, filled.get(each.name))
        if each.kind == "identifier" and text_of(sent) != text_of(got):
            raise ToolError(f"the call and its result differ on '{each.name}'. Make the inverse a function.")
    missing = [name for name in undoer.required if name not in filled]
    if len(missing) == 1 and not isinstance(result, dict | None):
        return {**filled, missing[0]: result}
    if missing:
        raise ToolError(f"neither the call nor its result gives '{missing[0]}' for '{undoer.name}'.")
    return filled
