"""Starting a study's folder from a template, and reading it into a design, with the line of each mistake."""

import hashlib
import secrets
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from string import Template
from typing import Any, TypeVar

import yaml
from pydantic import ValidationError

from ropeteam.study.design import Design, Questions, Tasks
from ropeteam.study.design_checks import mistakes_in, warnings_for
from ropeteam.study.mistakes import (
    Mistake,
    Place,
    Remark,
    line_of,
    mistakes_of,
    syntax_mistakes,
    texts_cut_short,
)
from ropeteam.study.questionnaire import Questionnaire, read_items
from ropeteam.study.tasks.kind import kind_of
from ropeteam.text.documents import parse_yaml, read_text, unfenced
from ropeteam.text.files import write_files
from ropeteam.values.errors import BadInput

DESIGN_FILE = "study.yaml"

Asking = TypeVar("Asking", bound=Questionnaire)
Read = TypeVar("Read")

TEMPLATES = ("plan-then-execute", "reliance", "agency", "group")

_FOLDER = Path(__file__).parent / "templates"


class FaultyDesign(BadInput):
    def __init__(self, path: Path, mistakes: Sequence[Remark]) -> None:
        super().__init__("\n".join(f"{path}, line {line}: {message}" for line, message in mistakes))
        self.mistakes = mistakes


@dataclass(frozen=True)
class Loaded:
    design: Design
    digest: str
    """Of what the design says and its files hold. Comments and layout don't count."""
    warnings: Sequence[Remark]


def load_design(folder: Path) -> Loaded:
    path = folder / DESIGN_FILE
    if folder.is_file():
        raise BadInput(f"{folder} is a file. Give the folder that holds {DESIGN_FILE}.")
    if not path.is_file():
        raise BadInput(f"{folder} has no {DESIGN_FILE}. Make a study with `ropeteam study new`.")
    text = _text_in(folder)
    try:
        written = parse_yaml(text, f"The design {path}")
    except BadInput:
        if slips := syntax_mistakes(text):
            raise FaultyDesign(path, sorted(slips)) from None
        raise
    reader, root = _Reader(folder), yaml.compose(text, yaml.SafeLoader)
    try:
        design = reader.filled(Design.model_validate(written))
    except ValidationError as error:
        mistakes = mistakes_of(error)
    else:
        if not (mistakes := reader.mistakes or mistakes_in(design)):
            digest = hashlib.sha256(design.model_dump_json(exclude_defaults=True).encode()).hexdigest()
            warnings = [(line_of(root, each.place), each.message) for each in warnings_for(design)]
            return Loaded(design, digest, sorted([*warnings, *texts_cut_short(root, text)]))
    raise FaultyDesign(path, sorted({(line_of(root, each.place), each.message) for each in mistakes}))


def unchecked_design(folder: Path) -> Design:
    """As it is written, without its files, for work that mends what `load_design` would refuse."""
    try:
        return Design.model_validate(parse_yaml(_text_in(folder), "The design"))
    except (BadInput, ValidationError):
        return load_design(folder).design  # It raises, with the line of each mistake.


def _text_in(folder: Path) -> str:
    return unfenced(read_text(folder / DESIGN_FILE, "design"))


class _Reader:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self.mistakes: list[Mistake] = []

    def filled(self, design: Design) -> Design:
        stages = [self._stage(stage, ("stages", place)) for place, stage in enumerate(design.stages)]
        kinds = {stage.task: kind_of(stage.task) for stage in design.task_stages}
        treatments = {name: kind.treatment for name, kind in kinds.items() if kind.treatment}
        return design.model_copy(update={"stages": tuple(stages), "treatments": treatments})

    def _stage(self, stage: Any, place: Place) -> Any:
        if isinstance(stage, Questions):
            return self._questionnaire(stage, place)
        if not isinstance(stage, Tasks):
            return stage
        after = {
            name: self._questionnaire(each, (*place, "after", name)) for name, each in stage.after.items()
        }
        read = stage.file and self._read(stage.file, kind_of(stage.task).read, (*place, "file"))
        return stage.model_copy(update={"after": after, "tasks": (*stage.tasks, *(read or ()))})

    def _questionnaire(self, asking: Asking, place: Place) -> Asking:
        read = asking.file and self._read(asking.file, read_items, (*place, "file"))
        return asking.model_copy(update={"items": (*(read or ()), *asking.items)})

    def _read(self, name: str, read: Callable[[Path], Read], place: Place) -> Read | None:
        try:
            return read(self._folder / Path(name).expanduser())
        except BadInput as error:
            self.mistakes.append(Mistake(place, str(error)))
        except (OSError, ValueError, RuntimeError) as error:
            cause = getattr(error, "strerror", None) or error
            self.mistakes.append(Mistake(place, f"The file {name} can't be read: {cause}."))
        return None


def new_study(folder: Path, template: str) -> None:
    """Copy the template and the questionnaires that it names, with an id and completion codes of its own."""
    if template not in TEMPLATES:
        raise BadInput(f"There is no template '{template}'. Choose one of: {', '.join(TEMPLATES)}.")
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise BadInput(
            f"{folder} is there already, and nothing in it was changed. Give a new or empty folder."
        )
    text = (_FOLDER / template / DESIGN_FILE).read_text(encoding="utf-8")
    design = Template(text)
    codes = {
        name: f"C{secrets.token_hex(4).upper()}"
        for name in design.get_identifiers()
        if name.startswith("code_")
    }
    named = (table for table in (_FOLDER / "questionnaires").iterdir() if table.name in text)
    files = {folder / each.name: each.read_bytes() for each in (*(_FOLDER / template).iterdir(), *named)}
    filled = design.safe_substitute(codes, id=f"{template}-{secrets.token_hex(3)}")
    write_files({**files, folder / DESIGN_FILE: filled})
