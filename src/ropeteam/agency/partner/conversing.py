"""What the teammate says that takes no side: answers, acknowledgements, recaps and corrections."""

from ropeteam.agency.lasting import lasting_parts
from ropeteam.agency.partner import cues
from ropeteam.agency.partner.arguing import Arguing
from ropeteam.agency.partner.draft import Draft
from ropeteam.agency.partner.mistakes import is_allowed, mistake_in, wrong_sums
from ropeteam.agency.partner.phrases import shortened
from ropeteam.agency.partner.policy import opening_move
from ropeteam.agency.partner.prompts import decisions
from ropeteam.agency.partner.reading import Reading
from ropeteam.agency.partner.sums import spelt, sum_in
from ropeteam.values.words import listed


def speak_up(draft: Draft, reading: Reading) -> bool:
    """Correct its own mistakes, and the partner's. True if the partner has made one."""
    talk = draft.talk
    for wrong in wrong_sums(talk.last_reply):
        if not any(wrong in said for said in talk.own_words):
            draft.say("own_sum", sum=wrong)
    needs = [each for each in draft.content.limits if each.kind == "need"]
    for position in draft.mind.positions:
        option = draft.words_of(position.option)
        if not is_allowed(option, needs) and not draft.board.decision_on(position.topic):
            draft.say("own_mistake", option=option)
            draft.step_back(position)
            draft.ask(None)
    if mistake := mistake_in(talk, reading):
        draft.say_freely(mistake)
    if draft.lines:
        draft.move, draft.has_corrected = "correct", True
    return bool(mistake)


async def converse(draft: Draft, reading: Reading) -> None:
    talk, at_hand = draft.talk, draft.board.note(draft.mind.topic)
    needs = [each.text for each in talk.beliefs if each.message == talk.number and each.kind == "need"]
    has_withdrawn = at_hand and talk.mind.position_on(at_hand.id) and not draft.mind.position_on(at_hand.id)
    if reading.act == "recap":
        recap(draft)
    elif reading.act == "remark" and at_hand and has_withdrawn:
        await Arguing(draft, at_hand).make(opening_move(draft.dials))
    elif reading.act == "remark" and (needs or lasting_parts(talk.turn.text, in_chat=True)):
        draft.say("noted" if needs else "understood", things=listed(needs))
    elif cues.found(cues.ABOUT_ME, talk.turn.text):
        draft.say("beliefs")
    elif reading.act == "question" and (worked := sum_in(talk.turn.text)):
        draft.say_freely(f"{worked.working} is {spelt(worked.value)}.")
    else:
        draft.move = "answer"
        draft.ask(None)
        draft.say_freely(shortened(await draft.content.answer(), talk.word_limit))


def recap(draft: Draft) -> None:
    decided, left = decisions(draft.board), [each.text for each in draft.board.open_topics]
    draft.say("decided_so_far" if decided else "nothing_decided", things=listed(decided))
    draft.say("left_open" if left else "next", things=listed(left))
