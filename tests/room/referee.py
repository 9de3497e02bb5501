"""Judges each call that a room sends, by its own record of what people did and not by the room's fold."""

from collections import Counter, defaultdict

from ropeteam.room import events as e

POLICY = """
[[rule]]
tool = "pay"
argument = "to"
matches = "thief"
then = "refuse"

[[rule]]
tool = "pay"
argument = "amount"
above = 500
then = "ask"
approvals = 2
"""


def place_of(action):
    return action.step, action.item, action.undoes


class Referee:
    def __init__(self, execution, has_policy):
        self.execution, self._has_policy = execution, has_policy
        self.is_stopped = self.is_held = False
        self.approvers = defaultdict(set)
        self.repeats_ordered = Counter()
        self.turned_down = set()
        self._sent = {}
        self._attempts = set()

    def forget_step(self, step_id):
        self.turned_down = {place for place in self.turned_down if place[0] != step_id}

    def bounced(self):
        self._sent.popitem()

    def judge(self, call, stored):
        """`stored` is the events on disk as the call leaves."""
        started = [event for event in stored if isinstance(event, e.ActionStarted)][-1]
        assert started.attempt.id not in self._attempts, "it was sent without being logged as started"
        self._attempts.add(started.attempt.id)
        earlier = stored[: stored.index(started)]
        proposed = {each.action.id: each.action for each in earlier if isinstance(each, e.ActionProposed)}
        action = proposed[started.action]

        def ids(kind):
            return {event.action for event in earlier if isinstance(event, kind)}

        assert call == action.call, "it is not the call that was proposed"
        assert action.id not in self._sent, "one approval was sent twice"
        assert action.id in ids(e.ActionCleared) - ids(e.ActionRejected), "it was not cleared"
        assert action.undoes or not self.is_stopped, "a stopped room sent it"
        assert not self.is_held, "a paused room sent it"

        errors = {each.action for each in earlier if isinstance(each, e.ActionFinished) and each.is_error}
        before = {key for key, place in self._sent.items() if place == place_of(action)} - errors
        self._sent[action.id] = place_of(action)
        if action.item is not None and action.effect != "read":
            twins = (proposed[key] for key in self._sent.keys() - errors if proposed[key].call == call)
            is_twice = any(each.step == action.step and each.item != action.item for each in twins)
            assert self.approvers[action.id] or not is_twice, "a step chose one call twice, unasked"
        if action.effect == "read" and before & ids(e.ActionUnknown):
            return
        assert len(before) <= self.repeats_ordered[place_of(action)], "it ran again unasked"
        assert not (action.undoes and before & ids(e.ActionFinished)), "an undo ran twice"
        self._judge_consent(action)

    def _judge_consent(self, action):
        approvers = self.approvers[action.id]
        assert approvers or self.execution != "review", "review mode sent what nobody approved"
        assert approvers or place_of(action) not in self.turned_down, "a rejected call ran unasked"
        if self._has_policy and action.tool == "pay":
            assert action.arguments["to"] != "thief", "a refused call ran"
            assert action.arguments["amount"] <= 500 or len(approvers) > 1, "it needed two people"
