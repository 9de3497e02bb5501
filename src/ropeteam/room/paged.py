"""What piles up in a room, kept in pages. A page from a checkpoint is unpacked only when it is read."""

import zlib
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import chain
from typing import Any, Self, TypeVar, overload

from ropeteam.room.packing import packed, unpacked

K = TypeVar("K")
T = TypeVar("T")

PAGE_ITEMS = 32


@dataclass(frozen=True, init=False, eq=False, repr=False)
class _Page:
    """It begins with its `items`, or if it was stored with its `data`, and makes the other at most once."""

    data: bytes

    def __init__(self, items: tuple[Any, ...]) -> None:
        vars(self)["items"] = items

    @cached_property  # type: ignore[no-redef]
    def data(self) -> bytes:
        return zlib.compress(packed(self.items), level=1)

    @cached_property
    def items(self) -> tuple[Any, ...]:
        return tuple(unpacked(zlib.decompress(self.data)))


@dataclass(frozen=True, eq=False, repr=False)
class Paged(Sequence[T]):
    """Like a tuple. A changed copy shares all pages but one, so the next checkpoint packs only that."""

    _pages: tuple[_Page, ...] = ()
    _length: int = 0

    def __len__(self) -> int:
        return self._length

    def __iter__(self) -> Iterator[T]:
        return chain.from_iterable(page.items for page in self._pages)

    @overload
    def __getitem__(self, place: int) -> T: ...
    @overload
    def __getitem__(self, place: slice) -> tuple[T, ...]: ...
    def __getitem__(self, place: Any) -> Any:
        chosen = range(self._length)[place]
        if isinstance(chosen, int):
            return self._pages[chosen // PAGE_ITEMS].items[chosen % PAGE_ITEMS]
        if chosen.step != 1 or not chosen:
            return tuple(self[each] for each in chosen)
        first, skipped = divmod(chosen.start, PAGE_ITEMS)
        pages = self._pages[first : chosen[-1] // PAGE_ITEMS + 1]
        return tuple(chain.from_iterable(page.items for page in pages))[skipped : skipped + len(chosen)]

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Paged | tuple) and len(self) == len(other) and tuple(self) == tuple(other)

    def __repr__(self) -> str:
        return f"Paged{tuple(self)!r}"

    def plus(self, *items: T) -> Self:
        for item in items:
            self = self.with_item(self._length, item)
        return self

    def with_item(self, place: int, item: T) -> Self:
        """In the place of another, or right after the last."""
        number, at = divmod(place, PAGE_ITEMS)
        pages = self._pages
        old = pages[number].items if number < len(pages) else ()
        page = _Page((*old[:at], item, *old[at + 1 :]))
        return type(self)((*pages[:number], page, *pages[number + 1 :]), max(self._length, place + 1))

    def without_last(self) -> Self:
        whole = max(len(self._pages) - 1, 0)
        return type(self)(self._pages[:whole], whole * PAGE_ITEMS).plus(*self[whole * PAGE_ITEMS : -1])


@dataclass(frozen=True, eq=False, repr=False)
class PagedMap(Mapping[K, T]):
    """Like a dict that is never changed in place."""

    _keys: Paged[K] = field(default_factory=Paged)
    _values: Paged[T] = field(default_factory=Paged)

    @cached_property
    def _places(self) -> dict[K, int]:
        return {key: place for place, key in enumerate(self._keys)}

    def __len__(self) -> int:
        return len(self._keys)

    def __iter__(self) -> Iterator[K]:
        return iter(self._keys)

    def __contains__(self, key: object) -> bool:
        return key in self._places

    def __getitem__(self, key: K) -> T:
        place = self._places[key]
        return self._values._pages[place // PAGE_ITEMS].items[place % PAGE_ITEMS]  # type: ignore[no-any-return]

    def __repr__(self) -> str:
        return f"PagedMap({dict(self)!r})"

    def values(self) -> Paged[T]:  # type: ignore[override]
        return self._values

    def with_item(self, key: K, value: T) -> Self:
        keys, places = self._keys, self._places
        if key not in places:
            keys, places = keys.plus(key), {**places, key: len(places)}
        changed = type(self)(keys, self._values.with_item(places[key], value))
        vars(changed)["_places"] = places
        return changed
