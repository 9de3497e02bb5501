"""A ballot's result and votes in words."""

from collections.abc import Callable

from ropeteam.group.ballot import SCALE, Result, Subject, Vote
from ropeteam.text.words import listed


def verdict(subject: Subject, result: Result, called: Callable[[str], str] = str) -> str:
    """`called` gives what readers call a member."""
    stances = f"{result.count('approve')} for, {result.count('object')} against"
    stances += f", {abstaining} abstaining" if (abstaining := result.count("abstain")) else ""
    winners = listed([f"“{subject.named(option)}”" for option in result.winners])
    match result.outcome:
        case "approved" | "rejected":
            return f"{result.outcome.capitalize()}: {stances}."
        case "vetoed":
            return f"Vetoed by {listed([called(vote.member) for vote in result.objections])}: {stances}."
        case "chosen":
            return f"{winners} was chosen."
        case "scored":
            spread = result.standings[0].spread
            return f"Scored {spread.mean:.1f} of {SCALE[-1]}, from {spread.low:.1f} to {spread.high:.1f}."
        case "tie":
            return f"A tie{f' between {winners}' if winners else f': {stances}'}. Nothing was decided."
    if len(result.votes) >= result.quorum:
        return "Too few votes: all who voted abstained. Nothing was decided."
    return f"Too few votes: {len(result.votes)}, and the quorum is {result.quorum}. Nothing was decided."


def vote_words(subject: Subject, vote: Vote) -> str:
    """A vote without its member and reason."""
    if vote.stance:
        return vote.stance
    if vote.ranking:
        return " > ".join(" = ".join(map(subject.named, group)) for group in vote.ranking)
    return "; ".join(
        (f"{subject.named(option)}: " if subject.options else "")
        + ", ".join(f"{criterion} {score:g}" for criterion, score in scores.items())
        for option, scores in vote.scores.items()
    )


def vote_line(subject: Subject, vote: Vote, called: Callable[[str], str]) -> str:
    reason = f" (“{' '.join(vote.reason.split())}”)" if vote.reason else ""
    return f"{called(vote.member)}: {vote_words(subject, vote)}{reason}"
