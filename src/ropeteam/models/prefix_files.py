"""The folder of saved prefixes. Each file's name holds its key and the checksum of its bytes."""

import hashlib
import os
import secrets
import time
import zlib
from contextlib import suppress
from pathlib import Path

MOST_BYTES = 1_000_000_000

_ABANDONED_SECONDS = 3600


class PrefixFiles:
    """Its methods block. Several processes may share the folder."""

    def __init__(self, folder: Path, identity: str) -> None:
        self._folder, self._identity = folder, identity

    def find(self, prefix: str) -> Path | None:
        """The prefix's file, if there is a sound one. llama.cpp itself would load damaged numbers."""
        for file in self._folder.glob(f"{self._key(prefix)}-*.kv"):
            with suppress(OSError):
                if file.name != self._name(prefix, file):
                    file.unlink()
                    continue
                with suppress(OSError):
                    os.utime(file)
                return file
        return None

    def unfinished(self) -> Path:
        """A new file for the server to write. Raises OSError."""
        self._folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        (file := self._folder / f"{secrets.token_hex(8)}.part").touch()
        return file

    def keep(self, prefix: str, written: Path) -> None:
        """Give a file its name, and drop the least recently used past the limit. Raises OSError."""
        written.replace(self._folder / self._name(prefix, written))
        found = []
        for file in self._folder.iterdir():
            with suppress(FileNotFoundError):
                found.append((file.stat(), file))
        total = 0
        for about, file in sorted(found, key=lambda each: -each[0].st_mtime):
            total += about.st_size
            if file.suffix == ".part":
                must_go = time.time() - about.st_mtime > _ABANDONED_SECONDS
            else:
                must_go = total > MOST_BYTES
            if must_go:
                file.unlink(missing_ok=True)

    def _key(self, prefix: str) -> str:
        return hashlib.sha256(f"{self._identity}\n{prefix}".encode()).hexdigest()[:32]

    def _name(self, prefix: str, file: Path) -> str:
        checksum = 0
        with file.open("rb") as opened:
            while block := opened.read(1 << 20):
                checksum = zlib.crc32(block, checksum)
        return f"{self._key(prefix)}-{checksum:08x}.kv"
