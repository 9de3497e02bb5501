import pytest
from pydantic import BaseModel, SecretStr

from ropeteam.text.parameters import argument_problems
from ropeteam.tools.decorator import tool
from ropeteam.tools.mcp_server import secrets_among
from ropeteam.tools.secrets import is_secret_name, secret_parameters
from ropeteam.values.tool import ToolSpec

LOGIN = {"type": "object", "properties": {"user": {"type": "string"}, "password": {"type": "string"}}}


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


@pytest.mark.parametrize(
    "root",
    [
        {"$ref": "#/$defs/login"},
        {"$ref": "#/$defs/alias"},
        {"allOf": [{"$ref": "#"}, {"$ref": "#/$defs/login"}]},
        {"oneOf": [{"properties": {"user": {}}}, LOGIN]},
        {"properties": {"user": {}}, "anyOf": [{"allOf": [LOGIN]}]},
        {"if": {"required": ["user"]}, "then": LOGIN},
        {"dependentSchemas": {"user": LOGIN}},
    ],
)
def test_a_secret_is_found_however_the_root_is_put_together(root):
    definitions = {"login": LOGIN, "alias": {"$ref": "#/$defs/login"}}
    assert secret_parameters({**root, "$defs": definitions}) == ("password",)


def test_a_switch_is_no_secret_and_a_map_or_tuple_may_hold_one():
    properties = {
        "pin": {"anyOf": [{"type": "boolean"}, {"type": "null"}]},
        "hosts": {"patternProperties": {".*": LOGIN}},
        "pair": {"items": [{"type": "string"}, LOGIN]},
    }
    assert secret_parameters({"properties": properties}) == ("hosts", "pair")


def test_a_rule_on_all_the_arguments_quotes_no_secret():
    spec = ToolSpec(name="log_in", parameters={"oneOf": [{"required": ["user"]}]}, secrets=("password",))
    assert argument_problems(spec, {"password": "otter88"}) == ["the value fails the schema's 'oneOf' rule"]


@pytest.mark.parametrize(
    ("name", "value", "secret"),
    [
        ("DB_PASSWORD", "otter", "otter"),
        ("ACME_PASS", "otter", "otter"),
        ("WEATHER_KEY", "plain-words", "plain-words"),
        ("API_KEY_PROD", "plain-words", "plain-words"),
        ("ACME", "Zq81xK0pLw3m", "Zq81xK0pLw3m"),
        ("Authorization", "Bearer plain-words", "plain-words"),
        ("Authorization", "Basic c2FtOm90dGVyODg=", "otter88"),
        ("Cookie", "theme=dark; sid=plain-words", "plain-words"),
        ("Mcp-Session-Id", "plain-words", "plain-words"),
        ("DATABASE_URL", "postgres://sam:ott%40er@db/shop", "ott@er"),
        ("ALERT_HOOK", "https://example.com/in/Zq81xK0pLw3mZq81xK0p", "Zq81xK0pLw3mZq81xK0p"),
        ("BASE_URL", "https://example.com/?sig=plain-words", "plain-words"),
        ("EXTRA", '{"headers": {"X-Api-Key": "plain-words"}}', "plain-words"),
    ],
)
def test_a_servers_secret_is_known_by_its_name_or_its_looks(name, value, secret):
    assert secret in secrets_among([(name, value)], (), "")


def test_a_servers_arguments_and_address_may_hold_secrets():
    args = [
        "--api-key",
        "otter-1",
        "--token=otter-2",
        "--header",
        "Authorization: Bearer otter-3",
        "/srv/a1b2c3",
    ]
    found = secrets_among([], args, "https://example.com/mcp?key=otter-4&team=blue")
    assert found == {"otter-1", "otter-2", "otter-3", "otter-4"}


def test_a_servers_settings_are_no_secrets():
    settings = {
        "DEBUG": "1",
        "USE_TOKEN": "true",
        "AUTH": "oauth",
        "TOKEN_BUDGET": "8000",
        "NOTES": "/tmp/a1b2c3d4/notes",
        "PWD": "/home/sam",
        "TOKEN_FILE": "secrets/token1.json",
        "GOOGLE_APPLICATION_CREDENTIALS": "C:\\keys\\google.json",
        "TZ": "Europe/Berlin",
        "DEFAULT": "gpt-4o-mini",
        "JIRA_LOGIN": "sam2b4c@example.com",
        "JIRA_PROJECT_KEY": "WEBSITE2",
        "NOTION_PAGE_ID": "9f8e7d6c5b4a39281706f5e4d3c2b1a0",
        "TOKEN_URL": "https://example.com/oauth/token",
        "Content-Type": "application/json",
        "X-Api-Version": "2024-06-01",
    }
    assert secrets_among(settings.items(), ["-y", "server@1.2.3", "--no-auth", "--port", "8080"], "") == set()
