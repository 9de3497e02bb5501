"""Loopback servers that speak the wire formats of providers and of the hub."""

import hashlib
import json
import socket
import threading
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any


@dataclass
class Request:
    method: str
    path: str
    headers: dict[str, str]
    body: Any


@dataclass
class Answer:
    body: Any
    status: int = 200
    headers: dict[str, str] = field(default_factory=dict)
    cut_at: int | None = None
    """Send only so many bytes, wait for `hold` if there is one, and hang up."""
    hold: threading.Event | None = None


@contextmanager
def serving(respond):
    class Handler(BaseHTTPRequestHandler):
        def handle_any(self):
            raw = self.rfile.read(int(self.headers.get("content-length", 0)))
            headers = {name.lower(): value for name, value in self.headers.items()}
            answer = respond(Request(self.command, self.path, headers, json.loads(raw) if raw else None))
            body = answer.body if isinstance(answer.body, bytes) else json.dumps(answer.body).encode()
            with suppress(ConnectionError):
                self.send_response(answer.status)
                usual = {"content-type": "application/json", "content-length": len(body)}
                for name, value in (usual | answer.headers).items():
                    self.send_header(name, value)
                self.end_headers()
                if self.command != "HEAD":
                    self.wfile.write(body[: answer.cut_at])
            if answer.hold:
                answer.hold.wait(30)

        do_GET = do_HEAD = do_POST = handle_any

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


@contextmanager
def dead_address():
    """A port that is ours and takes no connections."""
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        yield f"http://127.0.0.1:{held.getsockname()[1]}"


def failure(status, message, **headers):
    return Answer({"error": {"message": message, "type": "error", "code": status}}, status, headers)


def events(chunks, named=False):
    lines = [
        (f"event: {each['type']}\n" if named else "") + f"data: {json.dumps(each)}\n\n" for each in chunks
    ]
    return Answer("".join(lines).encode(), headers={"content-type": "text/event-stream"})


def openai_answer(text, stream=False, logprobs=False, finish="stop"):
    head = {"id": "c1", "created": 1, "model": "m"}
    usage = {"prompt_tokens": 7, "completion_tokens": 3, "total_tokens": 10}

    def choice(piece, key, finish):
        top = [
            {"token": piece, "logprob": -0.5, "bytes": None},
            {"token": "no", "logprob": -2, "bytes": None},
        ]
        scores = {"content": [top[0] | {"top_logprobs": top}]} if logprobs and piece else None
        said = {"role": "assistant", "content": piece}
        return {"index": 0, key: said, "logprobs": scores, "finish_reason": finish}

    if not stream:
        return Answer(
            head | {"object": "chat.completion", "choices": [choice(text, "message", finish)], "usage": usage}
        )
    head["object"] = "chat.completion.chunk"
    choices = [*(choice(piece, "delta", None) for piece in _pieces(text)), choice("", "delta", finish)]
    answer = events(
        [*(head | {"choices": [each]} for each in choices), head | {"choices": [], "usage": usage}]
    )
    answer.body += b"data: [DONE]\n\n"
    return answer


def responses_answer(text, stream):
    part = {"type": "output_text", "text": text, "annotations": []}
    item = {"type": "message", "id": "m1", "role": "assistant", "status": "completed", "content": [part]}
    usage = {"input_tokens": 7, "output_tokens": 3, "total_tokens": 10}
    usage |= {"input_tokens_details": {"cached_tokens": 0}, "output_tokens_details": {"reasoning_tokens": 0}}
    head = {"id": "r1", "object": "response", "created_at": 1, "model": "m", "error": None, "tools": []}
    whole = head | {"status": "completed", "output": [item], "usage": usage}
    if not stream:
        return Answer(whole)
    place = {"item_id": "m1", "output_index": 0, "content_index": 0, "logprobs": []}
    chunks = [
        {"type": "response.created", "response": head | {"status": "in_progress", "output": []}},
        *({"type": "response.output_text.delta", "delta": piece, **place} for piece in _pieces(text)),
        {"type": "response.completed", "response": whole},
    ]
    return events([each | {"sequence_number": at} for at, each in enumerate(chunks)], named=True)


def anthropic_answer(text, stream, finish="end_turn"):
    message = {"id": "m1", "type": "message", "role": "assistant", "model": "m", "stop_sequence": None}
    message["usage"] = {"input_tokens": 7, "output_tokens": 3}
    if not stream:
        return Answer(message | {"content": [{"type": "text", "text": text}], "stop_reason": finish})
    deltas = [{"type": "text_delta", "text": piece} for piece in _pieces(text)]
    chunks = [
        {"type": "message_start", "message": message | {"content": [], "stop_reason": None}},
        {"type": "content_block_start", "index": 0, "content_block": {"type": "text", "text": ""}},
        *({"type": "content_block_delta", "index": 0, "delta": delta} for delta in deltas),
        {"type": "content_block_stop", "index": 0},
        {"type": "message_delta", "delta": {"stop_reason": finish}, "usage": {"output_tokens": 3}},
        {"type": "message_stop"},
    ]
    return events(chunks, named=True)


def google_answer(text, stream, logprobs=False, finish="STOP"):
    def chunk(piece, **more):
        candidate = {"content": {"role": "model", "parts": [{"text": piece}]}, **more}
        usage = {"promptTokenCount": 7, "candidatesTokenCount": 3, "totalTokenCount": 10}
        return {"candidates": [candidate], "usageMetadata": usage, "modelVersion": "m", "responseId": "r1"}

    if stream:
        return events([*map(chunk, _pieces(text)), chunk("", finishReason=finish)])
    top = [{"token": text, "logProbability": -0.5}, {"token": "no", "logProbability": -2}]
    scores = {"logprobsResult": {"chosenCandidates": top[:1], "topCandidates": [{"candidates": top}]}}
    return Answer(chunk(text, finishReason=finish, **(scores if logprobs else {})))


def _pieces(text):
    return [text[start : start + 3] for start in range(0, len(text), 3)]


class Provider:
    """A reply is an Answer, a text to send in the path's format, or a function of the request that gives one.

    The last reply repeats.
    """

    def __init__(self):
        self.replies = ["Hello there."]
        self.models = [{"id": "big-model"}]
        self.pages = {}
        """What other paths than the list of models show."""
        self.finish = {}
        """As `{"finish": reason}`, for a text that ends otherwise than well."""
        self.posts: list[Request] = []
        self.gets: list[Request] = []

    def __call__(self, request):
        if request.method == "GET":
            self.gets.append(request)
            if request.path in self.pages:
                return Answer(self.pages[request.path])
            listed = request.path.endswith("/v1/models") and self.models is not None
            return Answer({"data": self.models}) if listed else failure(404, "no such path")
        self.posts.append(request)
        reply = self.replies.pop(0) if len(self.replies) > 1 else self.replies[0]
        reply = reply(request) if callable(reply) else reply
        if isinstance(reply, Answer):
            return reply
        body = request.body
        if request.path.startswith("/v1/messages"):
            return anthropic_answer(reply, body.get("stream"), **self.finish)
        if request.path.startswith("/v1beta/models/"):
            logprobs = body["generationConfig"].get("responseLogprobs")
            return google_answer(reply, ":stream" in request.path, logprobs, **self.finish)
        if request.path.endswith("/v1/chat/completions"):
            return openai_answer(reply, body.get("stream"), body.get("logprobs"), **self.finish)
        if request.path.endswith("/v1/responses"):
            return responses_answer(reply, body.get("stream"))
        return failure(404, "no such path")


class Hub:
    def __init__(self):
        self.repos: dict[str, dict[str, bytes]] = {}
        self.downloads: list[str] = []
        self.starts: list[int] = []
        """The byte from which each download was asked for."""
        self.takes_ranges = True
        self.damages = False
        self.stall: tuple[str, threading.Event] | None = None
        """A file whose download stops halfway until the event is set."""

    def __call__(self, request):
        path = request.path.partition("?")[0].removeprefix("/api/models").lstrip("/")
        repo, _, name = path.partition("/resolve/main/")
        if repo not in self.repos:
            return Answer({}, 404, {"x-error-code": "RepoNotFound"})
        if not name:
            return Answer({"id": repo, "siblings": [{"rfilename": each} for each in self.repos[repo]]})
        headers = {"x-repo-commit": "a" * 40}
        if (content := self.repos[repo].get(name)) is None:
            return Answer({}, 404, headers | {"x-error-code": "EntryNotFound"})
        answer = Answer(content, headers=headers | {"etag": f'"{hashlib.sha256(content).hexdigest()}"'})
        if request.method == "GET":
            self.downloads.append(name)
            start = int(request.headers.get("range", "bytes=0-").removeprefix("bytes=").partition("-")[0])
            self.starts.append(start)
            if start and self.takes_ranges:
                answer.body, answer.status = content[start:], 206
                answer.headers["content-range"] = f"bytes {start}-{len(content) - 1}/{len(content)}"
            if self.damages:
                answer.body = answer.body[:-4] + b"oops"
            if self.stall and self.stall[0] == name:
                answer.cut_at, answer.hold = len(content) // 2, self.stall[1]
        return answer
