"""The `@tool` decorator."""

from __future__ import annotations

import copy
import functools
import math
from collections.abc import Callable, Iterable, Sequence
from typing import Any, Generic, ParamSpec, TypeVar, overload

from ropeteam.tools.effects import infer_effect
from ropeteam.tools.secrets import secret_parameters
from ropeteam.tools.signatures import Signature, name_of
from ropeteam.values.errors import BadInput
from ropeteam.values.tool import DEFAULT_TIMEOUT_SECONDS, EFFECTS, Effect, ToolSpec

P = ParamSpec("P")
R = TypeVar("R")


class Tool(Generic[P, R]):
    """A function that the teammate may call. Calling it yourself calls the plain function."""

    def __init__(
        self,
        function: Callable[P, R],
        *,
        effect: Effect | None = None,
        name: str | None = None,
        description: str | None = None,
        requires: str | Tool[..., Any] | Iterable[str | Tool[..., Any]] = (),
        secrets: str | Iterable[str] = (),
        preview: Callable[..., Any] | None = None,
        inverse: str | Callable[..., Any] | None = None,
        timeout: float | None = None,
    ) -> None:
        if not callable(function):
            raise BadInput(f'A tool must be a function, not {function!r}. Write @tool(effect="read").')
        if effect is not None and effect not in EFFECTS:
            raise BadInput(f"A tool's effect is one of {', '.join(EFFECTS)}, not {effect!r}.")
        if timeout is not None and not 0 < timeout < math.inf:
            raise BadInput(f"A tool's timeout is a number of seconds above 0, not {timeout!r}.")
        functools.update_wrapper(self, function, updated=())
        self.function = function
        self.preview = preview
        self.inverse = inverse
        self.name: str = name or getattr(function, "__name__", None) or name_of(function)
        self._effect, self._description, self._timeout = effect, description, timeout
        self._requires = (requires,) if isinstance(requires, str | Tool) else tuple(requires)
        self._secrets = (secrets,) if isinstance(secrets, str) else tuple(secrets)

    def __call__(self, *args: P.args, **kwargs: P.kwargs) -> R:
        return self.function(*args, **kwargs)

    def __get__(self, instance: object, owner: type | None = None) -> Tool[..., R]:
        """On a method, the tool of one object."""
        if instance is None:
            return self
        bound: Tool[..., R] = copy.copy(self)
        for cached in ("spec", "signature"):
            vars(bound).pop(cached, None)
        bound.function = self.function.__get__(instance, owner)
        for role in ("preview", "inverse"):
            helper = getattr(self, role)
            method = getattr(helper, "__name__", "")
            if method and getattr(owner, method, None) is helper:
                setattr(bound, role, getattr(instance, method))
        return bound

    def __repr__(self) -> str:
        return f"<tool {self.name}>"

    # Read on first use, so that annotations may name types defined further down the file.
    @functools.cached_property
    def signature(self) -> Signature:
        return Signature(self.function)

    @functools.cached_property
    def spec(self) -> ToolSpec:
        parameters = self.signature.parameters
        description = self.signature.description if self._description is None else self._description
        for secret in self._secrets:
            if secret not in parameters["properties"]:
                raise BadInput(
                    f"The tool '{self.name}' calls '{secret}' a secret, but has no such parameter."
                )
        secrets = secret_parameters(parameters, self._secrets)
        for secret in secrets:
            parameters["properties"][secret].pop("default", None)
        return ToolSpec(
            name=self.name,
            description=description,
            parameters=parameters,
            returns=self.signature.returns,
            effect=self._effect or infer_effect(self.name, description, parameters),
            effect_basis="declared" if self._effect else "inferred",
            requires=tuple(each if isinstance(each, str) else each.name for each in self._requires),
            secrets=secrets,
            home="python",
            timeout=self._timeout or DEFAULT_TIMEOUT_SECONDS,
            has_inverse=self.inverse is not None,
        )


@overload
def tool(function: Callable[P, R], /) -> Tool[P, R]: ...


@overload
def tool(
    *,
    effect: Effect | None = None,
    name: str | None = None,
    description: str | None = None,
    requires: str | Tool[..., Any] | Sequence[str | Tool[..., Any]] = (),
    secrets: str | Sequence[str] = (),
    preview: Callable[..., Any] | None = None,
    inverse: str | Callable[..., Any] | None = None,
    timeout: float | None = None,
) -> Callable[[Callable[P, R]], Tool[P, R]]: ...


def tool(function: Any = None, /, **options: Any) -> Any:
    """Offer a function, sync or async, to the teammate.

    Args:
        effect: `read`, `write` or `irreversible`. Left out, it is inferred from name and description.
        name: Defaults to the function's name.
        description: Defaults to its docstring.
        requires: Tools, or their names, that must have run first.
        secrets: Parameters whose values are never shown.
        preview: Takes the same arguments and returns a line, or a list of lines, on what would change.
        inverse: The tool that undoes a call, or its name; or a function `(result, **arguments) -> Call`.
        timeout: Seconds after which a call's outcome counts as unknown.
    """
    return functools.partial(Tool, **options) if function is None else Tool(function, **options)
