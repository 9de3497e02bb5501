"""TODO."""

from ropeteam.library.blocking import Blocking


class RoomTeam(Blocking):
    pass
