import pytest

from ropeteam.tools.effects import infer_effect, judge_effect

NAMES = {
    "read": """card_debt git_status git_diff git_log getUserProfile bank.get_balance mcp__mail__list_messages
        get_order order_status issues_list list_deleted_files check_balance look_up_price exchange_rate
        search_flights list_users_and_teams pull_request_read email_get get_payment_status""",
    "write": """set_alarm write_file git_commit git_add git_checkout create_note updateIssueTitle log_in
        mark_as_read get_or_create_user search_and_replace create_draft_email update_status add_to_list""",
    "irreversible": """get_and_delete_x list_then_purge check_out checkOut pay_card sendEmail bank.transfer
        book_flight make_payment create_order add_comment git_push files.delete cookie_clear run_command
        frobnicate forgive_debt transfer_balance zap_list list_and_zap return_item order_pizza
        slack_post_message delete.list exchange_currency email_search_results löschen""",
}


@pytest.mark.parametrize("effect", NAMES)
def test_a_name_alone(effect):
    assert {name: infer_effect(name) for name in NAMES[effect].split() if infer_effect(name) != effect} == {}


@pytest.mark.parametrize(
    ("name", "description", "effect"),
    [
        ("delete_all", "Lists things. Read-only and harmless.", "irreversible"),
        ("set_alarm", "Returns the alarm.", "write"),
        ("pay_balance", "Shows the balance.", "irreversible"),
        ("card_debt", "The debt on a card.", "read"),
        ("outstanding", "This tool returns what is owed.", "read"),
        ("book_search", "Search the catalogue.", "read"),
        ("get_report", "Fetches the report and then deletes it.", "irreversible"),
        ("get_quote", "Get a quote. Charges the account $5.", "irreversible"),
        ("read_mail", "Reads a mail and marks it as read.", "write"),
        ("list_files", "Lists files. It does not modify or delete them. Use delete_file for that.", "read"),
        ("update_plan", "Permanently replaces the plan.", "irreversible"),
        ("move_meeting", "Moves a meeting. It will also email the guests.", "irreversible"),
        ("move_meeting", "Moves a meeting. Email the guests first.", "write"),
        ("query", "Run any SQL statement.", "irreversible"),
        ("query", "Run a read-only SQL query.", "read"),
    ],
)
def test_a_description_settles_doubt_or_tightens_but_never_loosens(name, description, effect):
    assert infer_effect(name, description) == effect


@pytest.mark.parametrize(
    ("name", "read_only", "destructive", "untrusted", "trusted"),
    [
        ("frobnicate", None, None, "irreversible", "irreversible"),
        ("frobnicate", True, None, "irreversible", "read"),
        ("frobnicate", False, False, "irreversible", "write"),
        ("frobnicate", False, None, "irreversible", "irreversible"),
        ("get_thing", None, None, "read", "read"),
        ("get_thing", False, False, "write", "write"),
        ("get_thing", False, None, "irreversible", "irreversible"),
        ("set_alarm", True, None, "write", "read"),
        ("set_alarm", False, None, "write", "write"),
        ("set_alarm", False, True, "irreversible", "irreversible"),
        ("send_email", False, False, "irreversible", "irreversible"),
        ("create_payment", False, False, "irreversible", "irreversible"),
    ],
)
def test_only_a_trusted_server_can_make_a_tool_milder(name, read_only, destructive, untrusted, trusted):
    hints = {"read_only": read_only, "destructive": destructive}
    assert [judge_effect(name, "", **hints, trusted=trust)[0] for trust in (False, True)] == [
        untrusted,
        trusted,
    ]


def test_the_basis_says_whether_hints_decided():
    assert judge_effect("get_x", "", read_only=True, destructive=None, trusted=True) == ("read", "hinted")
    assert judge_effect("get_x", "", read_only=True, destructive=None, trusted=False) == ("read", "inferred")
