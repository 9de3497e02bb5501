"""Whether a file or folder can be written, and how much fits, before it is made."""

import os
import shutil
from pathlib import Path

from ropeteam.values.errors import BadInput


def free_bytes(folder: Path, variable: str) -> int:
    """Raises BadInput if the folder can't be made or written. `variable` is the one that moves it."""
    nearest = next(each for each in (folder, *folder.absolute().parents) if each.exists())
    if not (nearest.is_dir() and os.access(nearest, os.W_OK | os.X_OK)):
        raise BadInput(f"{nearest} is not a folder that this user can write in. Set {variable} to one.")
    return shutil.disk_usage(nearest).free


def gigabytes(size: float) -> str:
    return f"{size / 1e9:,.1f} GB"
