"""The backup file: writing it whole or not at all, and unpacking it."""

import errno
import os
import shutil
import zipfile
import zlib
from collections.abc import Sequence
from datetime import UTC, datetime
from pathlib import Path
from typing import Annotated

from pydantic import BaseModel, Field

from ropeteam.values.errors import BadInput

LAYOUT = 1
MAIN = "ropeteam.db"
STUDY_ID = r"[a-z0-9][a-z0-9-]{0,39}"
DATABASE_NAME = rf"ropeteam\.db|studies/(?P<study>{STUDY_ID})(?P<simulated>\.simulated)?\.db"
"""A database's name in a backup is its place in the home folder."""

_CONTENTS = "ropeteam-backup.json"
_MOST_CONTENTS_BYTES = 1_000_000
# What zipfile raises for a file that was cut short or changed.
_DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, KeyError, ValueError, RuntimeError, OverflowError)


class _Layout(BaseModel):
    layout: int


class _Contents(_Layout):
    made_at: datetime
    databases: list[Annotated[str, Field(pattern=f"^({DATABASE_NAME})$")]] = Field(min_length=1)


def pack(folder: Path, names: Sequence[str]) -> Path:
    """A draft of the backup, beside the named databases in the folder."""
    contents = _Contents(layout=LAYOUT, made_at=datetime.now(UTC), databases=list(names))
    draft = folder / "draft"
    draft.touch(mode=0o600)
    with draft.open("wb") as stream:
        with zipfile.ZipFile(stream, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
            archive.writestr(_CONTENTS, contents.model_dump_json())
            for name in names:
                (folder / name).chmod(0o600)
                archive.write(folder / name, name)
        stream.flush()
        os.fsync(stream.fileno())
    return draft


def put_in_place(draft: Path, file: Path, *, overwrite: bool) -> None:
    """They are on one disk, so it is a rename."""
    if not overwrite:
        refuse_if_there(file)
    draft.replace(file)
    _sync_folder(file.parent)


def refuse_if_there(file: Path) -> None:
    if os.path.lexists(file):
        raise BadInput(f"{file} exists. Name a new file, or give --overwrite.")


def unpack(file: Path, folder: Path) -> list[str]:
    """The names of the databases that it put in the folder."""
    with file.open("rb") as stream:
        if stream.read(2) != b"PK":
            raise foreign(file)
        try:
            with zipfile.ZipFile(stream) as archive:
                names = _names_in(archive, file)
                for name in names:
                    (folder / name).parent.mkdir(exist_ok=True)
                    with archive.open(name) as packed, (folder / name).open("wb") as unpacked:
                        shutil.copyfileobj(packed, unpacked)
                return names
        except BadInput:
            raise
        except _DAMAGE:
            raise damaged(file) from None
        except OSError as error:
            if error.errno == errno.EINVAL:  # A seek to nowhere.
                raise damaged(file) from None
            raise


def damaged(file: Path) -> BadInput:
    return BadInput(f"{file} is damaged or cut short. Nothing was restored.")


def from_newer_release(file: Path) -> BadInput:
    return BadInput(f"{file} was written by a newer Ropeteam. Upgrade Ropeteam to restore it.")


def foreign(file: Path) -> BadInput:
    return BadInput(f"{file} is not a Ropeteam backup. Nothing was restored.")


def _names_in(archive: zipfile.ZipFile, file: Path) -> list[str]:
    if _CONTENTS not in archive.namelist():
        raise foreign(file)
    if any(each.compress_type not in (zipfile.ZIP_DEFLATED, zipfile.ZIP_STORED) for each in archive.filelist):
        raise damaged(file)
    with archive.open(_CONTENTS) as stream:
        text = stream.read(_MOST_CONTENTS_BYTES)
    if _Layout.model_validate_json(text).layout > LAYOUT:
        raise from_newer_release(file)
    return sorted(set(_Contents.model_validate_json(text).databases))


def _sync_folder(folder: Path) -> None:
    if os.name == "posix":
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)
