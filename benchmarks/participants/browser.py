"""What a browser does over HTTP, and no more: it shares the cores with the server that it measures."""

import asyncio
import json
import re
import time
from collections import Counter, defaultdict
from typing import NamedTuple
from urllib.parse import urljoin, urlsplit

PATIENCE_SECONDS = 60

_REFERENCES = re.compile(r'<(?:link [^>]*href|(?:script|img) [^>]*src)="(/[^"]+)"')
_IMPORTS = re.compile(r'^import .*?"(\./[\w.]+)";', re.MULTILINE)


class Refused(Exception):
    pass


class Reply(NamedTuple):
    status: int
    headers: dict[str, str]
    body: bytes


class Tally:
    def __init__(self) -> None:
        self.seconds: dict[str, list[float]] = defaultdict(list)
        self.errors = Counter[str]()
        self.streams = self.most_streams = 0


class Connection:
    def __init__(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        self.reader, self.writer = reader, writer

    async def head(self) -> tuple[int, dict[str, str]]:
        first, *lines = (await self.reader.readuntil(b"\r\n\r\n")).decode().splitlines()[:-1]
        fields = (line.partition(": ") for line in lines)
        return int(first.split()[1]), {name.lower(): value for name, _, value in fields}

    async def chunk(self) -> bytes:
        size = int(await self.reader.readuntil(b"\r\n"), 16)
        return (await self.reader.readexactly(size + 2))[:-2]

    async def reply(self) -> Reply:
        status, headers = await self.head()
        body = await self.reader.readexactly(int(headers.get("content-length", 0)))
        while "transfer-encoding" in headers and (chunk := await self.chunk()):
            body += chunk
        return Reply(status, headers, body)


class Browser:
    """One tab, with its cookies, its cache, six connections at most, and the stream that its page names."""

    def __init__(self, url: str, tally: Tally, *, fetches_files: bool = True) -> None:
        self._url, self._tally, self._fetches_files = urlsplit(url), tally, fetches_files
        self._cookies: dict[str, str] = {}
        self._cache: dict[str, Reply] = {}
        self._on_page: set[str] = set()
        self._idle: list[Connection] = []
        self._six = asyncio.Semaphore(6)
        self._stream: asyncio.Task | None = None
        self.path = self.html = ""
        self.is_outdated = False
        """Whether the stream has told the page to load again."""
        self.updated = asyncio.Event()

    async def open(self, path: str, form: str | None = None) -> None:
        """Load a page, or send a plain form and load the page that follows."""
        self.unfollow()
        posting = {"Content-Type": "application/x-www-form-urlencoded"} if form is not None else {}
        reply = await self._request("page", "POST" if posting else "GET", path, posting, form or "")
        while "location" in reply.headers:
            onward = urlsplit(reply.headers["location"])
            path = f"{onward.path}?{onward.query}".rstrip("?")
            reply = await self._request("page", "GET", path)
        self.path, self.html, self.is_outdated, self._on_page = path, reply.body.decode(), False, set()
        await self._fetch(_REFERENCES.findall(self.html))
        if live := re.search(r'data-live="([^"]+)"', self.html):
            self._stream = asyncio.create_task(self._follow(live[1].replace("&amp;", "&")))

    async def command(self, method: str, path: str, body: dict) -> None:
        await self._request("command", method, path, {"Content-Type": "application/json"}, json.dumps(body))

    def unfollow(self) -> None:
        if self._stream:
            self._stream.cancel()

    def close(self) -> None:
        self.unfollow()
        while self._idle:
            self._idle.pop().writer.close()

    async def _fetch(self, paths: list[str]) -> None:
        new = set(paths) - self._on_page if self._fetches_files else set()
        self._on_page |= new
        await asyncio.gather(*(self._fetch_file(path) for path in new if not self._is_fresh(path)))

    def _is_fresh(self, path: str) -> bool:
        return path in self._cache and "max-age" in self._cache[path].headers.get("cache-control", "")

    async def _fetch_file(self, path: str) -> None:
        tag = path in self._cache and self._cache[path].headers.get("etag")
        reply = await self._request("file", "GET", path, {"If-None-Match": tag} if tag else {})
        if reply.status != 304:
            self._cache[path] = reply if path.endswith(".js") else reply._replace(body=b"")
        await self._fetch([urljoin(path, each) for each in _IMPORTS.findall(self._cache[path].body.decode())])

    async def _request(
        self, kind: str, method: str, path: str, headers: dict | None = None, body: str = ""
    ) -> Reply:
        async with self._six, asyncio.timeout(PATIENCE_SECONDS):
            began = time.perf_counter()
            connection = await self._send(method, path, headers or {}, body.encode())
            reply = await connection.reply()
            self._tally.seconds[kind].append(time.perf_counter() - began)
        self._idle.append(connection)
        if cookie := reply.headers.get("set-cookie"):
            self._cookies[cookie.partition("=")[0]] = cookie.partition(";")[0]
        if reply.status >= 400:
            raise Refused(f"{reply.status} for a {kind}: {reply.body[:160].decode()}")
        return reply

    async def _send(self, method: str, path: str, headers: dict, body: bytes) -> Connection:
        while self._idle and self._idle[-1].reader.at_eof():
            self._idle.pop().writer.close()
        if not self._idle:
            self._idle.append(Connection(*await asyncio.open_connection(self._url.hostname, self._url.port)))
        headers = {"Host": self._url.netloc, **headers}
        if self._cookies:
            headers["Cookie"] = "; ".join(self._cookies.values())
        if method != "GET":
            headers |= {"Origin": f"http://{self._url.netloc}", "Content-Length": len(body)}
        lines = "".join(f"{name}: {value}\r\n" for name, value in headers.items())
        connection = self._idle.pop()
        connection.writer.write(f"{method} {path} HTTP/1.1\r\n{lines}\r\n".encode() + body)
        return connection

    async def _follow(self, path: str) -> None:
        tally, began = self._tally, time.perf_counter()
        connection = await self._send("GET", path, {"Accept": "text/event-stream"}, b"")
        tally.streams += 1
        tally.most_streams = max(tally.most_streams, tally.streams)
        try:
            if (status := (await connection.head())[0]) != 200:
                raise Refused(f"{status} for a stream")
            await connection.chunk()  # It only says how soon to reconnect.
            chunk = await connection.chunk()
            tally.seconds["stream"].append(time.perf_counter() - began)
            while chunk and not self.is_outdated:
                await self._show(chunk.decode())
                chunk = b"" if self.is_outdated else await connection.chunk()
            if not self.is_outdated:
                raise Refused("A stream ended early")
        except (Refused, OSError, EOFError, TimeoutError) as error:
            tally.errors[repr(error)] += 1
        finally:
            tally.streams -= 1
            connection.writer.close()

    async def _show(self, events: str) -> None:
        for name, data in re.findall(r"event: (page|closed)\ndata: (.*)", events):
            self.html, self.is_outdated = json.loads(data) or self.html, name == "closed"
            self.updated.set()
            await self._fetch(_REFERENCES.findall(self.html))
