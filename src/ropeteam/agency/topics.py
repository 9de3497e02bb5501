"""A name for the subject that a turn raises."""

import re

from ropeteam.agency.cues import sentences_of, spelt_out

_NO_SUBJECT = frozenset(
    re.findall(
        r"\w+",
        """a about actually after agenda all also am an and another any anyone are as at be because been
        before best better both btw but by can choice could did different discuss do does either else
        everyone few first five for four from get go going good great had has have hear hello here hey
        hi how i idea ideas if in instead interested is it item just kind kindly last least less let
        like lot make many matter matters maybe me mind more most move moving much must my need needs
        next no not now of ok on one only opinion option options or other our out perhaps pick please
        point prefer preference question rather ready really recommend regarding right same second
        separately shall should since so some sort start still suggest sure take talk than thanks that
        the their them then there these they thing things think this those thoughts three to today too
        topic turning two type up us use very view want was way we well were what when where which who
        why will with would yes you your""",
    )
)
_WORD = r"([^\W\d_]{3,24})\b"
_PLACES = [
    re.compile(rf"\b(?={lead} {_WORD}(?: {_WORD}(?= ?[.,?:;!]| (?:i|we|should|is|be)\b|$))?)")
    for lead in (
        r"(?:about|for|on|to|with|regarding|discuss|now|next|is)[,:]? (?:the|our)",
        r"(?:what|which|regarding|about|on to|as for|thing[,:]|next[,:])",
        r"(?:the|our)",
        r"(?:a|an|some)",
    )
]


def topic_raised_in(text: str) -> str | None:
    """The word or two that the text seems to be about: `legs`, from "Now, what about the legs?"."""
    sentences = [spelt_out(each.text) for each in sentences_of(text) if "chats" not in each.cues]
    for sentence in sentences:
        for place in _PLACES:
            for found in place.finditer(sentence):
                if found[1] not in _NO_SUBJECT:
                    return " ".join(word for word in found.groups() if word and word not in _NO_SUBJECT)
    words = (word for sentence in sentences for word in re.findall(rf"\b{_WORD}", sentence))
    return next((word for word in words if word not in _NO_SUBJECT), None)
