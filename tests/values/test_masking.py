import pytest

from ropeteam.values.masking import MASK, Masker, secrets_in_text


@pytest.mark.parametrize(
    ("text", "secrets"),
    [
        ("My ID is 54321, and the password is PWD2023. Buy euros.", {"PWD2023"}),
        ("log in with password swordfish9 and pay", {"swordfish9"}),
        ('Password: "two words" please', {"two words"}),
        ("the password for my account is swordfish", {"swordfish"}),
        ("api_key=abc-def, PIN 0420", {"abc-def", "0420"}),
        ("Password: as given in the request. The PIN is wrong.", set()),
        ("reset my password today", set()),
    ],
)
def test_secrets_are_found_in_what_people_write(text, secrets):
    assert secrets_in_text(text, ["password", "api_key"]) == secrets


def test_a_short_secret_is_masked_only_where_it_stands_alone():
    assert Masker(["420"]).value({"a": "pin 420, card 94201", "b": [420, 4200]}) == {
        "a": f"pin {MASK}, card 94201",
        "b": [MASK, 4200],
    }


def test_a_secret_is_masked_inside_json_text_too():
    assert Masker(['pa"ssé12']).text('{"p": "pa\\"ss\\u00e912"}') == f'{{"p": "{MASK}"}}'
