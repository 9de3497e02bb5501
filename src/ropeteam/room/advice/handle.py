"""TODO."""

from ropeteam.room.handle import PartHandle


class AdviceHandle(PartHandle):
    pass
