"""A room's five parts, for blocking programs. Each method is declared in the part's `handle.py`."""

from ropeteam.library.twins import Blocking, chained, giving, same, showing
from ropeteam.room.advice.handle import AdviceHandle
from ropeteam.room.advice.record import Record
from ropeteam.room.background import wait_for
from ropeteam.room.ballots.handle import BallotsHandle
from ropeteam.room.ballots.view import BallotView
from ropeteam.room.discussion.handle import DiscussionHandle
from ropeteam.room.discussion.view import DiscussionView
from ropeteam.room.facilitation.handle import FacilitationHandle
from ropeteam.room.facilitation.view import FacilitationView
from ropeteam.room.team.handle import TeamHandle
from ropeteam.room.team.view import SharedStep, TeamView


class RoomAdvice(Blocking[AdviceHandle]):
    """Each command gives the question as you see it once the teammate has done its part."""

    ask = showing(AdviceHandle.question, AdviceHandle.ask)
    start = showing(AdviceHandle.question, AdviceHandle.start)
    answer = showing(AdviceHandle.question, AdviceHandle.answer)
    enter_truth = showing(AdviceHandle.question, AdviceHandle.enter_truth)
    close_question = showing(AdviceHandle.question, AdviceHandle.close_question)
    question = same(AdviceHandle.question)
    trials = giving(AdviceHandle.trials)

    @property
    def record(self) -> Record | None:
        return self._handle.record


class RoomBallots(Blocking[BallotsHandle]):
    """Each command gives the ballot as it stands once the teammate has done its part."""

    open = showing(BallotsHandle.get, BallotsHandle.open)
    vote = showing(BallotsHandle.get, BallotsHandle.vote)
    close = showing(BallotsHandle.get, BallotsHandle.close)
    withdraw = showing(BallotsHandle.get, BallotsHandle.withdraw)
    revise = showing(BallotsHandle.get, BallotsHandle.revise)

    def get(self, ballot: str | None = None) -> BallotView:
        """One round of a ballot, read afresh. By default, the newest in the room."""
        wait_for(self._room.refresh())
        return self._handle.get(ballot)


class RoomDiscussion(Blocking[DiscussionHandle]):
    say = chained(DiscussionHandle.say)
    add_note = chained(DiscussionHandle.add_note)
    confirm = chained(DiscussionHandle.confirm)
    change_note = chained(DiscussionHandle.change_note)
    remove_note = chained(DiscussionHandle.remove_note)
    lay_out = chained(DiscussionHandle.lay_out)
    set_dials = chained(DiscussionHandle.set_dials)
    correct_belief = chained(DiscussionHandle.correct_belief)
    forget_belief = chained(DiscussionHandle.forget_belief)
    make_plan = chained(DiscussionHandle.make_plan)
    scores = giving(DiscussionHandle.scores)

    @property
    def view(self) -> DiscussionView | None:
        return self._handle.view

    @property
    def reply(self) -> str | None:
        return self._handle.reply


class RoomFacilitation(Blocking[FacilitationHandle]):
    give_position = chained(FacilitationHandle.give_position)
    ready = chained(FacilitationHandle.ready)
    set_role = chained(FacilitationHandle.set_role)
    brief = chained(FacilitationHandle.brief)
    skip = chained(FacilitationHandle.skip)
    go_to = chained(FacilitationHandle.go_to)

    @property
    def view(self) -> FacilitationView | None:
        return self._handle.view


class RoomTeam(Blocking[TeamHandle]):
    """Each command returns once the steps have been shared out again."""

    declare = chained(TeamHandle.declare)
    confirm = chained(TeamHandle.confirm)
    set_calendar = chained(TeamHandle.set_calendar)
    add_person = chained(TeamHandle.add_person)
    share_out = chained(TeamHandle.share_out)
    load = chained(TeamHandle.load)
    add_step = chained(TeamHandle.add_step)
    edit_step = chained(TeamHandle.edit_step)
    remove_step = chained(TeamHandle.remove_step)
    prioritise = chained(TeamHandle.prioritise)
    accept = chained(TeamHandle.accept)
    decline = chained(TeamHandle.decline)
    swap = chained(TeamHandle.swap)
    pin = chained(TeamHandle.pin)
    unpin = chained(TeamHandle.unpin)
    start = chained(TeamHandle.start)
    finish = chained(TeamHandle.finish)
    rate = chained(TeamHandle.rate)
    as_csv = same(TeamHandle.as_csv)
    as_icalendar = same(TeamHandle.as_icalendar)

    @property
    def view(self) -> TeamView | None:
        return self._handle.view

    @property
    def steps(self) -> tuple[SharedStep, ...]:
        return self._handle.steps

    def leave(self, member: str | None = None) -> None:
        """Leave the room, or as the owner take someone off the team. Their open steps go to others."""
        wait_for(self._handle.leave(member, then_advance=True))
