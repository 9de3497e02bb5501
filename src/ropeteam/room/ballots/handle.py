"""TODO."""

from ropeteam.room.handle import PartHandle


class BallotsHandle(PartHandle):
    pass
