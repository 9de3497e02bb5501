"""Conversations as meetings and chats save them, and whose words count."""

import json
import shutil

import pytest

from ropeteam import BadInput
from ropeteam.agency import FastScorer, Turn, read_conversations
from ropeteam.agency.cues import own_words

SAID = [("Mia Ek", "I want slate. One thing: it lasts."), ("Tom", "Tiles & glue?")]


def turns(path):
    return [(turn.speaker, turn.text) for each in read_conversations(path)[0] for turn in each.turns]


def captions(cues, mark="."):
    return "".join(
        f"{n}\n00:00:0{n}{mark}000 --> 00:00:0{n}{mark}900\n{cue}\n\n" for n, cue in enumerate(cues, 1)
    )


@pytest.mark.parametrize(
    "cues",
    [
        ["Mia Ek: I want slate.", "Mia Ek: One thing: it\nlasts.", "Tom: Tiles &amp; glue?"],
        ["Mia Ek: I want slate.", "One thing: it lasts.", "[Music]", "Tom: <i>Tiles</i> & glue?"],
        ["<v Mia Ek>I want slate.</v>", "<v Mia Ek>One thing: it lasts.</v>\n<v.loud Tom>Tiles &amp; glue?"],
        ["[Mia Ek] I want slate. One thing: it lasts.", "(Tom)\nTiles & glue?"],
        ["- Mia Ek: I want slate. One thing: it lasts.\n- Tom: Tiles & glue?"],
    ],
)
def test_captions_become_turns(tmp_path, cues):
    (tmp_path / "a.vtt").write_text(f"WEBVTT\n\nNOTE Ann: a remark\n\n{captions(cues)}", encoding="utf-8-sig")
    (tmp_path / "a.txt").write_text(captions(cues, ","), encoding="utf-16", newline="\r\n")
    assert turns(tmp_path / "a.vtt") == turns(tmp_path / "a.txt") == SAID


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (captions(["I want slate."]), "names no speakers"),
        (captions(["A: one", "B: two"]).replace("00:00:02.000", "2 s"), "can't be read: 1 of 2"),
        ("speaker,text", "neither WebVTT nor SRT"),
    ],
)
def test_captions_that_cannot_be_scored_get_their_cause(tmp_path, text, cause):
    (tmp_path / "a.srt").write_text(text)
    with pytest.raises(BadInput, match=cause):
        turns(tmp_path / "a.srt")


def test_a_slack_export_zipped_or_not_and_any_part_of_it(tmp_path):
    def message(ts, user, text, **more):
        return {"type": "message", "ts": f"{ts}.000100", "user": user, "text": text, **more}

    users = [{"id": f"U{n}", "profile": {"real_name": name}} for n, name in enumerate(["Mia", "Tom", "Tom"])]
    files = {
        "users.json": users,
        "channels.json": [{"id": "C1", "name": "roof"}],
        "roof/2027-02-01.json": [
            message(1, "U0", "has joined", subtype="channel_join"),
            message(2, "U0", "Slate &amp; lead"),
            message(3, "U1", "Lunch?"),
            message(4, "U9", "Build passed", bot_id="B1"),
        ],
        "roof/2027-02-02.json": [message(5, "U2", "Too dear", thread_ts="2.000100")],
    }
    export = tmp_path / "export"
    (export / "roof").mkdir(parents=True)
    for name, records in files.items():
        (export / name).write_text(json.dumps(records))
    said = [("Mia", "Slate & lead"), ("Tom (U2)", "Too dear"), ("Tom (U1)", "Lunch?")]
    assert (
        turns(export) == turns(export / "roof") == turns(shutil.make_archive(export, "zip", export)) == said
    )
    assert turns(export / "roof/2027-02-01.json") == [said[0], ("Tom", "Lunch?")]
    assert read_conversations(export)[1] == ["Left out as notices or bots' messages: 2."]


@pytest.mark.parametrize(
    "pasted",
    [
        "```I want slate, because it lasts.\nassert cheap```",
        "> I want slate, because it lasts.",
        "“I want slate, because it lasts.”",
        "`we should prefer slate because`",
        'Traceback (most recent call last):\n  File "a.py", line 2\nValueError: you must pick one',
        "https://example.org/i-want-slate?because=1 <https://example.org|I want slate> <@U12>",
        ":thumbsup::skin-tone-2: 👍🏽 ❤️",
    ],
)
def test_what_is_pasted_is_not_the_speakers_own(pasted):
    texts = ("Morning.", f"{pasted}\nMorning.", pasted)
    plain, mixed, alone = (FastScorer().score_now([Turn(speaker="A", text=text)])[0] for text in texts)
    assert (mixed, alone.agency < 0.01) == (plain, True)


def test_a_table_that_puts_every_turn_in_quotation_marks_keeps_its_words(tmp_path):
    (tmp_path / "a.csv").write_text(
        "Author,Message\nMia,“I want slate.”\nTom,“Fine by me.”", encoding="utf-8"
    )
    assert turns(tmp_path / "a.csv") == [("Mia", "I want slate."), ("Tom", "Fine by me.")]


def test_decomposed_accents_read_as_composed_ones(tmp_path):
    (tmp_path / "a.csv").write_text("speaker,text\nMia,Ask Chloe\u0301.", encoding="utf-8")
    assert turns(tmp_path / "a.csv") == [("Mia", "Ask Chlo\u00e9.")]


def test_a_table_with_no_text_at_all_is_refused(tmp_path):
    (tmp_path / "a.csv").write_text("speaker,text\nMia,\nTom,", encoding="utf-8")
    with pytest.raises(BadInput, match="is empty"):
        turns(tmp_path / "a.csv")


def test_ordinary_words_stay():
    text = 'At 10:30:15 I want "dark oak": 2 > 1, a 5" leg or a 6" one.'
    assert own_words(text) == text


@pytest.mark.parametrize(
    "name", ["iPhone (2)", "Mia's iPad", "+44 20 7946 0000", "Dr. Jo Ek - Tiles Ltd | sales"]
)
def test_someone_who_calls_in_is_a_speaker_of_their_own(tmp_path, name):
    (file := tmp_path / "a.vtt").write_text(
        "WEBVTT\n\n" + captions(["Tom: Slate.", "and glue", f"{name}: No."])
    )
    assert turns(file) == [("Tom", "Slate. and glue"), (name, "No.")]


def test_an_unknown_voice_is_not_the_speaker_before(tmp_path):
    (file := tmp_path / "a.vtt").write_text("WEBVTT\n\n" + captions(["<v Tom>Slate.</v>", "<v >No.</v>"]))
    assert turns(file) == [("Tom", "Slate."), ("(no name)", "No.")]
    (file := tmp_path / "a.srt").write_text(
        captions(["Tom: Slate.", "First: it lasts.", "Yes.", ">> No."], ",")
    )
    assert turns(file) == [("Tom", "Slate. First: it lasts. Yes."), ("(no name)", "No.")]
