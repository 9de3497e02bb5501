"""Members' lessons, which outlive rooms."""

from collections.abc import Callable, Sequence

import sqlalchemy as sa

from ropeteam.store.database import Database
from ropeteam.store.schema import lessons
from ropeteam.store.statements import Statement
from ropeteam.values.lesson import Lesson

_OF_MEMBER = Statement(
    sa.select(lessons.c.payload)
    .where(lessons.c.member == sa.bindparam("member"))
    .order_by(lessons.c.learnt_at)
)


def of_member(database: Database, member: str) -> tuple[Lesson, ...]:
    """Oldest first."""
    with database.reading() as connection:
        return _of_member(connection, member)


def revise(database: Database, member: str, change: Callable[[Sequence[Lesson]], Sequence[Lesson]]) -> None:
    """Put what `change` makes of a member's lessons in their place, in one transaction."""
    with database.writing() as connection:
        before = _of_member(connection, member)
        after = change(before)
        gone = [each.id for each in before if each not in after]
        connection.execute(lessons.delete().where(lessons.c.id.in_(gone)))
        for new in (each for each in after if each not in before):
            row = {"id": new.id, "member": member, "learnt_at": new.learnt_at.timestamp()}
            connection.execute(lessons.insert(), row | {"payload": new.model_dump_json()})


def delete(database: Database, member: str, lesson_id: str) -> bool:
    query = lessons.delete().where(lessons.c.id == lesson_id, lessons.c.member == member)
    with database.writing() as connection:
        return bool(connection.execute(query).rowcount)


def _of_member(connection: sa.Connection, member: str) -> tuple[Lesson, ...]:
    rows = _OF_MEMBER.rows(connection, {"member": member})
    return tuple(Lesson.model_validate_json(payload) for (payload,) in rows)
