from pydantic import BaseModel, SecretStr

from ropeteam.tools import tool
from ropeteam.tools.secrets import is_secret_name, secret_parameters


def test_names():
    secret = (
        "password newPassword passwd pin card_pin cvv api_key APIKey apikey access_token token client_secret"
    )
    plain = (
        "page_token nextPageToken max_tokens key sort_key shipping spin password_length secret_name author"
    )
    assert [name for name in secret.split() if not is_secret_name(name)] == []
    assert [name for name in plain.split() if is_secret_name(name)] == []


def test_schemas_mark_secrets_at_any_depth():
    properties = {
        "a": {"type": "string", "format": "password"},
        "b": {"anyOf": [{"writeOnly": True}, {"type": "null"}]},
        "c": {"$ref": "#/$defs/login"},
        "loop": {"$ref": "#/properties/loop"},
        "pin": {"type": "boolean"},
        "odd": True,
    }
    schema = {"properties": properties, "$defs": {"login": {"properties": {"password": {}}}}}
    assert secret_parameters(schema) == ("a", "b", "c")


def test_a_secret_is_found_behind_an_escaped_reference():
    schema = {
        "properties": {"login": {"$ref": "#/$defs/v1~1login"}},
        "$defs": {"v1/login": {"properties": {"password": {}}}},
    }
    assert secret_parameters(schema) == ("login",)


def test_a_function_has_declared_typed_and_named_secrets_and_hides_their_defaults():
    class Card(BaseModel):
        number: SecretStr

    @tool(secrets="answer")
    def log_in(user: str, answer: str, card: Card, word: SecretStr | None, password: str = "hunter2"): ...

    assert log_in.spec.secrets == ("answer", "card", "word", "password")
    assert "hunter2" not in repr(log_in.spec)
