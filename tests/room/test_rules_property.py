"""Two people do things at random to one room, while its calls and its process meet random fates."""

import asyncio

import pytest
from hypothesis import HealthCheck, Phase, note, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, rule, run_state_machine_as_test
from sqlalchemy import select

from ropeteam import AddStep, AsyncRoom, BadInput, DeleteStep, MoveStep, ScriptedModel, Step
from ropeteam.room import events as e
from ropeteam.room.access import shared_database
from ropeteam.room.log import Log
from ropeteam.room.rules.decisions import choices
from ropeteam.store import logs
from ropeteam.store.schema import rooms
from tests.room.bank import DEBT, GYM, NOTE, RENT, Bank, step
from tests.room.referee import POLICY, Referee, place_of
from tests.room.wire import FATES, Crash, Wire

THIEF = step("thief", "pay", {"to": "thief", "amount": 5})
BILLS = step("bills", "get_bills")
EACH_BILL = step("each", "pay", {"to": "{{item.to}}", "amount": "{{item.amount}}"}, for_each="bills")
RECEIPT = step("receipt", "save_note", {"text": "{{gym.receipt}}"})
PLANS = [[GYM, RENT, NOTE], [DEBT, GYM, RECEIPT, RENT], [BILLS, EACH_BILL, GYM], [GYM, THIEF, RENT]]
SEVERAL = {"calls": [{"to": "water", "amount": 30}, {"to": "power", "amount": 70}, GYM["arguments"]]}
PLANS += [[BILLS, step("open", "pay"), NOTE], [step("open", "pay"), RENT]]
MODES = ("review", "adaptive", "auto")
FOLLOW_UP = [{"text": "Pay them again", "tool": "pay"}]
DECISIONS = ("accept", "reject", "feedback", "override", "answer", "happened", "retry")


class Rooms(RuleBasedStateMachine):
    def __init__(self, policy_file):
        super().__init__()
        self.policy_file, self.patch, self.runner = policy_file, pytest.MonkeyPatch(), asyncio.Runner()
        self.wire, self.worker, self.handles = Wire(self.patch), None, {}
        self.appends_left, self.has_crashed = None, False
        append = logs.append

        def append_until_the_crash(*args, **named):
            if self.appends_left is not None:
                self.appends_left -= 1
                if self.appends_left < 0:
                    self.has_crashed = True
                    raise Crash
            return append(*args, **named)

        self.patch.setattr(logs, "append", append_until_the_crash)

    def teardown(self):
        note("\n".join(self.history()))
        for handle in self.handles.values():
            self.runner.run(handle.close())
        self.runner.close()
        self.patch.undo()

    @initialize(
        plan=st.sampled_from(PLANS),
        planning=st.sampled_from(MODES),
        execution=st.sampled_from(MODES),
        has_policy=st.booleans(),
    )
    def open_room(self, plan, planning, execution, has_policy):
        run, self.referee = self.runner.run, Referee(execution, has_policy)
        model = ScriptedModel(
            arguments=lambda prompt: SEVERAL if prompt.subject == "pay" else NOTE["arguments"],
            source=lambda _: {"quote": "the bills"},
            revision=lambda _: {"steps": []},
            plan=lambda prompt: {"steps": [] if "Request: Thanks" in prompt.messages[-1].text else FOLLOW_UP},
            intent=lambda _: {"intent": self.chance.choice(["talk", "talk", "change_plan"])},
        )
        given = {"tools": Bank().tools, "model": model}
        modes = {"planning": planning, "execution": execution, "hide": ["findings"]}
        policy = self.policy_file if has_policy else None
        owner = run(AsyncRoom.create("Pay the bills", plan=plan, policy=policy, **modes, **given))
        self.room = owner.view.room
        ana = run(AsyncRoom.open(self.room, token=run(owner.invite("Ana")), **given))
        self.handles, self.log = {"owner": owner, "Ana": ana}, Log(shared_database(), self.room)
        self.work("owner")
        self.look()

    # One rule with its own odds: Hypothesis picks rules evenly, and most moves would then be refused.
    @rule(chance=st.randoms(use_true_random=True), member=st.sampled_from(["owner", "Ana"]))
    def move(self, chance, member):
        self.chance, view = chance, self.view
        odds = {
            self.decide_on_a_wait: 10 * bool(view.waiting),
            self.release_the_call: 10 * bool(self.wire.held),
            self.answer_late: 2 * bool(self.wire.overdue),
            self.decide_anything: 1,
            self.retry_an_action: 2 * bool(view.actions),
            self.undo: 2 * bool(view.actions),
            self.edit: 2,
            self.say: 1 if view.waiting else 3,
            self.set_mode: 1.5,
            self.stop: 0.7,
            self.pause_or_resume: 8 if self.referee.is_held else 0.7,
        }
        chance.choices(list(odds), list(odds.values()))[0](member)
        if chance.random() < 0.7:
            self.appends_left = chance.randrange(4) if chance.random() < 0.2 else None
            self.work(chance.choice(list(self.handles)))
        self.look()

    def decide_on_a_wait(self, member):
        wait = self.chance.choice(self.view.waiting)
        fitting = [each for each in choices(wait.kind) if wait.action or each != "feedback"]
        likely = ["retry", "happened"] if wait.kind == "unknown" else ["accept"] * 3
        self.decide(
            member,
            self.chance.choice(fitting + likely),
            self.chance.choice([wait.id, wait.id, *wait.actions]),
        )

    def decide_anything(self, member):
        name = self.chance.choice("wa") + str(self.chance.randint(1, 6))
        self.decide(member, self.chance.choice([each for each in DECISIONS if each != "feedback"]), name)

    def retry_an_action(self, member):
        self.decide(member, "retry", self.chance.choice(self.view.actions).id)

    def decide(self, member, decision, name):
        wait = next((each for each in self.view.waiting if name in (each.id, *each.actions)), None)
        named = wait.actions if wait and name == wait.id else (name,)
        actions = [each for each in self.view.actions if each.id in named]
        action = next(iter(actions), None)
        if decision == "feedback" and action.tool != "pay":
            return  # The scripted model can only fill in a payment.
        details = {"text": '{"receipt": 1}'}
        if decision == "override" and action:
            details = {"tool": "pay", "arguments": self.chance.choice([GYM, RENT, THIEF])["arguments"]}
        elif decision == "override":
            details = {"plan": self.chance.choice(PLANS)}
        elif decision == "accept" and len(actions) > 1:
            details["leave_out"] = [each for each in named if self.chance.random() < 0.3]
        if not self.command(member, lambda room: room.decide(decision, name, **details)):
            return
        assert wait or decision == "retry", "a decision landed on nothing"
        for action in actions:
            is_left_out = action.id in details.get("leave_out", ())
            if is_left_out or (decision == "reject" and wait.kind == "action"):
                self.referee.turned_down.add(place_of(action))
            elif decision == "accept":
                self.referee.approvers[action.id].add(member)
            elif decision == "retry":
                self.referee.repeats_ordered[place_of(action)] += 1

    def say(self, member):
        text = self.chance.choice(["Thanks", "Pay the bills again"])
        if self.command(member, lambda room: room.say(text)):
            # Giving up on an unknown call turns a stopped room into a failed one, which takes new requests.
            assert not self.log.state().is_stopped, "a stopped room took a message"
            self.referee.is_stopped = False

    def undo(self, member):
        if self.wire.held and member == self.worker:
            return  # An undo waits its turn behind its own handle's call.
        action = self.chance.choice(self.view.actions)
        if self.command(member, lambda room: room.undo(action.id)):
            self.referee.repeats_ordered[action.step, action.item, action.id] += 1

    def edit(self, member):
        steps = [each.id for each in self.view.plan.steps]
        new = Step(
            **self.chance.choice([GYM, NOTE, THIEF])
            | {"id": f"new{len(self.view.earlier)}_{self.chance.randrange(3)}"}
        )
        one, other = self.chance.choice(steps), self.chance.choice([*steps, None])
        edit = self.chance.choice(
            [AddStep(new=new, before=other), DeleteStep(step=one), MoveStep(step=one, before=other)]
        )
        commands = [lambda room: room.edit(edit), AsyncRoom.return_to_plan, AsyncRoom.undo_edit]
        if self.command(member, self.chance.choice(commands)):
            self.referee.is_stopped = False

    def set_mode(self, member):
        mode = self.chance.choice(MODES)
        if self.command(member, lambda room: room.change_settings({"execution": mode})):
            assert member == "owner"
            self.referee.execution = mode

    def stop(self, member):
        if self.command(member, AsyncRoom.stop):
            # A finished request keeps its ending: only the words after it are dropped.
            self.referee.is_stopped, self.referee.is_held = self.log.state().is_stopped, False

    def pause_or_resume(self, member):
        was_held = self.referee.is_held
        if self.command(member, AsyncRoom.resume if was_held else AsyncRoom.pause):
            self.referee.is_held = not was_held

    def release_the_call(self, member):
        fate = self.chance.choices(FATES, [5, 4, 1, 2, 1])[0]
        if fate == "not sent":
            self.referee.bounced()
        self.runner.run(self.wire.release(fate))
        self.judge_the_held_call()

    def answer_late(self, member):
        self.runner.run(self.wire.answer_late(is_error=self.chance.random() < 0.25))

    def command(self, member, send):
        """Whether it was logged. Whoever gives an exact call has approved it."""
        before, is_refused = self.stored(), False
        try:
            self.runner.run(send(self.handles[member]))
        except BadInput:
            is_refused = True
        added = self.stored()[len(before) :]
        assert not (is_refused and added), "a refused command changed the log"
        for event in added:
            if isinstance(event, e.ActionProposed):
                self.referee.approvers[event.action.id].add(member)
        return bool(added)

    def work(self, member):
        room, self.has_crashed = self.handles[member], False
        if self.wire.held is None:
            self.worker = member
            self.runner.run(self.wire.advance(room))
            self.judge_the_held_call()
            assert self.wire.held or self.has_crashed or room.view.status != "working", "it is stuck"
        elif member != self.worker:
            self.appends_left, before = None, self.stored()
            self.runner.run(asyncio.wait_for(room.advance(), 60))
            assert self.stored() == before, "it worked on while another's call was out"
        self.appends_left = None

    def judge_the_held_call(self):
        if self.wire.held:
            self.referee.judge(self.wire.held.call, self.stored())

    def history(self):
        entries = self.log.entries("owner") if self.handles else []
        return [f"{each.seq} {each.actor} {each.event!r:.150}" for each in entries]

    def stored(self):
        self.log.catch_up()
        return [entry.event for entry in self.log.entries("owner")]

    def look(self):
        """Both handles and a fresh fold of the stored log agree."""
        for handle in self.handles.values():
            self.runner.run(handle.refresh())
        fresh = Log(shared_database(), self.room).catch_up()
        assert [handle._log.state() for handle in self.handles.values()] == [fresh, fresh]
        with shared_database().reading() as connection:
            assert connection.scalar(select(rooms.c.status).where(rooms.c.id == self.room)) == fresh.status
        self.view = self.handles["owner"].view
        self.referee.is_held &= fresh.paused is not None  # An ending lifts a pause.
        for step_id in {place[0] for place in self.referee.turned_down}:
            if self.view.plan.step(step_id) is None:
                self.referee.forget_step(step_id)


def test_the_rules_hold_whatever_people_and_processes_do(policy, engine):
    policy_file = policy(POLICY)
    quick = settings(
        max_examples=50 if engine == "sqlite" else 5,  # The rules are the same on both.
        stateful_step_count=30,
        suppress_health_check=list(HealthCheck),
        phases=[Phase.generate],
    )
    run_state_machine_as_test(lambda: Rooms(policy_file), settings=quick)
