"""Refusing a file that can't be written before the work, and not after it."""

from collections.abc import Sequence
from pathlib import Path

from ropeteam.text.files import check_target
from ropeteam.values.errors import BadInput


def check_output(
    path: Path,
    option: str,
    overwrite: bool,
    *,
    endings: Sequence[str] = (),
    inputs: Sequence[Path | None] = (),
) -> None:
    if endings and path.suffix.lower() not in endings:
        raise BadInput(f"The name after {option} must end in {', '.join(endings)}, and {path} doesn't.")
    if not path.parent.is_dir():
        raise BadInput(f"{path} can't be written: there is no folder {path.parent}.")
    if path.exists() and any(each and each.exists() and path.samefile(each) for each in inputs):
        raise BadInput(f"{path} is what this command reads. Give {option} another name.")
    check_target(path, overwrite=overwrite)
