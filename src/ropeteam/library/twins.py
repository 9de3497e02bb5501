"""Blocking twins of a room's async methods. Each keeps its method's parameters, types and docstring."""

import inspect
from collections.abc import Awaitable, Callable
from typing import TYPE_CHECKING, Any, Concatenate, Generic, ParamSpec, Protocol, TypeVar, cast

from ropeteam.room.async_room import AsyncRoom
from ropeteam.room.background import wait_for

if TYPE_CHECKING:
    from ropeteam.room.views.view import Waiting

P = ParamSpec("P")
H = TypeVar("H")
R = TypeVar("R")
S = TypeVar("S")
R_co = TypeVar("R_co", covariant=True)


class Blocking(Generic[H]):
    """A blocking hold on a room, or on the part of it that `handle` is for."""

    def __init__(self, room: AsyncRoom, handle: H) -> None:
        self._room, self._handle = room, handle


class _Chained(Protocol[P]):
    def __get__(self, blocking: S, owner: type | None = None) -> Callable[P, S]: ...


class _Giving(Protocol[P, R_co]):
    def __get__(self, blocking: object, owner: type | None = None) -> Callable[P, R_co]: ...


def chained(method: Callable[Concatenate[H, P], Awaitable[object]]) -> _Chained[P]:
    """It lets the teammate work, and gives its own object back."""

    def twin(self: Blocking[H], /, *args: P.args, **kwargs: P.kwargs) -> object:
        _run(lambda: method(self._handle, *args, **kwargs), self._room.advance)
        return self

    return cast(_Chained[P], like(method, twin, "Self"))


def showing(
    view: Callable[[H, str], R], method: Callable[Concatenate[H, P], Awaitable[str | None]]
) -> _Giving[P, R]:
    """It lets the teammate work, and shows what the method made, or else what it names first."""
    first = list(inspect.signature(method).parameters)[1]

    def twin(self: Blocking[H], /, *args: P.args, **kwargs: P.kwargs) -> R:
        made = _run(lambda: method(self._handle, *args, **kwargs), self._room.advance)
        return view(self._handle, made or str(args[0] if args else kwargs[first]))

    return cast(_Giving[P, R], like(method, twin, inspect.signature(view).return_annotation))


def giving(
    method: Callable[Concatenate[H, P], Awaitable[R]],
    advance_if: "Callable[[AsyncRoom, tuple[Waiting, ...]], bool] | None" = None,
) -> _Giving[P, R]:
    """It gives what the method does. `advance_if` sees the room afterwards, and what waited before."""

    def twin(self: Blocking[H], /, *args: P.args, **kwargs: P.kwargs) -> R:
        waited = self._room.waiting if advance_if else ()
        result = _run(lambda: method(self._handle, *args, **kwargs))
        if advance_if and advance_if(self._room, waited):
            wait_for(self._room.advance())
        return result

    return cast(_Giving[P, R], like(method, twin))


def same(method: Callable[Concatenate[H, P], R]) -> _Giving[P, R]:
    """For a method that isn't async."""

    def twin(self: Blocking[H], /, *args: P.args, **kwargs: P.kwargs) -> R:
        return method(self._handle, *args, **kwargs)

    return cast(_Giving[P, R], like(method, twin))


def like(method: Callable[..., Any], twin: S, returns: object = None) -> S:
    """The twin, as `help` and notebooks should show it."""
    signature = inspect.signature(method)
    vars(twin)["__signature__"] = signature.replace(return_annotation=returns or signature.return_annotation)
    for name in ("__name__", "__doc__"):
        setattr(twin, name, getattr(method, name))
    return twin


def _run(work: Callable[[], Awaitable[R]], then: Callable[[], Awaitable[None]] | None = None) -> R:
    async def in_turn() -> R:
        result = await work()
        if then:
            await then()
        return result

    return wait_for(in_turn())
