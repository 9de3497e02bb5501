import random

from PIL import Image
from playwright.sync_api import expect

from ropeteam import Reply
from ropeteam.values.model import Token
from tests.reliance.advisers import CAPITAL, adviser
from tests.web.on_page import press
from tests.web.test_accessibility import flaws_of

TOKENS = [("<b>Canberra</b> was a", 0), (" compromise", -1.5), (" inland", -3)]
SCORED = Reply(
    text="".join(text for text, _ in TOKENS),
    tokens=[Token(text=text, logprob=logprob, alternatives={}) for text, logprob in TOKENS],
)


def opened(serve):
    model = adviser(0.55, explanation=lambda _: SCORED, solution=lambda _: "Counted.\nAnswer: 4")
    served = serve(model)
    return served, model, served.open(request="How many legs has a cat?", purpose="advice")


def test_no_route_gives_the_advice_before_the_first_answer(serve):
    served, _, room = opened(serve)
    questions = f"rooms/{room}/advice/questions"
    served.send(questions, text=CAPITAL.text, choices=CAPITAL.choices, answer_first=True)
    ana, eve = (
        served.client(served.invite(room, "Ana")),
        served.client(served.invite(room, "Eve", observer=True)),
    )
    pages = [f"/rooms/{room}{tab}" for tab in ("", "/plan", "/history")]
    data = [f"/api/rooms/{room}{end}" for end in ("", "/history.json", "/history.md", "/advice/trials.csv")]

    def sees_advice(client):
        return any("compromise" in client.get(path).raise_for_status().text for path in pages + data)

    assert not sees_advice(ana)
    ana.post(f"/api/{questions}/q2/answers", json={"stage": "first", "answer": "A"}).raise_for_status()
    assert [sees_advice(client) for client in (ana, eve, served.api)] == [True, False, False]
    assert ana.post(f"/api/{questions}", json={"text": "Q", "image": "bm90IG9uZQ=="}).status_code == 400


def test_answering_first_on_the_page_with_a_large_photo(serve, visit, tmp_path):
    served, model, room = opened(serve)
    Image.frombytes("RGB", (700, 600), random.Random(0).randbytes(700 * 600 * 3)).save(tmp_path / "map.png")
    page = visit(served, f"/rooms/{room}")
    page.get_by_label("Your question").fill(CAPITAL.text)
    press(page, "Options")
    page.get_by_label("Choices").fill("\n".join(CAPITAL.choices) + "\n")
    page.get_by_label("Image").set_input_files(tmp_path / "map.png")
    page.get_by_label("Answer first").check()
    press(page, "Ask")
    card = page.locator("#q2")
    for choice, sure, button in (
        ("Perth", "40%", "Answer and see the advice"),
        ("Canberra", "80%", "Give final answer"),
    ):
        expect(card.get_by_role("button", name=button)).to_be_visible()
        card.get_by_label(choice).check()
        card.get_by_label(sure).check()
        press(card, button)
    expect(card.locator(".advice .text")).to_have_text(
        "<b>Canberra</b> was a compromise (unsure) inland (very unsure)"
    )
    expect(card.locator("img")).to_have_js_property("naturalWidth", 700)
    assert model.prompts[-1].has_images
    press(card, "Enter the truth")
    card.get_by_label("Canberra").check()
    press(card, "Save")
    expect(page.locator("#record")).to_contain_text(
        "You were right on 0 of 1 alone, and on 1 after the advice."
    )
    assert flaws_of(page) == []
