"""TODO."""

from ropeteam.room.handle import PartHandle


class FacilitationHandle(PartHandle):
    pass
