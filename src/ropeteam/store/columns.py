"""Columns of text that behave the same on both engines."""

import re
from typing import Any

import sqlalchemy as sa

UNSTORABLE = re.compile("[\0\ud800-\udfff]")


def storable(text: str) -> str:
    """PostgreSQL holds no NUL, and UTF-8 no lone surrogate. Payloads lose nothing: JSON escapes a NUL."""
    return text if text.isascii() and "\0" not in text else UNSTORABLE.sub("\ufffd", text)


class Text(sa.TypeDecorator[str]):
    impl: Any = sa.Text
    cache_ok = True

    def process_bind_param(self, value: str | None, dialect: sa.Dialect) -> str | None:
        return value and storable(value)


class Name(Text):
    """An id or a name. As on SQLite, its length is not enforced, and it sorts by its bytes."""

    impl = sa.String
    cache_ok = True

    def load_dialect_impl(self, dialect: sa.Dialect) -> sa.types.TypeEngine[Any]:
        return sa.Text(collation="C") if dialect.name == "postgresql" else self.impl_instance
