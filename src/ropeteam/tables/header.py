"""Finding the header among a file's first rows, and matching its names to ours."""

import re
import unicodedata
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from difflib import get_close_matches
from functools import lru_cache

from ropeteam.values.errors import BadInput

HEADER_WITHIN_ROWS = 100
MAX_COLUMNS = 5_000
_SHOWN_NAMES = 20
_UNIT = re.compile(r"[(\[][^(\[]*[)\]]\s*$")


def parse_columns(given: str | Iterable[str] | None) -> dict[str, str]:
    """`--columns participant=Subject,final=Last answer` as our names and the file's."""
    mapping: dict[str, str] = {}
    for text in [given] if isinstance(given, str) else given or ():
        # A comma starts a new pair only before another `name=`, so a header may hold commas.
        for pair in re.split(r"[,;](?=[^,;=]*=)", text):
            ours, _, theirs = (part.strip(" ,\"'") for part in pair.partition("="))
            if not ours or not theirs:
                raise BadInput(f"--columns takes pairs such as member=Name, not {quoted(pair)}.")
            if mapping.setdefault(ours, theirs) != theirs:
                raise BadInput(f"--columns gives {quoted(ours)} twice. Keep one.")
    return mapping


@lru_cache(maxsize=4096)
def name_key(name: str) -> str:
    """What is the same in `Confidence Before`, `confidence_before` and `confidenceBefore`."""
    folded = unicodedata.normalize("NFKC", name).casefold().strip()
    return re.sub(r"[\s_\-.:*\"'\ufeff\u200b]|^#", "", folded) or folded


def quoted(cell: str) -> str:
    text = " ".join(cell.split())
    return f"'{text[:60]}…'" if len(text) > 60 else f"'{text}'"


@dataclass(frozen=True)
class Wanted:
    """The columns that a caller reads."""

    source: str
    """How errors name the file: "The trials table a.csv"."""
    required: Sequence[str]
    optional: Sequence[str]
    renamed: Mapping[str, str]
    """The file's name for each of ours that `--columns` gives."""

    @classmethod
    def of(
        cls, source: str, required: Sequence[str], optional: Sequence[str], columns: Mapping[str, str]
    ) -> "Wanted":
        known = {name_key(name): name for name in (*required, *optional)}
        renamed = {}
        for left, right in columns.items():
            # People write the pair either way round.
            ours, theirs = (left, right) if name_key(left) in known else (right, left)
            if name_key(ours) not in known:
                raise BadInput(
                    f"--columns names {quoted(left)}, which is none of: {', '.join(known.values())}."
                )
            renamed[known[name_key(ours)]] = theirs
        return cls(source, required, optional, renamed)

    def matches(self, header: Sequence[str]) -> dict[str, list[int]]:
        """For each of our names, the places in the header that bear it."""
        cells = [cell[:200] for cell in header[: MAX_COLUMNS + 1]]
        keys = list(map(name_key, cells))
        bare = [name_key(_UNIT.sub("", cell)) if "(" in cell or "[" in cell else None for cell in cells]
        taken = {name_key(theirs) for theirs in self.renamed.values()}
        found = {}
        for name in (*self.required, *self.optional):
            key = name_key(self.renamed.get(name, name)[:200])
            if name not in self.renamed and key in taken:
                continue
            spellings = keys if key in keys else bare
            if key in spellings:
                found[name] = [place for place, each in enumerate(spellings) if each == key]
        return found

    def missing(self, header: Sequence[str]) -> list[str]:
        found = self.matches(header)
        return [name for name in dict.fromkeys((*self.required, *self.renamed)) if name not in found]

    def header_in(self, rows: Sequence[Sequence[str]]) -> int:
        """Which of these rows is the header: it has most of our names, or else is the first wide one."""
        filled = [sum(bool(cell.strip()) for cell in row) for row in rows]
        widest = max(filled)

        def fitness(place: int) -> tuple[int, bool, int]:
            is_wide = filled[place] > widest / 2
            named = len(self.matches(rows[place]))
            # One cell that happens to be one of our names is a title, or data below the header.
            counts = named > 1 or (is_wide and not self.missing(rows[place]) and bool(self.required))
            return named if counts else 0, is_wide, -place

        return max(range(len(rows)), key=fitness)

    def refuse_missing(self, header: Sequence[str]) -> None:
        if not (missing := self.missing(header)):
            return
        names = [cell.strip() for cell in header if cell.strip()]
        shown = ", ".join(map(quoted, names[:_SHOWN_NAMES])) + (", …" if len(names) > _SHOWN_NAMES else "")
        sought = [self.renamed.get(name, name) for name in missing]
        close = get_close_matches(sought[0], [name[:200] for name in names[:MAX_COLUMNS]], 1)
        raise BadInput(
            f"{self.source} has no column {' or '.join(map(quoted, sought))}. Its columns are {shown}. "
            f"Name yours with --columns {missing[0]}={close[0] if close else 'NAME'}."
        )
