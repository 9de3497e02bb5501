"""Moves in words. The frames are fixed and the model's content fills them, so words never belie a move."""

from typing import NamedTuple

from ropeteam.values.words import capital

# Each has a few wordings, which take turns. `{because}` is a reason with its link, or nothing.
_FRAMES: dict[str, tuple[str, ...]] = {
    "agenda": ("Let's work this out together. I've put {topics} on the board.",),
    "begin": ("Happy to work on this with you. What would you like to decide first?",),
    "ask": ("What would you like for the {topic}?", "What do you have in mind for the {topic}?"),
    "ask_instead": ("What would you like instead?", "What would suit you better?"),
    "options": (
        "For the {topic}, we could go with {option} or {other}.",
        "Two options for the {topic} are {option} and {other}.",
    ),
    "one_option": ("For the {topic}, one option is {option}.",),
    "merit": ("{Option} could work{because}.",),
    "which": ("Which do you prefer?", "Which appeals to you?"),
    "prefer": (
        "For the {topic}, I'd like {option}{because}.",
        "For the {topic}, I prefer {option}{because}.",
        "My choice for the {topic} is {option}{because}.",
    ),
    "opinion": ("What do you think?", "How does that sound?", "Would that work for you?"),
    "counter": ("I'd prefer {option} myself{because}.",),
    "alternative": ("{Other} is one option, and {option} is another.",),
    "disagree": ("I don't agree about {other}.", "I don't think {other} would be the better choice."),
    "disagree_plainly": ("I see it differently.", "I don't agree."),
    "hold": (
        "I still prefer {option}{because}.",
        "I'm sticking with {option}{because}.",
        "I still think we should choose {option}{because}.",
    ),
    "hold_mildly": (
        "We could still go with {option}{because}.",
        "{Option} is still an option worth keeping{because}.",
    ),
    "justify": ("I suggest {option}{because}.", "I favour {option}{because}."),
    "hunch": ("{Option} is only a hunch of mine.",),
    "your_call": ("I'll leave the {topic} to you. Which shall it be?",),
    "fair": ("You have a point.", "That's fair."),
    "concede": ("All right, let's go with {option}, as you suggest{because}.",),
    "withdraw": ("All right, I'll drop {option}.",),
    "compromise": (
        "Let's meet in the middle: how about {option}?",
        "Here's a compromise: what if we go for {option}?",
    ),
    "revise": ("Let me rethink that. How about {option} instead?",),
    "agree": ("I agree with you on {option}{because}.", "Good idea, I'm with you on {option}{because}."),
    "go_along": ("All right, {option}.", "Okay, {option}."),
    "confirm": ("Shall I put that down as decided?", "Shall we settle on that?"),
    "settle": ("That's decided: {option} for the {topic}.", "Settled: {option} for the {topic}."),
    "overruled": ("It's your call.",),
    "stands": ("We've decided on {option} for the {topic}.",),
    "change": ("Do you want to change that to {other}?",),
    "unchanged": ("All right, I'll leave the board as it is.",),
    "reopen": ("What would you like to change it to?",),
    "all_settled": ("That settles everything on the board. Shall I make a plan of it?",),
    "next": ("What would you like to take up next?", "What's next?"),
    "own_mistake": ("I suggested {option}, which goes against that, so I take it back.",),
    "own_sum": ("I made a mistake earlier: {sum}.",),
    "decided_so_far": ("So far we have decided on {things}.",),
    "nothing_decided": ("Nothing is decided yet.",),
    "left_open": ("Still open: {things}.",),
    "noted": ("I'll keep that in mind: {things}.", "Good to know: {things}."),
    "understood": ("Understood.", "All right."),
    "beliefs": (
        "What I believe about you is for you alone: type /me, or look beside the board on the page.",
    ),
    "lost": ("I'm not sure what to say to that. Could you put it another way?",),
    "hand_over": ("That suits your skills ({skill}). Would you like to {task}?",),
    "cannot": ("I have no tool here to {task}. Could you take that on?",),
    "take": ("I can take that on. Shall I {task}?",),
    "relieve": ("You said that isn't your strength. Shall I {task} instead?",),
    "theirs": ("Thanks. It's on the board as yours: {task}.",),
    "mine": ("It's on the board as mine: {task}. I'll do it once it's in a plan that you have accepted.",),
    "needs_another": (
        "I have no tool to {task}, and you said it isn't your strength, so we need someone else.",
    ),
    "unclaimed": ("All right, I've left it open on the board.",),
}


class Line(NamedTuple):
    text: str
    is_courtesy: bool = False
    """Whether it can go, for someone who wants short replies."""


def worded(frame: str, turn: int, *, reason: str = "", **slots: str) -> str:
    wordings = _FRAMES[frame]
    capitals = {capital(name): capital(words) for name, words in slots.items()}
    because = f", because {reason}" if reason else ""
    return wordings[turn % len(wordings)].format(because=because, **slots, **capitals)


def joined(lines: list[Line], word_limit: int | None) -> str:
    kept = list(lines)
    for line in reversed(lines):
        is_long = word_limit is not None and sum(len(each.text.split()) for each in kept) > word_limit * 0.6
        if is_long and line.is_courtesy and len(kept) > 1:
            kept.remove(line)
    return " ".join(line.text for line in kept)
