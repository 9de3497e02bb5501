"""Where Ropeteam keeps things, and writing a user's files: whole or not at all, and never over another's."""

import hashlib
import os
import secrets
import shutil
import tempfile
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path

import platformdirs

from ropeteam.values.errors import BadInput

_DATABASE = b"SQLite format 3\0"


def home_folder() -> Path:
    """Rooms and the config file."""
    return Path(os.environ.get("ROPETEAM_HOME") or platformdirs.user_data_dir("ropeteam", False)).expanduser()


def cache_folder() -> Path:
    """Converted models. `ROPETEAM_HOME` doesn't move it, so a new home needs no new download."""
    return Path(
        os.environ.get("ROPETEAM_CACHE") or platformdirs.user_cache_dir("ropeteam", False)
    ).expanduser()


def write_files(contents: Mapping[Path, str | bytes], *, overwrite: bool = False) -> None:
    """Text is written as UTF-8."""
    with drafts_of(contents, overwrite=overwrite) as drafts:
        for path, content in contents.items():
            drafts[path].write_bytes(content.encode() if isinstance(content, str) else content)


@contextmanager
def drafts_of(paths: Iterable[Path], *, overwrite: bool = False) -> Iterator[dict[Path, Path]]:
    """An empty file to fill for each path, with its ending. None takes its place until all are filled."""
    targets, drafts = list(paths), dict[Path, Path]()
    try:
        for path in targets:
            check_target(path, overwrite=overwrite)
        for path in targets:
            folder = Path(tempfile.gettempdir()) if _is_stream(path) else path.resolve().parent
            folder.mkdir(parents=True, exist_ok=True)
            drafts[path] = folder / f".ropeteam-{secrets.token_hex(6)}{path.suffix}"
            drafts[path].touch(exist_ok=False)
            if path.is_file():
                shutil.copymode(path, drafts[path])
        yield drafts
        for draft in drafts.values():
            with draft.open("ab") as file:
                os.fsync(file.fileno())
        for path, draft in drafts.items():
            if _is_stream(path):
                path.write_bytes(draft.read_bytes())
            else:
                _keep_receipt(draft.replace(path.resolve()))
    except OSError as error:
        raise _unwritable(", ".join(map(str, targets)), error.strerror) from None
    finally:
        for draft in drafts.values():
            with suppress(OSError):
                draft.unlink()


def check_target(path: Path, *, overwrite: bool = False) -> None:
    """A file may be replaced if it is empty, or is just as Ropeteam wrote it."""
    try:
        if path.is_dir():
            raise _unwritable(path, "it is a folder. Give the name of a file")
        if path.name.endswith(("-wal", "-shm", "-journal")):
            _refuse_database(path.with_name(path.name.rpartition("-")[0]))
        if not path.is_file() or _is_stream(path) or not path.stat().st_size:
            return
        if not os.access(path, os.W_OK):
            raise _unwritable(path, "it is read-only")
        _refuse_database(path)
        if not overwrite and not (_receipt(path).is_file() and _receipt(path).read_bytes() == _digest(path)):
            raise BadInput(
                f"{path} is there already, and Ropeteam didn't write it as it stands, so it was kept. "
                "Give another name, or --overwrite."
            )
    except OSError as error:
        raise _unwritable(path, error.strerror) from None


def _is_stream(path: Path) -> bool:
    """Such as /dev/stdout or a pipe, which is written to and never replaced."""
    return path == Path("/dev/stdout") or (path.exists() and not path.is_file())


def _refuse_database(path: Path) -> None:
    with suppress(FileNotFoundError), path.open("rb") as file:
        if file.read(len(_DATABASE)) == _DATABASE:
            raise BadInput(f"{path} is a database, so it was kept. Give another name.")


def _receipt(path: Path) -> Path:
    """Where the digest of what was last written to a path is kept. Neither tells anything of the file."""
    return home_folder() / "written" / hashlib.sha256(bytes(path.resolve())).hexdigest()


def _keep_receipt(path: Path) -> None:
    # Without a receipt, the next write only has to be told to overwrite.
    with suppress(OSError):
        home_folder().mkdir(parents=True, exist_ok=True, mode=0o700)
        _receipt(path).parent.mkdir(exist_ok=True)
        _receipt(path).write_bytes(_digest(path))


def _digest(path: Path) -> bytes:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").digest()


def _unwritable(path: Path | str, cause: str | None) -> BadInput:
    return BadInput(f"{path} can't be written: {cause}.")
