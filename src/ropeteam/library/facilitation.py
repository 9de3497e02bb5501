"""TODO."""

from ropeteam.library.blocking import Blocking


class RoomFacilitation(Blocking):
    pass
