"""Filling the template of a report: one HTML page, in which anyone's text stays text."""

from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from ropeteam.text.words import printable


def report_page(template: Path, /, **values: object) -> str:
    environment = Environment(
        loader=FileSystemLoader(template.parent),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        finalize=lambda value: printable(value) if type(value) is str else value,
    )
    environment.globals |= values
    return environment.get_template(template.name).render()
