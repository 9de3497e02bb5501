"""Starting a study's folder from a template, and reading it into a design, with the line of each mistake."""

import hashlib
import re
import secrets
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from string import Template
from typing import Any, TypeVar

import yaml
from pydantic import ValidationError

from ropeteam.study.design import Design, Questions, Tasks
from ropeteam.study.design_checks import Mistake, Place, mistakes_in, mistakes_of, warnings_for
from ropeteam.study.questionnaire import Questionnaire, read_items
from ropeteam.study.tasks.kind import kind_of
from ropeteam.text.documents import parse_yaml, read_text, unfenced
from ropeteam.text.files import write_files
from ropeteam.text.yaml_loader import Loader
from ropeteam.values.errors import BadInput

DESIGN_FILE = "study.yaml"
TEMPLATES = ("plan-then-execute", "reliance", "agency", "group")

Remark = tuple[int, str]
"""A line, from 1, and what is said of it."""
Asking = TypeVar("Asking", bound=Questionnaire)
Read = TypeVar("Read")

_FOLDER = Path(__file__).parent / "templates"
_QUOTE = "Text that holds a colon, or starts with a sign such as * or [, needs quotes around it."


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
        if slips := _syntax_mistakes(text):
            raise FaultyDesign(path, sorted(slips)) from None
        raise
    reader, root = _Reader(folder), yaml.compose(text, yaml.SafeLoader)
    try:
        design = reader.filled(Design.model_validate(written))
    except ValidationError as error:
        mistakes = mistakes_of(error)
    else:
        if not (mistakes := reader.mistakes or list(mistakes_in(design))):
            digest = hashlib.sha256(design.model_dump_json(exclude_defaults=True).encode()).hexdigest()
            warnings = [(_line_of(root, each.place), each.message) for each in warnings_for(design)]
            return Loaded(design, digest, sorted([*warnings, *_texts_cut_short(root, text)]))
    raise FaultyDesign(path, sorted({(_line_of(root, each.place), each.message) for each in mistakes}))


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
    outcomes = (name for name in design.get_identifiers() if name.startswith("code_"))
    codes = {name: f"C{secrets.token_hex(4).upper()}" for name in outcomes}
    named = (table for table in (_FOLDER / "questionnaires").iterdir() if table.name in text)
    files = {folder / each.name: each.read_bytes() for each in (*(_FOLDER / template).iterdir(), *named)}
    filled = design.safe_substitute(codes, id=f"{template}-{secrets.token_hex(3)}")
    write_files({**files, folder / DESIGN_FILE: filled})


def _line_of(root: yaml.Node | None, place: Place) -> int:
    """The line of the deepest part of the place that is written."""
    node, line = root, root.start_mark.line if root else 0
    for part in place:
        found = _entries(node).get(str(part))
        if found is None:
            break
        line, node = found
    return line + 1


def _syntax_mistakes(text: str) -> list[Remark]:
    try:
        root = yaml.compose(text, Loader)
    except yaml.MarkedYAMLError as error:
        return [_explained(error, text)]
    except yaml.reader.ReaderError as error:
        return [(text.count("\n", 0, error.position) + 1, "It holds an invisible character. Type it again.")]
    except (RecursionError, ValueError, OverflowError):
        return []
    repeats = []
    for mapping in _mappings(root):
        lines: dict[str, int] = {}
        for key in (key for key, _ in mapping.value if isinstance(key, yaml.ScalarNode)):
            name, line = key.value, key.start_mark.line + 1
            if name in lines:
                repeats.append((line, f"'{name}' is given twice, here and on line {lines[name]}. Keep one."))
            lines[name] = line
    return repeats


def _texts_cut_short(root: yaml.Node | None, text: str) -> Iterator[Remark]:
    """Where words such as `Question #1` lose their end to a comment."""
    for mapping in _mappings(root):
        for key, value in mapping.value:
            is_bare = key.value in ("text", "title") and getattr(value, "style", "") is None
            if is_bare and re.match(r" #\w", text[value.end_mark.index : value.end_mark.index + 3]):
                line = value.end_mark.line + 1
                yield line, "The text ends at the #. To keep the rest, put it all in quotes."


@lru_cache(maxsize=64)  # Each of a long list's mistakes asks for the list again.
def _entries(node: yaml.Node | None) -> dict[str, tuple[int, yaml.Node]]:
    if isinstance(node, yaml.MappingNode):
        return {str(key.value): (key.start_mark.line, value) for key, value in node.value}
    entries = {}
    for number, entry in enumerate(node.value if isinstance(node, yaml.SequenceNode) else ()):
        entries[str(number)] = (entry.start_mark.line, entry)
        named = _entries(entry).get("id") if isinstance(entry, yaml.MappingNode) else None
        if named and isinstance(named[1], yaml.ScalarNode):
            entries[f"id={named[1].value}"] = (entry.start_mark.line, entry)
    return entries


def _mappings(root: yaml.Node | None) -> Iterator[yaml.MappingNode]:
    due, seen = [root], set[int]()
    while due:
        if id(node := due.pop()) in seen:
            continue  # An alias.
        seen.add(id(node))
        if isinstance(node, yaml.MappingNode):
            yield node
            due += (value for _, value in node.value)
        elif isinstance(node, yaml.SequenceNode):
            due += node.value


def _explained(error: yaml.MarkedYAMLError, text: str) -> Remark:
    """The parser often stops some lines after the slip, and its context says where that began."""
    problem, context = error.problem or "", error.context or ""
    stopped = error.problem_mark.line + 1 if error.problem_mark else 1
    began = error.context_mark.line + 1 if error.context_mark else stopped
    if "\\t" in problem:
        return stopped, "It holds a tab. Use spaces."
    for line, written in list(enumerate(text.split("\n"), 1))[max(stopped - 2, 0) : stopped]:
        if ":\xa0" in written or (line == stopped and "\xa0" in written):
            return line, "It holds no-break spaces. Type plain ones."
    if "quoted scalar" in context and "escape" in problem:
        return stopped, "Between double quotes, write a backslash twice."
    if "quoted scalar" in context:
        return began, "A quote opens here and is not closed."
    if "simple key" in context:
        return began, "A key needs a colon and a space after it, and more lines of a text need indenting."
    if "flow" in context:
        where = "" if began == stopped else f" by line {stopped}"
        slip = f"A bracket here is not closed{where}, or text in it needs quotes, as any with a ? does."
        return began, slip
    if "single document" in context:
        return stopped, "A design is one document. Take out this ---."
    if "<block" in problem.partition("found")[2] or "found '-'" in problem or "found '?'" in problem:
        return stopped, "It is not indented like the lines that it belongs with."
    if "mapping values" in problem:
        return stopped, f"A colon is out of place. {_QUOTE} Or this line is indented too far."
    return stopped, f"It is not valid YAML: {problem}. {_QUOTE}"
