"""How often each client may ask. Many people can share an address, so only strangers go by theirs."""

import hashlib
import time
from collections import OrderedDict
from typing import TypeVar

from starlette.datastructures import Headers
from starlette.types import Scope

BURST, REQUESTS_A_SECOND = 300, 30
STRANGERS_BURST = 1_000
"""A study's whole launch may come from one address, and each arrival is one stranger's request."""
_MOST_KEPT = 20_000
_ASKER = "ropeteam.asker"

K = TypeVar("K")
V = TypeVar("V")


def vouch(scope: Scope, asker: str) -> None:
    """Say whose token this request has been found to hold."""
    scope[_ASKER] = asker


class Rates:
    """A cookie or bearer token counts for nothing until a route has vouched for it."""

    def __init__(self) -> None:
        self._askers = OrderedDict[bytes, str]()
        self._allowances = OrderedDict[tuple[bool, str], tuple[float, float]]()

    def admit(self, scope: Scope) -> bool:
        asker = self._askers.get(_credentials(scope))
        return self._spend(asker or _address(scope), is_stranger=asker is None)

    def learn(self, scope: Scope) -> None:
        """Once a request is answered. One that proves to be no stranger's is charged to its asker instead."""
        if asker := scope.get(_ASKER):
            credentials = _credentials(scope)
            # With its own allowance spent, it stays charged, or ever new cookies would be free.
            if credentials not in self._askers and self._spend(asker, is_stranger=False):
                self._spend(_address(scope), is_stranger=True, requests=-1)
            _keep(self._askers, credentials, asker)

    def _spend(self, client: str, *, is_stranger: bool, requests: int = 1) -> bool:
        now, burst = time.monotonic(), STRANGERS_BURST if is_stranger else BURST
        left, then = self._allowances.get((is_stranger, client), (burst, now))
        left = min(burst, left + (now - then) * REQUESTS_A_SECOND)
        _keep(self._allowances, (is_stranger, client), (left - requests if left >= requests else left, now))
        return left >= requests


def _keep(latest: OrderedDict[K, V], key: K, value: V) -> None:
    latest[key] = value
    latest.move_to_end(key)
    if len(latest) > _MOST_KEPT:
        latest.popitem(last=False)


def _address(scope: Scope) -> str:
    return str((scope.get("client") or ("",))[0])


def _credentials(scope: Scope) -> bytes:
    headers = Headers(scope=scope)
    return hashlib.sha256(repr([*map(headers.getlist, ("authorization", "cookie"))]).encode()).digest()
