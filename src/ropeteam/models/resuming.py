"""Downloading a large file from the hub so that a later process can go on where this one stopped.

huggingface_hub resumes only within one call: it deletes its partial file after a failure or Ctrl-C.
"""

import hashlib
import re
from pathlib import Path

from huggingface_hub import HfFileMetadata, constants
from huggingface_hub.file_download import http_get
from huggingface_hub.utils import build_hf_headers  # type: ignore[attr-defined]

from ropeteam.models.progress import ProgressBar
from ropeteam.values.errors import ModelError

_SMALL_BYTES = 10 * 1024 * 1024
"""Up to this size a file arrives as one chunk, and its tag may be git's hash rather than a checksum."""


def can_resume(about: HfFileMetadata) -> bool:
    names_a_file = re.fullmatch(r"[\w-]{1,128}", about.etag or "", re.ASCII)
    return bool(names_a_file) and _SMALL_BYTES < (about.size or 0) <= constants.MAX_HTTP_DOWNLOAD_SIZE


def partial_file(blob: Path) -> Path:
    """A blob is named by its content's tag, so the parts of two versions are never joined."""
    return blob.with_name(f"{blob.name}-resumable.incomplete")


def bytes_at_hand(blob: Path) -> int:
    return next((file.stat().st_size for file in (blob, partial_file(blob)) if file.exists()), 0)


def download(url: str, name: str, size: int, blob: Path) -> None:
    """The blob appears only once it has the hub's size and checksum."""
    partial = partial_file(blob)
    blob.parent.mkdir(parents=True, exist_ok=True)
    while True:
        with partial.open("ab") as file:
            had = file.tell()
            if had < size:
                http_get(
                    url,
                    file,
                    resume_size=had,
                    headers=build_hf_headers(),
                    expected_size=size,
                    displayed_filename=name,
                    tqdm_class=ProgressBar,
                )
        if _is_sound(partial, size, blob.name):
            partial.replace(blob)
            return
        partial.unlink()
        if not had:  # Otherwise the damage may be in the part that was kept.
            raise ModelError(
                f"{name} arrived damaged: it doesn't match the hub's checksum. "
                "Try again, and check any proxy or mirror (HF_ENDPOINT)."
            )


def _is_sound(file: Path, size: int, tag: str) -> bool:
    if file.stat().st_size != size:
        return False
    if not re.fullmatch(r"[0-9a-f]{64}", tag):  # A mirror may give no checksum.
        return True
    with file.open("rb") as content:
        return hashlib.file_digest(content, "sha256").hexdigest() == tag
