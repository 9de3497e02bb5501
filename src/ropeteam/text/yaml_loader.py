"""YAML with JSON's scalars, so that `07:30`, `no`, `0042` and dates stay the text that was typed."""

import re
from typing import Any

import yaml
from yaml.constructor import ConstructorError

from ropeteam.text.documents import MAX_DEPTH

_SCALARS = {
    "null": r"~|null|Null|NULL|",
    "bool": r"true|True|TRUE|false|False|FALSE",
    "int": r"-?(0|[1-9][0-9]{0,100})",
    "float": r"-?(0|[1-9][0-9]*)\.[0-9]+([eE][-+]?[0-9]+)?",
}


class RepeatedKey(Exception):
    pass


class Loader(yaml.SafeLoader):
    yaml_implicit_resolvers: dict[Any, Any] = {}  # noqa: RUF012
    _depth = 0

    def compose_node(self, parent: yaml.Node | None, index: yaml.Node | int | None) -> yaml.Node:
        if self._depth > MAX_DEPTH:
            raise RecursionError  # As Python would, but seconds sooner.
        self._depth += 1
        node = super().compose_node(parent, index)
        self._depth -= 1
        return node

    def construct_object(self, node: yaml.Node, deep: bool = False) -> Any:
        try:
            return super().construct_object(node, deep)
        except (LookupError, AttributeError, TypeError, ValueError, OverflowError):
            # PyYAML trusts a tag that is written out, as in `!!bool maybe`.
            raise _refusal(f"a value doesn't fit its tag !!{node.tag.rpartition(':')[2]}", node) from None

    def flatten_mapping(self, node: yaml.MappingNode) -> None:
        """Only checks the keys: as in JSON, there is no merging."""
        seen = set()
        for key, _ in node.value:
            if not isinstance(key, yaml.ScalarNode):
                raise _refusal("found a list or braces where a key should be; put them in quotes", key)
            if key.value in seen:
                raise RepeatedKey(key.value)
            seen.add(key.value)


def _refusal(problem: str, node: yaml.Node) -> ConstructorError:
    return ConstructorError(problem=problem, problem_mark=node.start_mark)


for _tag, _pattern in _SCALARS.items():
    Loader.add_implicit_resolver(f"tag:yaml.org,2002:{_tag}", re.compile(f"^(?:{_pattern})$"), None)
