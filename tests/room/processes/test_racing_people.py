"""Several processes in one room at once, or far apart in time."""

from tests.room.bank import GYM, RENT
from tests.room.processes.desk import AFTER, BEFORE

TWO_PEOPLE = '[[rule]]\ntool = "pay"\nthen = "ask"\napprovals = 2'


def at_once(desk, owners, anas):
    """Both have read the open wait before either appends."""
    token, mishap = desk.invite("Ana"), "meet before decided"
    both = [
        desk.begin_deciding("w1", owners, MISHAP=mishap),
        desk.begin_deciding("w1", anas, MISHAP=mishap, ROPETEAM_TOKEN=token),
    ]
    return [running.finish() for running in both]


def test_two_people_accepting_at_once_pay_once(desk):
    desk.open(RENT)
    outcomes = at_once(desk, "accept", "accept")
    assert sorted("already logged" in each.stderr for each in outcomes) == [False, True]
    assert (len(desk.logged("decided")), desk.reached(BEFORE)) == (1, 1)
    assert desk.command("show").room["status"] == "done"


def test_of_opposite_decisions_one_wins_and_the_other_is_told(desk):
    desk.open(RENT)
    accepting, rejecting = at_once(desk, "accept", "reject")
    (decided,) = desk.logged("decided")
    owner_won = decided.actor == "owner"
    loser = rejecting if owner_won else accepting
    assert (loser.code, desk.paid) == (2, ["landlord"] if owner_won else [])
    assert f"already decided: {'accept' if owner_won else 'reject'}, by {decided.actor}" in loser.stderr


def test_two_needed_approvals_at_once_both_count_and_pay_once(desk):
    desk.open(RENT, policy=TWO_PEOPLE)
    at_once(desk, "accept", "accept")
    assert {record.actor for record in desk.logged("decided")} == {"owner", "Ana"}
    assert (desk.command("show").room["status"], desk.reached(BEFORE)) == ("done", 1)


def test_two_resumes_at_once_send_a_cleared_call_once(desk):
    desk.open(RENT)
    desk.decide("w1", "accept", MISHAP="kill after decided")
    both = [desk.begin("resume", desk.room, MISHAP="meet before action_started") for _ in range(2)]
    assert 0 in [running.finish().code for running in both]
    assert (len(desk.logged("action_started")), desk.reached(BEFORE)) == (1, 1)


def test_a_decision_sent_twice_does_not_approve_the_next_action(desk):
    desk.open(RENT, GYM)
    desk.decide("w1", "accept")
    log = desk.log
    for name in ("w1", "a1"):
        again = desk.decide(name, "accept")
        assert (again.waits, "already logged" in again.stderr) == ([("w2", "action")], True)
    assert (desk.log, desk.paid) == (log, ["landlord"])


def test_a_decision_that_comes_before_its_question_is_refused_and_not_kept(desk):
    desk.open(RENT, GYM)
    assert desk.decide("w2", "accept").code == 2
    assert (desk.decide("w1", "accept").waits, desk.paid) == ([("w2", "action")], ["landlord"])


def test_bundled_decisions_out_of_order_run_in_the_plans_order(desk):
    assert len(desk.open(RENT, GYM, execution="adaptive").waits) == 2
    assert (desk.decide("w2", "accept").waits, desk.paid) == ([("w1", "action")], [])
    assert (desk.decide("w1", "accept").code, desk.paid) == (0, ["landlord", "gym"])


def test_days_of_silence_approve_nothing_and_a_decision_still_lands(desk):
    desk.open(RENT)
    assert (desk.command("resume", DAYS_LATER="9").waits, desk.paid) == ([("w1", "action")], [])
    decided = desk.decide("w1", "accept", DAYS_LATER="9")
    assert (decided.code, desk.paid) == (0, ["landlord"])
    assert "Restarted the stdio servers" in decided.stderr
    assert desk.log[-1].at - desk.log[0].at > 8 * 86_400


def test_a_resume_leaves_a_live_call_alone(desk):
    desk.open(RENT)
    running = desk.accept_and_hold(BEFORE)
    resumed = desk.command("resume")
    assert (resumed.room["status"], resumed.statuses, resumed.waits) == ("working", ["started"], [])
    desk.lift_gates()
    assert (running.finish().code, desk.reached(BEFORE)) == (0, 1)


def test_a_live_call_past_its_deadline_is_unknown_until_its_result_comes(desk):
    desk.open(RENT)
    running = desk.accept_and_hold(AFTER)
    overdue = desk.command("resume", DAYS_LATER="1")
    assert (overdue.statuses, "by the deadline" in overdue.reasons) == (["unknown"], True)
    desk.lift_gates()
    finished = running.finish()
    assert (finished.code, finished.statuses, desk.paid) == (0, ["done"], ["landlord"])


def test_a_stop_during_a_call_keeps_its_result_and_sends_no_more(desk):
    desk.open(RENT, GYM)
    running = desk.accept_and_hold(BEFORE)
    desk.command("stop")
    desk.lift_gates()
    stopped = running.finish()
    assert (stopped.room["status"], stopped.statuses, desk.paid) == ("stopped", ["done"], ["landlord"])


def test_several_first_runs_at_once_share_an_empty_home(desk, home):
    args = desk.run_args(GYM, execution="auto")
    assert not home.exists()
    outcomes = [running.finish() for running in [desk.begin(*args) for _ in range(5)]]
    assert ([each.code for each in outcomes], len(desk.paid)) == ([0] * 5, 5)
    listed = desk.begin("rooms").finish().room["rooms"]
    assert {each["room"] for each in listed} == {each.room["room"] for each in outcomes}
