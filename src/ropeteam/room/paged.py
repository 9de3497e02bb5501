"""Changed copies of what piles up in a room. A tuple or dict that outgrows a page is kept in pages.

A copy shares all pages but one, so the next checkpoint packs only that. A page from a checkpoint is unpacked
only when it is read.
"""

import zlib
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain
from typing import Any, Self, TypeVar, overload

from ropeteam.room.packing import packed, unpacked

K = TypeVar("K")
T = TypeVar("T")

PAGE_ITEMS = 32


def appended(items: Sequence[T], *new: T) -> Sequence[T]:
    for item in new:
        items = with_item(items, len(items), item)
    return items


def with_item(items: Sequence[T], place: int, item: T) -> Sequence[T]:
    """In the place of another, or right after the last."""
    if type(items) is tuple and place < PAGE_ITEMS:
        return (*items[:place], item, *items[place + 1 :])
    return _in_pages(items).with_item(place, item)


def without_last(items: Sequence[T]) -> Sequence[T]:
    if type(items) is not _Paged or len(items) <= PAGE_ITEMS + 1:
        return items[:-1]
    whole = len(items.pages) - 1
    return appended(_Paged(items.pages[:whole], whole * PAGE_ITEMS), *items[whole * PAGE_ITEMS : -1])


def with_entry(entries: Mapping[K, T], key: K, value: T) -> Mapping[K, T]:
    if type(entries) is _PagedMap:
        return entries.with_entry(key, value)
    return in_pages_if_long({**entries, key: value})


def in_pages_if_long(entries: dict[K, T]) -> Mapping[K, T]:
    is_long = len(entries) > PAGE_ITEMS
    return _PagedMap(_in_pages([*entries]), _in_pages([*entries.values()])) if is_long else entries


def _in_pages(items: Sequence[T]) -> "_Paged[T]":
    if type(items) is _Paged:
        return items
    starts = range(0, len(items), PAGE_ITEMS)
    return _Paged(tuple(_Page(tuple(items[at : at + PAGE_ITEMS])) for at in starts), len(items))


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
class _Paged(Sequence[T]):
    pages: tuple[_Page, ...]
    length: int

    def __len__(self) -> int:
        return self.length

    def __iter__(self) -> Iterator[T]:
        return chain.from_iterable(page.items for page in self.pages)

    @overload
    def __getitem__(self, place: int) -> T: ...
    @overload
    def __getitem__(self, place: slice) -> tuple[T, ...]: ...
    def __getitem__(self, place: Any) -> Any:
        chosen = range(self.length)[place]
        if isinstance(chosen, int):
            return self.pages[chosen // PAGE_ITEMS].items[chosen % PAGE_ITEMS]
        if chosen.step != 1 or not chosen:
            return tuple(self[each] for each in chosen)
        first, skipped = divmod(chosen.start, PAGE_ITEMS)
        pages = self.pages[first : chosen[-1] // PAGE_ITEMS + 1]
        return tuple(chain.from_iterable(page.items for page in pages))[skipped : skipped + len(chosen)]

    def __eq__(self, other: object) -> bool:
        return isinstance(other, _Paged | tuple) and len(self) == len(other) and tuple(self) == tuple(other)

    def __repr__(self) -> str:
        return f"Paged{tuple(self)!r}"

    def with_item(self, place: int, item: T) -> Self:
        number, at = divmod(place, PAGE_ITEMS)
        pages = self.pages
        old = pages[number].items if number < len(pages) else ()
        page = _Page((*old[:at], item, *old[at + 1 :]))
        return type(self)((*pages[:number], page, *pages[number + 1 :]), max(self.length, place + 1))


@dataclass(frozen=True, eq=False, repr=False)
class _PagedMap(Mapping[K, T]):
    _keys: _Paged[K]
    _values: _Paged[T]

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
        return self._values.pages[place // PAGE_ITEMS].items[place % PAGE_ITEMS]  # type: ignore[no-any-return]

    def __repr__(self) -> str:
        return f"PagedMap({dict(self)!r})"

    def values(self) -> _Paged[T]:  # type: ignore[override]
        return self._values

    def with_entry(self, key: K, value: T) -> Self:
        keys, places = self._keys, self._places
        if key not in places:
            keys, places = keys.with_item(len(places), key), {**places, key: len(places)}
        changed = type(self)(keys, self._values.with_item(places[key], value))
        vars(changed)["_places"] = places
        return changed
