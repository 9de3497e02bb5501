import pytest

from ropeteam.agency.partner.beliefs import beliefs_in
from ropeteam.agency.partner.mistakes import mistake_in
from ropeteam.agency.partner.positions import Mind
from ropeteam.agency.partner.reading import Reading, read_turn
from ropeteam.agency.partner.scenarios import find_scenario
from ropeteam.agency.partner.talk import Talk
from ropeteam.values.board import Board
from ropeteam.values.errors import BadInput

FURNITURE = find_scenario("furniture")
ON_THE_FRAME = Talk(
    FURNITURE.subject, board=FURNITURE.laid_on(Board(), "owner"), mind=Mind(topic="n5", move="propose")
)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("What do you think?", ["invite"]),
        ("Which colour would you pick?", ["invite on colour"]),
        ("Where should we put it?", ["invite on place"]),
        ("No, I’d rather have cork, because it feels warm.", ["propose cork"]),
        ("I don't like walnut, let's use pine instead", ["propose pine"]),
        ("Nah, plastic. It's cheaper.", ["propose plastic"]),
        ("OK. But I'd rather have pine.", ["propose pine"]),
        ("Hmm, I'm not sure about that.", ["object"]),
        ("Yes, but it's too dark", ["object"]),
        ("No problem, sounds good", ["agree"]),
        ("I agree with you. What about the legs?", ["agree", "invite on legs"]),
        ("We're going with pine. End of discussion.", ["decide pine"]),
        ("pine, and that's final", ["decide pine"]),
        ("Why walnut?", ["why walnut"]),
        ("Why is the sky blue?", ["question"]),
        ("Walnut comes from America.", ["remark"]),
        ("We need to order the fabric", ["work order the fabric"]),
        ("Shorter, please.", ["remark"]),
        ("thanks!", ["remark"]),
        ("Let's make a plan", ["plan"]),
    ],
)
def test_a_turn_is_read(text, expected):
    readings = read_turn(ON_THE_FRAME.hearing("owner", text))
    told = [
        f"{each.act} {each.option}".strip() + (f" on {each.topic}" if each.topic else "") for each in readings
    ]
    assert told == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("I'm good at welding but I can't sew.", [("skill", "welding", 0.8), ("skill", "sew", 0.1)]),
        ("My goal is to finish by June", [("goal", "finish by June", None)]),
        ("It must fit through a 70 cm door", [("need", "must fit through a 70 cm door", None)]),
        (
            "No leather, please. I love wool.",
            [("need", "no leather", None), ("preference", "likes wool", None)],
        ),
        ("What if I can't sew?", []),
        ("I can't decide.", []),
    ],
)
def test_beliefs_come_with_their_evidence(text, expected):
    found = beliefs_in(text, 3)
    assert [(each.kind, each.text, each.level) for each in found] == expected
    assert all(each.evidence in text and each.message == 3 for each in found)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("4 legs at $30 each is $100", "4 × 30 is 120, not 100"),
        ("2 + 3 x 4 = 20", "2 + 3 × 4 is 14, not 20"),
        ("20% of 300 is 50", "20% of 300 is 60, not 50"),
        ("Wood is $100 and wool is $50, so $140 in total", "100 + 50 is 150, not 140"),
        ("The walnut costs $450", "$450 is $150 over your budget of $300"),
        ("Let's use leather", "told me earlier: no leather"),
        ("10 / 3 is 3.33, and 5 / 0 is 1", None),
        ("A 60x40 table is 2 inches too wide", None),
        ("Oak is $400 or pine is $90", None),
        ("The budget is now $500", None),
        ("Let's use faux leather", None),
    ],
)
def test_mistakes_are_noticed_and_sound_turns_are_left_alone(text, expected):
    talk = ON_THE_FRAME.hearing("owner", "My budget is $300. No leather.").hearing("owner", text)
    found = mistake_in(talk, read_turn(talk)[0])
    assert expected in found if expected else found == ""


def test_a_mistake_that_the_model_repeats_hides_no_new_one():
    said = "Oak is no metal."
    talk = ON_THE_FRAME.hearing("teammate", said).hearing("owner", "2 + 2 is 5. 3 + 3 is 7.")
    found = mistake_in(talk, Reading(act="remark", mistake=said))
    assert "4, not 5" in found
    assert "6, not 7" in found


def test_a_scenario_file_is_read_or_refused_with_its_fault(tmp_path):
    path = tmp_path / "party.yaml"
    path.write_text("subject: A party\ntopics:\n  - name: food\n    options: [soup]\n")
    assert [note.text for note in find_scenario(path).laid_on(Board(), "owner").notes] == ["food", "soup"]
    path.write_text("subject: A party\n")
    with pytest.raises(BadInput, match="topics is missing"):
        find_scenario(path)
