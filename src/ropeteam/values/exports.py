"""A package's public names, each imported on first use, so that importing the package is quick."""

from collections.abc import Mapping, Sequence
from importlib import import_module
from typing import Any


def exported(name: str, package: str, homes: Mapping[str, Sequence[str]]) -> Any:
    """For a package's `__getattr__`. `homes` lists the names of each module under `ropeteam`."""
    for home, names in homes.items():
        if name in names:
            return getattr(import_module(f"ropeteam.{home}"), name)
    raise AttributeError(f"module '{package}' has no attribute '{name}'")
