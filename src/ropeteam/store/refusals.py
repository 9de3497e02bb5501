"""Data that this release doesn't open."""

from ropeteam.values.errors import StoreError


class ForeignData(StoreError):
    """Another program's."""


class NewerData(StoreError):
    """A later release's."""


class DamagedData(StoreError):
    """A SQLite file that is not whole."""
