"""Running a `--tools` file to find its decorated functions."""

import hashlib
import sys
import traceback
from pathlib import Path
from types import ModuleType
from typing import Any

from ropeteam.text.documents import read_text
from ropeteam.tools.decorator import Tool
from ropeteam.tools.results import text_of
from ropeteam.values.errors import BadInput


def load_tools(path: Path) -> list[Tool[..., Any]]:
    tools = [value for value in vars(run_file(path, "tools file")).values() if isinstance(value, Tool)]
    if not tools:
        raise BadInput(f"The tools file {path} has no tools. Put @ropeteam.tool above each function.")
    return tools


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
        raise BadInput(f"The {what} {path} fails{_cause(error, path)}. Fix it and try again.") from None
    return module


def _cause(error: BaseException, path: Path) -> str:
    lines = [
        frame.lineno for frame in traceback.extract_tb(error.__traceback__) if frame.filename == str(path)
    ]
    text = text_of(error)
    if isinstance(error, SyntaxError) and error.filename == str(path):
        lines, text = [error.lineno], error.msg
    if not isinstance(error, BadInput):
        text = f"{type(error).__name__}: {text}"
    place = f" at line {lines[-1]}" if lines else ""
    return f"{place}: {text.rstrip('.: ')}"
