"""People's lessons, which outlive rooms."""

from collections.abc import Callable, Sequence

import sqlalchemy as sa

from ropeteam.store.backend import Statement
from ropeteam.store.database import Database
from ropeteam.store.schema import lessons
from ropeteam.values.lesson import Lesson

_OF_PERSON = Statement(
    sa.select(lessons.c.payload)
    .where(lessons.c.person == sa.bindparam("person"))
    .order_by(lessons.c.learnt_at)
)


def of_person(database: Database, person: str) -> tuple[Lesson, ...]:
    """Oldest first."""
    return database.read(_of_person, person)


def revise(database: Database, person: str, change: Callable[[Sequence[Lesson]], Sequence[Lesson]]) -> None:
    """Put what `change` makes of a person's lessons in their place, in one transaction."""
    with database.writing() as connection:
        before = _of_person(connection, person)
        after = change(before)
        gone = [each.id for each in before if each not in after]
        connection.execute(lessons.delete().where(lessons.c.id.in_(gone)))
        for new in (each for each in after if each not in before):
            row = {"id": new.id, "person": person, "learnt_at": new.learnt_at.timestamp()}
            connection.execute(lessons.insert(), row | {"payload": new.model_dump_json()})


def delete(database: Database, person: str, lesson_id: str) -> bool:
    return bool(database.change(lessons.delete().filter_by(id=lesson_id, person=person)))


def _of_person(connection: sa.Connection, person: str) -> tuple[Lesson, ...]:
    rows = _OF_PERSON.rows(connection, {"person": person})
    return tuple(Lesson.model_validate_json(payload) for (payload,) in rows)
