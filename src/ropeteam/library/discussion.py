"""TODO."""

from ropeteam.library.blocking import Blocking


class RoomDiscussion(Blocking):
    pass
