"""TODO."""

from ropeteam.library.blocking import Blocking


class RoomAdvice(Blocking):
    pass
