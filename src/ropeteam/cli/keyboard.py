"""Reading what a person types."""

import os
import signal
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from getpass import getpass

_GLANCE_SECONDS = 0.5


class Left(Exception):
    """The person has walked away. The room keeps waiting."""


class Skipped(Exception):
    """The person goes on to another room. This one keeps waiting."""


class Overtaken(Exception):
    """What the person was asked has been decided somewhere else."""


@contextmanager
def given_up_when(is_decided: Callable[[], bool]) -> Iterator[None]:
    """Break off reading once that is true. It takes a signal, which Windows lacks, to interrupt `input`."""
    if sys.platform == "win32":
        yield
        return

    def glance(*_: object) -> None:
        if is_decided():
            raise Overtaken
        signal.setitimer(signal.ITIMER_REAL, _GLANCE_SECONDS)

    before = signal.signal(signal.SIGALRM, glance)
    signal.setitimer(signal.ITIMER_REAL, _GLANCE_SECONDS)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_REAL, 0)
        signal.signal(signal.SIGALRM, before)


def read_line(prompt: str) -> str:
    with suppress(ImportError):
        import readline  # noqa: F401  (importing it gives `input` line editing)
    return _read(input, prompt).strip()


def read_secret(prompt: str) -> str:
    """A line that is not shown as it is typed."""
    return _read(getpass, prompt)


def read_choice(instant_keys: str = "") -> str:
    """A line, or one of `instant_keys` as soon as it is pressed."""
    if sys.platform == "win32" or not instant_keys:
        return read_line("> ")
    import termios
    import tty

    keyboard = sys.stdin.fileno()
    print("> ", end="", flush=True)
    before = termios.tcgetattr(keyboard)
    try:
        tty.setcbreak(keyboard, termios.TCSANOW)
        key = os.read(keyboard, 1).decode(errors="ignore")
    finally:
        termios.tcsetattr(keyboard, termios.TCSANOW, before)
    if key == "\x04":
        raise Left
    if key in instant_keys or not key.isalpha():
        print(key if key.isprintable() else "")
        return key.strip()
    print("\r", end="")
    return (key + _read(input, f"> {key}")).strip()


def first_word(line: str) -> tuple[str, str]:
    """It, and the rest."""
    word, _, rest = line.strip().partition(" ")
    return word, rest.strip()


def forget_typed_ahead() -> None:
    """Keys pressed before a question was shown must not answer it."""
    if sys.platform == "win32":
        import msvcrt

        while msvcrt.kbhit():
            msvcrt.getwch()
    else:
        import termios

        termios.tcflush(sys.stdin.fileno(), termios.TCIFLUSH)


def _read(reader: Callable[[str], str], prompt: str) -> str:
    try:
        return reader(prompt)
    except EOFError:
        raise Left from None
