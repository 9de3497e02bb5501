import pytest

from ropeteam.models.json_replies import read_json

ITEM = {"type": "object", "properties": {"n": {"type": "integer", "minimum": 1}, "note": {"type": "string"}}}
SCHEMA = {
    "type": "object",
    "properties": {"item": {"anyOf": [ITEM, {"type": "string"}]}},
    "required": ["item"],
}


@pytest.mark.parametrize(
    "reply",
    [
        '```json\n{"item": {"n": 1}}\n```',
        'As in [1], {this} is it: {"item": {"n": 1}}. Anything else?',
        '<think>Perhaps {"item": "x"}</think>{"item": {"n": 1}}',
        '{"item": {"n": 1, "note": null}}',
    ],
)
def test_json_is_found_and_tidied(reply):
    reading = read_json(reply, SCHEMA)
    assert (reading.text, reading.problem) == ('{"item": {"n": 1}}', None)


@pytest.mark.parametrize(
    "reply", ["", "No.", '{"item": null}', '{"x": {"item": "a"}, "y', '{"item": NaN}', "[" * 9999]
)
def test_unusable_replies(reply):
    assert not read_json(reply, SCHEMA).usable


def test_a_broken_range_is_left_to_the_caller():
    reading = read_json('{"n": 0}', ITEM)
    assert (reading.usable, reading.problem) == (True, '$.n breaks the rule {"minimum": 1}')


def test_a_schema_with_a_pattern_that_python_cannot_read_takes_any_json():
    assert read_json('{"a": 1}', {"patternProperties": {r"\p{L}": {"type": "integer"}}}).usable
