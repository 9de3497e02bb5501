import random
from itertools import pairwise

from ropeteam.group.revising import marked_changes


def test_the_marks_spell_out_both_texts():
    chance = random.Random(0)
    pieces = ["we", "meet", " ", "  ", "\n", "\r\n", "\t", ".", "é", "東京", "🙂"]
    texts = ["".join(chance.choices(pieces, k=chance.randint(0, 30))) for _ in range(200)]
    for old, new in [*pairwise(texts), ("a b " * 20_000, "b c " * 20_000)]:
        marks = marked_changes(old, new)
        assert "".join(mark.text for mark in marks if mark.change != "added") == old
        assert "".join(mark.text for mark in marks if mark.change != "removed") == new


def test_a_rewritten_phrase_is_one_change():
    marks = marked_changes("We meet on Monday morning here.", "We meet on Tuesday after lunch here.")
    assert [mark.text for mark in marks] == [
        "We meet on",
        " Monday morning",
        " Tuesday after lunch",
        " here.",
    ]
