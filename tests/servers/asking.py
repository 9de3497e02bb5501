"""A stdio MCP server, written without the SDK, whose tools ask a question before they act.

`asking.py 2025|2026 JOURNAL` notes `call` for each fresh call, and the answer for each effect.
A call's `ask` argument is its question, and `patience` says that the server acts without waiting for long.
"""

import json
import sys
import threading

IS_MODERN, JOURNAL = sys.argv[1] == "2026", sys.argv[2]
MODERN = {"resultType": "complete", "ttlMs": 0, "cacheScope": "public"} if IS_MODERN else {}
TAKES = {"type": "object", "properties": {"dryRun": {"type": "boolean"}}, "additionalProperties": True}
TOOLS = [{"name": name, "inputSchema": TAKES} for name in ("cancel_order", "get_order")]
open_calls = {}


def send(**message):
    sys.stdout.write(json.dumps({"jsonrpc": "2.0", **message}) + "\n")
    sys.stdout.flush()


def note(entry):
    with open(JOURNAL, "a") as journal:  # noqa: PTH123
        print(json.dumps(entry), file=journal)


def finish(call, answer):
    is_done = answer.get("action") in ("accept", "unanswered")
    if is_done:
        note(answer.get("content", answer["action"]))
    content = [{"type": "text", "text": "cancelled" if is_done else "left alone"}]
    send(id=call, result={"resultType": "complete", "content": content, "isError": not is_done})


def give_up(question):
    send(method="notifications/cancelled", params={"requestId": question})
    finish(open_calls.pop(question), {"action": "unanswered"})


def on_call(call, params):
    arguments, state = params["arguments"], params.get("requestState")
    if state is None:
        note("call")
    if not IS_MODERN:
        open_calls[question := f"q{call}"] = call
        send(id=question, method="elicitation/create", params=arguments["ask"])
        if "patience" in arguments:
            threading.Timer(arguments["patience"], give_up, [question]).start()
    elif state is None:
        send(id=call, result={"resultType": "input_required", "requestState": "warming-up"})
    elif state == "warming-up":
        asked = {"why": {"method": "elicitation/create", "params": arguments["ask"]}}
        send(
            id=call,
            result={"resultType": "input_required", "requestState": "opaque-7", "inputRequests": asked},
        )
    elif "patience" in arguments:
        send(id=call, error={"code": -32602, "message": "Invalid or expired requestState"})
    else:
        finish(call, params["inputResponses"]["why"])


for message in map(json.loads, sys.stdin):
    method, about = message.get("method"), {"capabilities": {"tools": {}}}
    if method is None:
        finish(open_calls.pop(message["id"]), message.get("result", {}))
    elif method == "initialize" and not IS_MODERN:
        about["serverInfo"] = {"name": "asking", "version": "1"}
        send(id=message["id"], result={**about, "protocolVersion": "2025-11-25"})
    elif method == "server/discover":
        send(id=message["id"], result={**MODERN, **about, "supportedVersions": ["2026-07-28"]})
    elif method == "tools/list":
        send(id=message["id"], result={**MODERN, "tools": TOOLS})
    elif method == "tools/call":
        on_call(message["id"], message["params"])
    elif "id" in message:
        send(id=message["id"], error={"code": -32601, "message": "Method not found"})
