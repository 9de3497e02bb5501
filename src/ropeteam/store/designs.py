"""The designs that a study's participants have arrived under: the first, then each amendment."""

from typing import NamedTuple

import sqlalchemy as sa

from ropeteam.store.schema import designs


class Version(NamedTuple):
    digest: str
    at: float
    payload: str


def record(connection: sa.Connection, study: str, version: Version) -> None:
    """Unless it is the latest already."""
    query = sa.select(designs.c.number, designs.c.digest).filter_by(study=study)
    number, digest = connection.execute(query.order_by(designs.c.number.desc()).limit(1)).first() or (0, "")
    if digest != version.digest:
        connection.execute(designs.insert(), {"study": study, "number": number + 1, **version._asdict()})


def listed(connection: sa.Connection, study: str) -> list[Version]:
    query = sa.select(*(designs.c[name] for name in Version._fields)).filter_by(study=study)
    return [Version(*row) for row in connection.execute(query.order_by(designs.c.number))]
