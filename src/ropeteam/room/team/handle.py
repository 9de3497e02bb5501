"""TODO."""

from ropeteam.room.handle import PartHandle


class TeamHandle(PartHandle):
    pass
