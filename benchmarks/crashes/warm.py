"""Real processes without the cost of imports: each is forked from a parent that has already made them.

Run as a script with a parent's address, this file stands in for a stdio server and hands over its pipes.
It runs in LangGraph's environment too, so it uses only the standard library.
"""

import gc
import json
import os
import select
import signal
import socket
import sys
import threading
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress

KILLED = -signal.SIGKILL
PATIENCE_SECONDS = 180


class Child:
    """A process forked from the parent at `address`. It ends if this handle's process does."""

    def __init__(self, address: str, args: Sequence[str], env: Mapping[str, str], streams: Sequence[int]):
        self._line = socket.socket(socket.AF_UNIX)
        self._line.connect(address)
        socket.send_fds(self._line, [b"."], streams)
        self._line.sendall(json.dumps([list(args), dict(env)]).encode() + b"\n")
        self.pid = int(self._line.recv(10, socket.MSG_WAITALL))

    def ends_within(self, seconds: float | None) -> bool:
        return bool(select.select([self._line], [], [], seconds)[0])

    def send_signal(self, number: int) -> None:
        if not self.ends_within(0):
            with suppress(ProcessLookupError):
                os.kill(self.pid, number)

    def wait(self) -> int:
        """Its exit code, or KILLED, once the process is gone."""
        with self._line:
            if not self.ends_within(PATIENCE_SECONDS):
                raise TimeoutError(f"Process {self.pid} did not end.")
            code = self._line.recv(1)
        with suppress(ProcessLookupError):
            while True:
                os.kill(self.pid, 0)
                time.sleep(0.001)
        return code[0] if code else KILLED


@contextmanager
def warm_parent(module: str, python: str = sys.executable) -> Iterator[str]:
    """Start a module that calls `serve`, and give its address."""
    import subprocess
    import tempfile
    from pathlib import Path

    # A socket's path may be only about 100 characters long.
    with tempfile.TemporaryDirectory() as folder:
        address, pipe = f"{folder}/parent", subprocess.PIPE
        command = [python, "-m", module, address]
        with subprocess.Popen(command, cwd=Path(__file__).parents[2], stdin=pipe, stdout=pipe) as parent:
            if not parent.stdout.readline():
                raise RuntimeError(f"{module} did not start.")
            yield address


def server_entry(address: str, env: Mapping[str, str]) -> dict:
    """How to start a stdio server that is forked from the parent at `address`."""
    return {"command": sys.executable, "args": ["-IS", __file__, address], "env": dict(env)}


def serve(main: Callable[[], object]) -> None:
    """Fork a child that runs `main` for each request, until stdin closes."""
    listener = socket.create_server(sys.argv[1], family=socket.AF_UNIX)
    signal.signal(signal.SIGCHLD, signal.SIG_IGN)
    gc.freeze()  # A collection in a child would copy all of the parent's pages.
    print("ready", flush=True)
    while sys.stdin not in select.select([listener, sys.stdin], [], [])[0]:
        with listener.accept()[0] as line:
            if os.fork() == 0:
                listener.close()
                _be_child(line, main)
    os._exit(0)


def _be_child(line: socket.socket, main: Callable[[], object]) -> None:
    code = 1
    try:
        signal.signal(signal.SIGCHLD, signal.SIG_DFL)
        signal.signal(signal.SIGINT, signal.default_int_handler)
        for number, stream in enumerate(socket.recv_fds(line, 1, 3)[1]):
            os.dup2(stream, number)
            os.close(stream)
        sys.argv[1:], env = json.loads(line.makefile().readline())
        os.environ.clear()
        os.environ.update(env)
        line.sendall(b"%10d" % os.getpid())
        threading.Thread(target=_end_with, args=(line,), daemon=True).start()
        main()
        code = 0
    except SystemExit as ending:
        code = ending.code or 0
    except BaseException:
        sys.excepthook(*sys.exc_info())
    finally:
        with suppress(OSError, ValueError):
            sys.stderr.flush()
            sys.stdout.flush()
        with suppress(OSError):
            line.sendall(bytes([code]))
        os._exit(code)


def _end_with(line: socket.socket) -> None:
    select.select([line], [], [])
    os._exit(1)


if __name__ == "__main__":
    server = Child(sys.argv[1], [], os.environ, [0, 1, 2])
    os.closerange(0, 3)  # Or the client would not see the server's end.
    server.ends_within(None)
    os._exit(0)
