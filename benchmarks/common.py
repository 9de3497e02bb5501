"""What the benchmark scripts share: the data folder, a scratch home, resumable output and intervals."""

import json
import math
import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

OUT = Path(__file__).parent / "out"


def data_file(name: str) -> Path:
    """A file of public data, from the folder that `ROPETEAM_DATA` names."""
    path = Path(os.environ.get("ROPETEAM_DATA", Path(__file__).parents[2] / "shared" / "data")) / name
    if not path.exists():
        raise SystemExit(f"{path} is missing. Set ROPETEAM_DATA to the folder of public data.")
    return path


@contextmanager
def scratch_home() -> Iterator[Path]:
    """A temporary home for this process and its children, so that no room reaches a real database."""
    with tempfile.TemporaryDirectory() as home:
        os.environ["ROPETEAM_HOME"] = home
        os.environ.pop("ROPETEAM_DB", None)
        yield Path(home)


def read_rows(path: Path) -> list[dict]:
    return [json.loads(line) for line in path.read_text(encoding="utf-8").splitlines() if line.strip()]


class Results:
    """One JSON line for each finished case, so that a stopped run goes on where it was."""

    def __init__(self, name: str) -> None:
        OUT.mkdir(exist_ok=True)
        self.path = OUT / f"{name}.jsonl"
        self.rows = {row["id"]: row for row in read_rows(self.path)} if self.path.exists() else {}

    def __contains__(self, case: str) -> bool:
        return case in self.rows

    def add(self, case: str, **fields: object) -> None:
        self.rows[case] = {"id": case, **fields}
        with self.path.open("a", encoding="utf-8") as file:
            file.write(json.dumps(self.rows[case], ensure_ascii=False, default=str) + "\n")


def share(hits: int, total: int) -> str:
    """A share with its 95% Wilson interval: `85/100 = 85% (77–91%)`."""
    if not total:
        return "0/0"
    rate, z = hits / total, 1.96
    centre = (rate + z**2 / (2 * total)) / (1 + z**2 / total)
    reach = z * math.sqrt(rate * (1 - rate) / total + z**2 / (4 * total**2)) / (1 + z**2 / total)
    return f"{hits}/{total} = {rate:.0%} ({max(centre - reach, 0) * 100:.0f}–{centre + reach:.0%})"
