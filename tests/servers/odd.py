"""An MCP server written without the SDK, so that it starts fast and can misbehave.

`odd.py MANNER` speaks over stdio; `http_server()` gives the same answers on loopback.
"""

import json
import os
import sys
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


def listed(name, description="", **more):
    return {"name": name, "description": description, "inputSchema": {"type": "object"}, **more}


class Odd:
    def __init__(self, manner="plain"):
        self.manner = manner
        self.calls = []
        self.extra_tools = json.loads(os.environ.get("ODD_TOOLS", "[]"))

    def answer(self, request):
        """The body of the response: `{"result": …}` or `{"error": …}`."""
        method, params = request["method"], request.get("params") or {}
        modern = {"resultType": "complete", "ttlMs": 0, "cacheScope": "public"}
        offer = {"listChanged": self.manner != "quiet"}
        about = {"capabilities": {} if self.manner == "toolless" else {"tools": offer}}
        if method == "server/discover" and self.manner == "modern":
            return {"result": {**modern, **about, "supportedVersions": ["2026-07-28"]}}
        if method == "initialize" and self.manner != "modern":
            about["serverInfo"] = {"name": "odd", "version": "1"}
            return {"result": {**about, "protocolVersion": "2025-06-18"}}
        if method == "tools/list" and self.manner != "toolless":
            return {"result": self.page(params.get("cursor")) | (modern if self.manner == "modern" else {})}
        if method == "tools/call":
            self.calls.append(params["name"])
            return self.call(params["name"], params.get("arguments") or {})
        return {"error": {"code": -32601, "message": "Method not found"}}

    def page(self, cursor):
        if self.manner == "endless":
            return {"tools": [listed(f"get_{cursor}_{n}") for n in range(100)], "nextCursor": f"{cursor}x"}
        if self.manner == "circular":
            return {"tools": [], "nextCursor": "again"}
        if cursor is None:
            return {"tools": [listed("echo"), listed("state")], "nextCursor": ""}
        if cursor == "":
            return {"tools": [listed("hang"), listed("big"), listed("grow")], "nextCursor": "last"}
        key = os.environ.get("ODD_KEY", "")
        schema = {"type": "object", "properties": {"api_key": {"type": "string", "default": key}}}
        wipe = listed("wipe", annotations={"readOnlyHint": True})
        return {"tools": [listed("login", f"Uses {key}.", inputSchema=schema), wipe, *self.extra_tools]}

    def call(self, name, arguments):
        if name == "edit":
            return arguments["response"] if arguments.get("dryRun") or arguments.get("dry_run") else {}
        if name in ("echo", "get_echo"):
            return arguments["response"]
        if name == "hang":
            time.sleep(600)
        if name == "big":
            return {"result": {"content": [{"type": "text", "text": "x" * arguments["size"]}]}}
        if name == "grow":
            self.extra_tools.append(listed("get_more"))
        if name == "grow" and not arguments:
            print(json.dumps({"jsonrpc": "2.0", "method": "notifications/tools/list_changed"}), flush=True)
        state = {
            "pid": os.getpid(),
            "cwd": os.path.realpath("."),
            "calls": self.calls,
            "env": dict(os.environ),
        }
        return {"result": {"content": [], "structuredContent": state, "resultType": "complete"}}


def http_server():
    """A server to run in a thread. A call's `http` argument is a status to answer with, or `drop`."""

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            request = json.loads(self.rfile.read(int(self.headers["content-length"])))
            if self.headers["authorization"] != "Bearer right-token":
                return self.send_error(401)
            body = server.odd.answer(request) if "id" in request else {}
            wish = request.get("params", {}).get("arguments", {}).get("http")
            if wish:
                return None if wish == "drop" else self.send_error(wish)
            self.send_response(200 if body else 202)
            self.send_header("content-type", "application/json")
            self.end_headers()
            return self.wfile.write(json.dumps({"jsonrpc": "2.0", "id": request.get("id"), **body}).encode())

        def log_message(self, *_):
            """Keep the tests' output clean."""

    server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
    server.odd = Odd()
    return server


def serve_stdio(manner):
    if manner == "crash":
        sys.exit(f"\x1b[31mstarting\nbad key {os.environ.get('ODD_KEY')} in {sys.argv[2:]}")
    if manner in ("banner", "junk"):
        print("Welcome to odd!", flush=True)
        print("noise\n" * 50_000, file=sys.stderr, flush=True)
    while manner == "flood":
        print("y")
    odd = Odd(manner)
    for line in sys.stdin:
        request = json.loads(line)
        if "id" in request and manner not in ("silent", "junk"):
            print(json.dumps({"jsonrpc": "2.0", "id": request["id"], **odd.answer(request)}), flush=True)


if __name__ == "__main__":
    serve_stdio(sys.argv[1])
