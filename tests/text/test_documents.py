import pytest

from ropeteam import BadInput
from ropeteam.text.documents import parse_json, parse_toml, parse_yaml

DOUBLING = "a0: &a0 [x]\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}]\n" for n in range(35))


@pytest.mark.parametrize(
    ("parse", "text", "cause"),
    [
        (parse_yaml, "a: 1\nb: !!bool maybe", "doesn't fit its tag !!bool at line 2"),
        (parse_yaml, "a: !!timestamp soon", "doesn't fit its tag !!timestamp"),
        (parse_yaml, "a: !!int ''", "doesn't fit its tag !!int"),
        (parse_yaml, "a: !!map 1", "expected a mapping"),
        (parse_yaml, "a: &a {b: 1}\nc: {!!merge <<: *a}", "not valid YAML"),
        (parse_yaml, "a: {{find.card}}", "braces where a key should be; put them in quotes at line 1"),
        (parse_yaml, DOUBLING + "? [*a35]\n: x", "where a key should be"),
        (parse_yaml, f"[&a {'x' * 10_000}{', *a' * 300}]", "limit of 2,000,000 characters"),
        (parse_yaml, "a:\n\tb: 1", "line 2. Indent with spaces"),
        (parse_yaml, "a: 1\na: 2", "gives the key 'a' twice"),
        (parse_json, '{"b": 0, "a": 1, "a": 2}', "gives the key 'a' twice"),
        (parse_json, '{"\\ud800": 1}', "not valid Unicode"),
        (parse_json, "9" * 400, "number that is too long"),
        (parse_json, '"' + '\\"' * 400_000, "Unterminated string"),
        (parse_toml, f"a = {'9' * 5000}", "number that is too long"),
        (parse_toml, f"a = 0x{'f' * 5000}", "number that is too long"),
        (parse_toml, "a." * 400_000 + "a = 1", "nested deeper"),
        (parse_toml, '[ "a" ' + ". 'b' " * 100_000 + "]", "nested deeper"),
    ],
    ids=lambda given: str(getattr(given, "__name__", given))[:24],
)
def test_a_trap_is_refused_with_its_cause(parse, text, cause):
    with pytest.raises(BadInput, match=cause):
        parse(text, "It")


@pytest.mark.parametrize("quote", ['"', "'", '"""', "'''"])
def test_dots_in_tomls_texts_and_comments_are_no_keys(quote):
    dots = "a." * 100
    assert parse_toml(f"# it's {dots}\nb.c = {quote}{dots}{quote}", "It") == {"b": {"c": dots}}


def test_aliases_and_tags_that_fit_are_read():
    assert parse_yaml("a: &a [!!str 1, !!float 2]\nb: *a", "It") == {"a": ["1", 2.0], "b": ["1", 2.0]}
