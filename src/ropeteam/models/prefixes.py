"""Keeping what the local model has read of fixed instructions and examples, from one process to the next.

The server keeps recent prompts in memory by itself. Only a prefix that is laid out from `Prompt.fixed` alone
ever reaches the disk.
"""

import asyncio
import hashlib
import itertools
import os
import secrets
import time
import zlib
from contextlib import suppress
from pathlib import Path

from ropeteam.models.llama_endpoint import LlamaEndpoint
from ropeteam.values.errors import ModelError
from ropeteam.values.model import Message, Prompt, Usage

MOST_BYTES = 1_000_000_000

_ABANDONED_SECONDS = 3600

_SHORTEST_CHARS = 60
"""A shorter prefix is read about as quickly as it is restored."""
_LEAST_SHARED = 0.25
"""The server passes over a remembered prompt that shares less of itself than this with the new one."""
_MOST_REMEMBERED = 64
_END = "\ue000"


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


class Prefixes:
    """For a server with one slot, which serves one call at a time."""

    def __init__(self, endpoint: LlamaEndpoint, files: PrefixFiles, memory_bytes: int) -> None:
        self._endpoint, self._files, self._memory_bytes = endpoint, files, memory_bytes
        self._bytes_a_token = 0.0
        self._remembered: dict[str, int] = {}
        """The prompts that the server probably has in memory, with their tokens. The latest comes last."""

    async def prepare(self, prompt: Prompt) -> int:
        """Have the server know the prompt's fixed prefix. The answer is the tokens that it had to read."""
        fixed = _END.join(prompt.fixed)
        text = _text_of(prompt)
        if len(fixed) < _SHORTEST_CHARS or not text.startswith(fixed) or self._is_known(fixed, text):
            return 0
        read = 0
        # After a failure the prompt takes longer, or meets the same error itself.
        with suppress(OSError, ModelError):
            prefix = (await self._endpoint.lay_out(_fixed_messages(prompt))).partition(_END)[0]
            if not await self._restore(prefix):
                file = await asyncio.to_thread(self._files.unfinished)
                try:
                    usage = await self._endpoint.read(prefix)
                    read = usage.read - usage.reused
                    if await self._save(file) == usage.read:
                        await asyncio.to_thread(self._files.keep, prefix, file)
                finally:
                    file.unlink(missing_ok=True)
        return read

    def note(self, prompt: Prompt, usage: Usage) -> None:
        text = _text_of(prompt)
        self._remembered.pop(text, None)
        self._remembered[text] = usage.read + usage.written
        while len(self._remembered) > _MOST_REMEMBERED or (
            len(self._remembered) > 1
            and sum(self._remembered.values()) * self._bytes_a_token > self._memory_bytes
        ):
            del self._remembered[next(iter(self._remembered))]

    def _is_known(self, fixed: str, text: str) -> bool:
        for age, earlier in enumerate(reversed(self._remembered)):
            needed = max(len(fixed), int(_LEAST_SHARED * len(earlier)) if age else 0)
            if text.startswith(earlier[:needed]) and len(earlier) >= needed:
                return True
        return False

    async def _restore(self, prefix: str) -> bool:
        file = await asyncio.to_thread(self._files.find, prefix)
        if file is None:
            return False
        if self._remembered:
            # Restoring overwrites the last prompt, whereas an unlike one has the server put it aside.
            await self._endpoint.read(".")
        try:
            done = await self._endpoint.slot("restore", file.name)
        except ModelError:
            return False
        self._bytes_a_token = done["n_read"] / max(done["n_restored"], 1)
        return True

    async def _save(self, file: Path) -> int:
        """The tokens saved. Even when cancelled it ends first, or it might save the next call's prompt."""
        saving = asyncio.ensure_future(self._endpoint.slot("save", file.name))
        try:
            done = await asyncio.shield(saving)
        finally:
            await asyncio.gather(saving, return_exceptions=True)
        self._bytes_a_token = done["n_written"] / max(done["n_saved"], 1)
        return int(done["n_saved"])


def _text_of(prompt: Prompt) -> str:
    return _END.join(message.text for message in prompt.messages)


def _fixed_messages(prompt: Prompt) -> list[Message]:
    """The prompt's turns with only their fixed text, and a mark wherever other text would follow."""
    texts = itertools.chain(prompt.fixed, itertools.repeat(""))
    return [
        Message(role=message.role, text=text if text == message.text else text + _END)
        for message, text in zip(prompt.messages, texts, strict=False)
    ]
