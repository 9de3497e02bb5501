"""A rule's `matches`: a glob or a regular expression, against the places that a value may name.

Tools differ in how they read a path or URL. To allow a value, every reading of it must fit; to stop one, any
is enough.
"""

import contextlib
import fnmatch
import os
import posixpath
import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import islice, takewhile
from pathlib import Path, PurePosixPath
from typing import TYPE_CHECKING
from urllib.parse import SplitResult, unquote, urlsplit, urlunsplit

from pydantic_core import Url

if TYPE_CHECKING:
    import regex


_REGEX_SYNTAX = re.compile(r"[\^$\\|(]|\.[*+]|\][+{]")
_WINDOWS_PATH = re.compile(r"[A-Za-z]:\\(?!\\)")
_ABSOLUTE = re.compile(r"/|[A-Za-z]:/")
_WILDCARD = re.compile(r"[*?\[]")
_REGEX_START = re.compile(r"\^?((?:[\w /:~-]|\\[./-])*)")
_MOST_WORDS = 200
_LONGEST_PLACE = 10_000
_ANY_NAME = "qzq"
_ANY_PLACES = ("{0}", "{0}/{0}/", "/{0}/{0}/", "../{0}", "http://{0}/", "https://{0}/")

_DEFAULT_PORTS = {"http": 80, "https": 443, "ws": 80, "wss": 443, "ftp": 21}
_MOST_DECODINGS = 3

MATCH_SECONDS = 0.25
MAX_UNROLLED = 100_000

_REGEX_PART = re.compile(r"\\.|\[\^?\]?(?:\\.|[^\]\\])*+\]|\{[0-9]+|.", re.DOTALL)


@dataclass(frozen=True)
class Matches:
    written: str

    @cached_property
    def is_regex(self) -> bool:
        return bool(_REGEX_SYNTAX.search(self.written)) and not _WINDOWS_PATH.match(self.written)

    @cached_property
    def fixed_start(self) -> str:
        """What comes before its first wildcard, as a path."""
        if self.is_regex:
            start = _REGEX_START.findall(self.written)[0].replace("\\", "")
        else:
            start = _WILDCARD.split(self.written)[0].replace("\\", "/")
        return _from_home(unquote(start.removeprefix("file://")) if start.startswith("file:///") else start)

    @property
    def is_absolute(self) -> bool:
        return bool(_ABSOLUTE.match(self.fixed_start))

    @property
    def _is_path(self) -> bool:
        return "/" in self.written or "\\\\" in self.written or self.is_absolute

    def allows(self, text: str) -> bool:
        """Raises TimeoutError or UnusablePattern where it can't tell, as `stops` does."""
        found = readings(text, keep_credentials="@" in self.written)
        if _parsed_urls(text):
            if not all(map(self._allows_site, found)):
                return False
        elif any(map(self._leads_out, found)):
            return False
        elif not self.written.endswith(("/", "/$")):
            found |= {each.rstrip("/") for each in found}  # `drafts/` is not in `drafts/*`.
        # Without this, *@ours.example would let "x@theirs.example, a@ours.example" run.
        addresses = re.split(r"[,;\s]+", text.strip()) if text.count("@") > 1 else []
        if any(each.count("@") > self.written.count("@") > 0 for each in addresses):
            return False
        return all(self._fits(each, whole=True) for each in (*found, *addresses))

    def stops(self, text: str, *, from_inside: bool = False) -> bool:
        """With `from_inside`, a relative path starts within the folder that the pattern names."""
        if any(map(self._fits, (text, *readings(text)))):
            return True
        if not self._names_a_place:
            return False
        words = islice((word for word in text.split() if "/" in word), _MOST_WORDS)
        places = {text.strip(), *(word.strip("\"'<>(),;") for word in words)}
        for place in (each for each in places if len(each) <= _LONGEST_PLACE):
            paths = _as_paths(place)
            if from_inside and any(path and not _ABSOLUTE.match(path) for path in paths):
                return True
            if any(map(self._fits, set(self._respelt(place, paths)))):
                return True
        if self._is_path and any(len(each) > _LONGEST_PLACE and " " not in each for each in places):
            raise TimeoutError  # All its spellings would take seconds.
        return False

    def holds(self, folder: str) -> bool:
        """Whether it names, by an absolute path, all that is in the folder."""
        return self.is_absolute and self._names_a_place and self._covers(folder)

    @cached_property
    def _forms(self) -> set[str]:
        if self.is_regex:
            return {self.written, unicodedata.normalize("NFC", self.written)}
        spellings = {self.written, _from_home(self.written)}
        forms = {form for each in spellings for form in readings(each, keep_credentials=True)}
        # In normal form `*/../*` would be `*`, and so would `%2A`.
        wildcards = _WILDCARD.findall(self.written)
        return {self.written} | {form for form in forms if _WILDCARD.findall(form) == wildcards}

    @cached_property
    def _stopping_forms(self) -> set[str]:
        forms = self._forms | (_as_paths(self.written) if self.written.startswith("file:") else set())
        return {form for form in forms if form == self.written or any(map(str.isalnum, form))}

    @cached_property
    def _names_a_place(self) -> bool:
        """Not so for `^/` or `^(?!drafts/)`, which some other spelling of every path would fit."""
        if self.is_regex and re.search(r"\(\?<?!", self.written):
            return False
        return not any(self._fits(place.format(_ANY_NAME)) for place in _ANY_PLACES)

    def _fits(self, text: str, *, whole: bool = False) -> bool:
        if self.is_regex:
            spellings = {text, text.replace("/", "\\")} if "\\\\" in self.written else {text}
            return any(_is_found(form, each, whole=whole) for form in self._forms for each in spellings)
        globs = self._forms if whole else (f"*{form}*" for form in self._stopping_forms)
        return any(_glob(glob).match(text) for glob in globs)

    def _covers(self, folder: str) -> bool:
        return self._fits(posixpath.join(folder, _ANY_NAME))

    def _allows_site(self, url: str) -> bool:
        """A glob's `*` in a host must not reach into the path."""
        if self.is_regex or "://" not in self.written:
            return True
        return any(_glob(_site(form)).match(_site(url)) for form in self._forms)

    def _leads_out(self, path: str) -> bool:
        """Whether a leading wildcard would stand for a way out of the folder, as in `*.txt` or `./*`."""
        ups = len(list(takewhile("..".__eq__, path.split("/"))))
        is_rooted = bool(_ABSOLUTE.match(path)) or path.startswith("~")
        return ups > self.written.replace("\\", "").count("..") or (is_rooted and self.written[:2] == "./")

    def _respelt(self, place: str, paths: set[str]) -> Iterator[str]:
        """The place as the pattern may have it: absolute or relative, from `~`, or as an address."""
        here, home = _current_folder(), _from_home("~")
        spellings = paths | _as_urls(place)
        for path in paths:
            if _ABSOLUTE.match(path):
                spellings.add(posixpath.relpath(path, here))
            elif path and self._is_path:
                spellings.update(self._rooted(path, here))
        spellings |= {f"~{each.removeprefix(home)}" for each in spellings if each.startswith(f"{home}/")}
        if self._is_path and "://" not in place:
            spellings.update(*(_as_urls(f"{scheme}://{place.lstrip('/')}") for scheme in ("http", "https")))
        yield from spellings
        # To stop what is in a folder is to stop the folder.
        yield from (f"{each}/" for each in spellings if self._is_path)

    def _rooted(self, path: str, here: str) -> Iterator[str]:
        if self.is_absolute or not self._covers(here):
            yield posixpath.normpath(posixpath.join(here, path))
        # The tool may start from any folder on the way to the pattern's.
        above = PurePosixPath(self.fixed_start + _ANY_NAME).parents if self.is_absolute else ["/"]
        for folder in map(str, above):
            if not self._covers(folder):
                yield posixpath.join(folder, posixpath.normpath(f"/{path}").lstrip("/"))


@lru_cache(maxsize=2048)
def _glob(pattern: str) -> re.Pattern[str]:
    return re.compile(fnmatch.translate(pattern), re.IGNORECASE)


def _site(url: str) -> str:
    return "/".join(url.split("/")[:3])


def _current_folder() -> str:
    try:
        return Path.cwd().as_posix()
    except OSError:  # It has been removed.
        return "/"


def _from_home(path: str) -> str:
    path = re.sub(r"^\$(?:HOME\b|\{HOME\})", "~", path)
    rest = "".join(path.partition("/")[1:])
    with contextlib.suppress(ValueError):  # A user's name can't hold a null.
        # Unlike Path's, this leaves the rest as it is, and doesn't raise for an unknown `~user`.
        if (whole := os.path.expanduser(path)) != path:  # noqa: PTH111
            return whole.removesuffix(rest).replace("\\", "/") + rest  # Windows' own has backslashes.
    return path


def _as_paths(place: str) -> set[str]:
    urls = _parsed_urls(place)
    spellings = {url.path for url in urls if url.scheme == "file"} if urls else readings(place)
    paths = {
        form for each in spellings for path in _path_forms(each) for form in _path_forms(_from_home(path))
    }
    # `file:///C:/a` and `//a` have a slash too many.
    return {unicodedata.normalize("NFC", re.sub(r"^/+(?=/|[A-Za-z]:/)", "", path)) for path in paths}


def _as_urls(place: str) -> set[str]:
    """Also without its query, with its root's slash, and with its host's letters decoded."""
    urls = _parsed_urls(place)
    forms = readings(place) if urls else set[str]()
    for url in urls:
        bare = url._replace(path=url.path or "/", query="", fragment="")
        forms |= readings(bare.geturl())
        with contextlib.suppress(UnicodeError):
            forms |= readings(bare._replace(netloc=url.netloc.encode().decode("idna")).geturl())
    return forms


def readings(text: str, *, keep_credentials: bool = False) -> set[str]:
    """The text's normal forms as a URL, or else as a path. Other text keeps all but its Unicode form."""
    found = set[str]()
    for spelling in {unicodedata.normalize("NFC", text), unicodedata.normalize("NFKC", text)}:
        urls = _parsed_urls(spelling)
        if urls:
            found.update(form for url in urls for form in _url_forms(url, keep_credentials))
            if len(spelling.split()) > 1:
                found.add(spelling)  # It may be more than a URL.
        elif "://" in spelling and ".." not in spelling:
            found.add(spelling)  # A sentence that holds a URL is no path.
        else:
            found |= _path_forms(spelling)
    return {unicodedata.normalize("NFC", each) for each in found}


def _parsed_urls(text: str) -> list[SplitResult]:
    """As Python reads it and as a browser does: they disagree even on the host of `http://a\\@b`."""
    parsed = []
    with contextlib.suppress(ValueError):
        parsed.append(urlsplit(text.strip()))
    with contextlib.suppress(ValueError):
        url = urlsplit(str(Url(text)))
        has_gained_slash = url.path == "/" and not text.rstrip().endswith("/")
        parsed.append(url._replace(path="") if has_gained_slash else url)
    # A scheme of one letter is a drive.
    return [url for url in parsed if url.scheme == "file" or (len(url.scheme) > 1 and url.netloc)]


def _path_forms(path: str) -> set[str]:
    """With and without its escapes decoded, its backslashes turned and its `..` followed."""
    spellings = {path}
    for _ in range(_MOST_DECODINGS):
        spellings |= {unquote(each) for each in spellings}
    forms = set[str]()
    for each in spellings | {each.replace("\\", "/") for each in spellings}:
        if "/" in each:
            ending = "/" if each.endswith("/") else ""
            tidied = (str(PurePosixPath(each)), posixpath.normpath(each))
            forms.update(form.rstrip("/") + ending or "/" for form in tidied)
        else:
            forms.add(each)
    return forms


def _url_forms(url: SplitResult, keep_credentials: bool) -> set[str]:
    credentials, at, host = url.netloc.rpartition("@")
    host = re.sub(rf":(?:0*{_DEFAULT_PORTS.get(url.scheme, 0)})?$", "", host.lower())
    host = re.sub(r"\.(?=(?::\d+)?$)", "", host)
    hosts = {credentials + at + host} if keep_credentials else {credentials + at + host, host}
    path = url.path or ("/" if url.query or url.fragment else "")
    paths = {_unescaped(re.sub("^/+", "/", each)) for each in _path_forms(path)}
    return {urlunsplit(url._replace(netloc=host, path=path)) for host in hosts for path in paths}


def _unescaped(path: str) -> str:
    """An escaped slash stays, since it parts no folders."""
    return "/".join(unquote(segment).replace("/", "%2F") for segment in path.split("/"))


class UnusablePattern(Exception):
    pass


def _is_found(pattern: str, text: str, *, whole: bool) -> bool:
    """In any letter case. Raises TimeoutError, since one slow match would hold up every room."""
    compiled = compiled_pattern(pattern)
    match = compiled.fullmatch if whole else compiled.search
    return bool(match(text, concurrent=True, timeout=MATCH_SECONDS))


@lru_cache(maxsize=2048)
def compiled_pattern(pattern: str) -> "regex.Pattern[str]":
    import regex

    if _unrolled_length(pattern) > MAX_UNROLLED:
        raise UnusablePattern(f"written out, its repeats come to over {MAX_UNROLLED:,} characters")
    try:
        return regex.compile(pattern, regex.IGNORECASE)
    except RecursionError:
        raise UnusablePattern("its brackets are nested too deep") from None
    except (regex.error, ValueError, LookupError, OverflowError) as error:
        raise UnusablePattern(str(error)) from None


def _unrolled_length(pattern: str) -> int:
    """`regex` compiles `(a{999}){999}` by writing it out."""
    groups, last = [0], 1
    for part in _REGEX_PART.findall(pattern):
        if part == "(":
            groups.append(0)
            continue
        if part == ")" and len(groups) > 1:
            last = groups.pop()
        elif part[0] == "{" and part[1:]:
            last *= int(part[1:12])
        elif part != "+":
            last = 1
        groups[-1] += last
        if groups[-1] > MAX_UNROLLED:
            break
    return sum(groups)
