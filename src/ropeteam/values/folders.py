"""Where Ropeteam keeps things."""

import os
from pathlib import Path

import platformdirs


def home_folder() -> Path:
    """Rooms and the config file."""
    return Path(os.environ.get("ROPETEAM_HOME") or platformdirs.user_data_dir("ropeteam", False)).expanduser()


def cache_folder() -> Path:
    """Converted models. `ROPETEAM_HOME` doesn't move it, so a new home needs no new download."""
    return Path(
        os.environ.get("ROPETEAM_CACHE") or platformdirs.user_cache_dir("ropeteam", False)
    ).expanduser()
