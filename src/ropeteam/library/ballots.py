"""TODO."""

from ropeteam.library.blocking import Blocking


class RoomBallots(Blocking):
    pass
