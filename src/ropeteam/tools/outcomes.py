"""Telling a refusal, after which nothing has happened, from a failure that may have come after the effect."""

import contextlib
import errno
import re
from collections.abc import Iterator

from ropeteam.text.words import name_words
from ropeteam.tools.results import text_of
from ropeteam.values.errors import OutcomeUnknown, ToolError

_LONGEST_MESSAGE = 10_000
# Matched against the words of a class's name, so that no library need be imported to know its errors.
_DOUBTFUL_CLASS = re.compile(
    r"\b(?:time(?:d )?out|deadline|connect(?:ion)?|disconnect(?:ed)?|transport|network|protocol|socket|ssl"
    r"|gaierror|incomplete read|chunked|eof|json decode|rpc|internal|server error|gateway"
    r"|service unavailable)\b"
)
# Only their wording is left of errors that crossed a process, or were put into a plain exception.
_DOUBTFUL_MESSAGE = re.compile(
    r"\btimed[ -]?out\b|timeout(?:error|exception)|^\W*timeout\W*$|: timeout\W*$|deadline[ _]exceeded"
    r"|(?:gateway|read|write|request|connect|connection|socket|upstream|operation)[ _]?time-?out"
    r"|\btimeout (?:error|after|while|waiting|occurred|reached|expired|(?:of )?(?:\d+ ?m?s )?exceeded)"
    r"|connection ?(?:was |is )?(?:reset|closed|aborted|lost|broken|refused|error|failed|terminated)"
    r"|(?:lost|closed|broken) (?:the )?connection|(?:server|remote) ?disconnected|broken ?pipe"
    r"|socket hang up|fetch failed|network error|\bE(?:CONN[A-Z]+|TIMEDOUT|PIPE)\b"
    r"|internal ?(?:server ?)?error|bad gateway|service unavailable|-32603\b|-32001\b"
    r"|\b(?:http(?: error)?|status(?: code)?|server error)\W{0,3}(?:408|5\d\d)\b|\b5\d\d server error",
    re.IGNORECASE,
)
_NETWORK_ERRNOS = (errno.ENETDOWN, errno.ENETUNREACH, errno.ENETRESET, errno.EHOSTDOWN, errno.EHOSTUNREACH)


def error_leaves_doubt(error: BaseException) -> bool:
    """Whether it, or an error behind it, is a timeout, a broken connection or a service's own failure."""
    return any(map(_is_doubtful, _chain(error)))


def message_leaves_doubt(message: str) -> bool:
    return bool(_DOUBTFUL_MESSAGE.search(message[:_LONGEST_MESSAGE]))


def status_leaves_doubt(status: object) -> bool:
    return isinstance(status, int) and (status == 408 or 500 <= status < 600)


def _chain(error: BaseException) -> Iterator[BaseException]:
    waiting, seen = [error], set[int]()
    while waiting:
        each = waiting.pop()
        if id(each) in seen:
            continue
        seen.add(id(each))
        yield each
        # `raise ToolError(…) from None` is how an author vouches that nothing happened.
        is_vouched = isinstance(each, ToolError) and each.__suppress_context__
        behind = [each.__cause__, None if is_vouched else each.__context__, *each.args]
        behind += each.exceptions if isinstance(each, BaseExceptionGroup) else ()
        waiting += [other for other in behind if isinstance(other, BaseException)]


def _is_doubtful(error: BaseException) -> bool:
    if isinstance(error, ToolError):
        return False
    if isinstance(error, OutcomeUnknown) or (isinstance(error, OSError) and error.errno in _NETWORK_ERRNOS):
        return True
    if status := _http_status(error):
        return status_leaves_doubt(status)
    names = (" ".join(name_words(kind.__name__)) for kind in type(error).__mro__)
    return any(map(_DOUBTFUL_CLASS.search, names)) or message_leaves_doubt(text_of(error))


def _http_status(error: BaseException) -> int | None:
    """The status that says a request failed, where the usual clients keep it."""
    with contextlib.suppress(Exception):  # These may be properties that raise.
        for holder in (error, getattr(error, "response", None)):
            for name in ("status_code", "status", "http_status"):
                if isinstance(status := getattr(holder, name, None), int) and 400 <= status < 600:
                    return status
    return None
