"""A package's public names, each imported on first use, so that importing the package is quick."""

import ast
from collections.abc import Callable, Mapping
from functools import cache
from importlib import import_module
from pathlib import Path
from typing import Any


def lazy_exports(
    file: str, more: Callable[[], Mapping[str, object]] = dict
) -> tuple[Callable[[str], Any], Callable[[], list[str]]]:
    """The `__getattr__` and `__dir__` of an `__init__.py`.

    Its exports are written once, for type checkers: as `import x as x` under `if TYPE_CHECKING`.
    """

    @cache
    def homes() -> dict[str, str]:
        nodes = ast.walk(ast.parse(Path(file).read_bytes()))
        imports = (node for node in nodes if isinstance(node, ast.ImportFrom))
        return {each.name: str(node.module) for node in imports for each in node.names if each.asname}

    def names() -> list[str]:
        return sorted([*homes(), *more()])

    def exported(name: str) -> Any:
        if name in homes():
            return getattr(import_module(homes()[name]), name)
        if name == "__all__":
            return names()
        if name in more():
            return more()[name]
        raise AttributeError(f"module '{Path(file).parent.name}' has no attribute '{name}'")

    return exported, names
