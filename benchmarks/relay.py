"""An OpenAI-compatible server on loopback whose replies someone else writes, such as another model.

python -m benchmarks.relay FOLDER [--port N]

Prompt N appears as FOLDER/N.prompt.txt, and the request waits until FOLDER/N.reply.txt exists.
"""

import argparse
import itertools
import json
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

CONTEXT_TOKENS = 200_000
PATIENCE_SECONDS = 900


def server_for(folder: Path, port: int) -> ThreadingHTTPServer:
    numbers = itertools.count(1 + len(list(folder.glob("*.prompt.txt"))))

    class Relay(BaseHTTPRequestHandler):
        def do_GET(self) -> None:
            if not self.path.endswith("/v1/models"):
                return self.send_error(404)
            return self._send(json.dumps({"data": [{"id": "relay", "max_model_len": CONTEXT_TOKENS}]}))

        def do_POST(self) -> None:
            request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            if "messages" not in request:
                return self.send_error(404)
            prompt = "\n\n".join(f"=== {each['role']} ===\n{each['content']}" for each in request["messages"])
            number, deadline = next(numbers), time.monotonic() + PATIENCE_SECONDS
            (folder / f"{number}.prompt.txt").write_text(prompt, encoding="utf-8")
            while not (file := folder / f"{number}.reply.txt").exists() or not file.stat().st_size:
                if time.monotonic() > deadline:
                    return self.send_error(504)
                time.sleep(0.2)
            text = file.read_text(encoding="utf-8").strip()
            usage = {"prompt_tokens": len(prompt) // 4, "completion_tokens": len(text) // 4}
            said = {"role": "assistant", "content": text}
            choice = {
                "index": 0,
                "finish_reason": "stop",
                "delta" if request.get("stream") else "message": said,
            }
            body = {"id": str(number), "created": 1, "model": "relay", "choices": [choice]}
            body["usage"] = usage | {"total_tokens": sum(usage.values())}
            if request.get("stream"):
                chunk = json.dumps(body | {"object": "chat.completion.chunk"})
                return self._send(f"data: {chunk}\n\ndata: [DONE]\n\n", "text/event-stream")
            return self._send(json.dumps(body | {"object": "chat.completion"}))

        def _send(self, text: str, kind: str = "application/json") -> None:
            self.send_response(200)
            self.send_header("Content-Type", kind)
            self.end_headers()
            self.wfile.write(text.encode())

        def log_message(self, *parts: object) -> None:
            pass

    return ThreadingHTTPServer(("127.0.0.1", port), Relay)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--port", type=int, default=8791)
    options = parser.parse_args()
    options.folder.mkdir(parents=True, exist_ok=True)
    server_for(options.folder, options.port).serve_forever()
