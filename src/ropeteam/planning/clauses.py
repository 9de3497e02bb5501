"""Cutting a request into the things that it asks for."""

import re

from ropeteam.planning.verbs import ALSO_NOUNS, FAMILY, base_verb

_QUOTED = re.compile(
    r"\"[^\"]{0,2000}\"|“[^”]{0,2000}”|‘[^’]{0,2000}’|`[^`]{0,2000}`|\([^()]{0,300}\)"
    r"|(?<!\w)'(?:[^']|(?<=\w)'(?=\w)){0,2000}+'(?!\w)"
)
_SENTENCE_END = re.compile(
    r"(?<!\bMr)(?<!\bMs)(?<!\bDr)(?<!\bSt)(?<!\bMrs)(?<!\bNo)(?<!\b[A-Z])(?<!\be\.g)(?<!\bi\.e)"
    r"(?:(?<!\.m)[.!?]|\.(?=\s[A-Z]))(?=\s|$)|;|\n|:(?= 1[.)]\s)"
)
_SEQUENCE = r"then|also|afterwards?|after that|finally|lastly|next(?=,)|additionally|meanwhile|subsequently"
_JOINT = re.compile(rf",? (?:and|but|&)(?: (?:{_SEQUENCE}),?)? |,? (?:{_SEQUENCE}),? |[,:] ", re.IGNORECASE)
_LEAD_IN = re.compile(
    rf"(?:(?:[-*•]|\d\d?[.)]|(?:{_SEQUENCE}|and|but|so|now|please|kindly|just|hi|hello|hey|ok|okay"
    r"|the (?:first|second|third|other|last)(?: one| thing)? is to|first(?:ly)?|second(?:ly)?|in addition"
    r"|at the same time|immediately|simultaneously|(?:can|could|would|will) you|i hope you can|let['’]s"
    r"|help(?: me| us)?(?: to| with)?|assist me (?:in|with)|you (?:should|must)"
    r"|(?:remember|be sure|make sure|don['’]t forget) to"
    r"|(?:(?:i|we|you)(?:['’]d| would| will| also| now| still| just| then| first)* )?"
    r"(?:need|want|like|wish|hope)(?: for)?(?: you| the system| the assistant)? (?:to|can))\b)[,!]?\s*)*",
    re.IGNORECASE,
)
_QUESTION = re.compile(
    r"(?:what|which|who|where|how|why|(?:when|whether) (?:is|are|does|do|did|will|was)"
    r"|(?:is|are|does|do|did|has|have|can|will) (?:there|i|we|my|it|the))\b|let (?:me|us|\w+) know\b",
    re.IGNORECASE,
)
_WISH = re.compile(
    r"\b(?:i|we)(?:['’]d| would| also| still| now)* (?:need|want|like|require|have to|must)\b"
    r"|\b(?:please|(?:can|could|would) you|help me|needs? to be|should be)\b",
    re.IGNORECASE,
)
_CONDITION = re.compile(r"(?:if|when|once|after|before|unless|in case|otherwise|else)\b", re.IGNORECASE)
_PLEASANTRY = re.compile(
    r"(?:(?:many )?thanks?(?: you)?(?: (?:so|very) much| a lot| in advance)?|cheers|please|best regards"
    r"|good (?:morning|afternoon|evening)|there|me|(?:with )?(?:this|that)|the operation|operate"
    r"|(?:do|perform|complete|carry out) (?:all )?(?:of )?the following"
    r"(?: (?:tasks|steps|things))?(?: in (?:the |this )?order[a-z ]*)?"
    r"|(?:do|handle|arrange) (?:it|this|that)(?: for me)?)?\W*",
    re.IGNORECASE,
)
_NOT_A_VERB_BEFORE = re.compile(
    r"(?:being|as|id|number|name|date|time|address|type|details|status|content|path|code)\b"
    r"(?! (?:a|an|the|my|it)\b)|(?:is|are|was|were|of)\b|[:=]",
    re.IGNORECASE,
)
_OBJECT = re.compile(
    r"(?:a|an|the|my|our|his|her|their|its|it|them|him|me|us|this|that|these|those|all|each|every|both|some"
    r"|any|another|up|out|off|back|if|whether|what|how|everything|everyone)\b"
)


def split_request(request: str) -> list[str]:
    """The things that a request asks for, in order, one action each. Context and thanks are left out."""
    return asks_in(request) or ([request.strip()] if request.strip() else [])


def asks_in(text: str) -> list[str]:
    """As `split_request`, but empty where the text asks for nothing."""
    text = re.sub(r"[^\S\n]+", " ", text)
    masked = _QUOTED.sub(lambda quote: "§" * len(quote[0]), text)
    asks: list[str] = []
    start = 0
    for end in [*_SENTENCE_END.finditer(masked), None]:
        stop = end.start() if end else len(text)
        asks += _asks_of_sentence(text[start:stop], masked[start:stop], bool(end and end[0] == "?"))
        start = end.end() if end else stop
    return asks


def without_lead_in(clause: str) -> str:
    """A clause from its verb on: without "please", "then", "I'd like to"."""
    clause = clause.strip()
    lead_in = _LEAD_IN.match(clause)
    return clause[lead_in.end() :] if lead_in else clause


def _asks_of_sentence(sentence: str, masked: str, question: bool) -> list[str]:
    spans, start = [], 0
    for joint in _JOINT.finditer(masked):
        if _opens_an_ask(masked[joint.end() : joint.end() + 200], joint[0], masked[start : joint.start()]):
            spans.append((start, joint.start()))
            start = joint.end()
    asks: list[str] = []
    condition = ""
    for begin, end in [*spans, (start, len(sentence))]:
        whole = re.sub(r",? (?:please|thanks|thank you)$", "", sentence[begin:end].strip(" ,"), flags=re.I)
        clause = without_lead_in(whole)
        if _PLEASANTRY.fullmatch(clause) or re.match(r"(?i)(?:do not|don['’]t|never)\b", clause):
            continue
        if _CONDITION.match(clause) and not _QUESTION.match(clause) and end < len(sentence):
            condition += f"{clause}, "
        elif condition or _is_order(clause) or _QUESTION.match(clause) or _WISH.search(whole):
            asks.append(condition + clause)
            condition = ""
        elif (question and end == len(sentence)) or re.match(r"(?i)otherwise|if\b", clause):
            asks.append(clause)
    return asks


def _opens_an_ask(rest: str, joint: str, before: str) -> bool:
    clause = without_lead_in(rest)
    if _CONDITION.match(clause) and (_QUESTION.match(clause) or re.search(r"and|but|then", joint)):
        return True
    if re.match(r"(?i)otherwise\b|(?:do not|don['’]t)\b", clause):
        return True
    if _QUESTION.match(clause):
        return not re.match(r"which|who|where", clause) or "and" in joint
    if _WISH.match(rest) or (clause != rest.strip() and _is_order(clause)):
        return True
    verb, _, after = clause.partition(" ")
    if re.search(r"(?i)\b(?:saying|that says|telling \w+|(?:remind|tell|ask) \w+ to)\b", before[-300:]):
        # What follows is the wording of a message, unless the sentence clearly moves on.
        return bool(re.search(_SEQUENCE, joint)) or ("," in joint and "and" in joint and _is_order(clause))
    if not after or not _is_order(clause) or (verb[0].isupper() and ":" not in joint):
        return False
    if re.fullmatch(r"\w+", without_lead_in(before[-200:])) and base_verb(before.split()[-1]):
        return False  # "Find and book a flight" shares one object.
    if (
        verb in ALSO_NOUNS
        and not re.match(r"to \w+ (?:the|a|an|my)\b|in to\b|into\b", after)
        and not re.search(_SEQUENCE, joint)
    ):
        return bool(_OBJECT.match(after) or re.match(r"[A-Z$€£\d]|\S+[@.]\w", after))
    return True


def _is_order(clause: str) -> bool:
    verb, _, after = clause.partition(" ")
    verb = verb.lower()
    if verb in FAMILY or re.match(
        r"(?i)(?:use .{1,80} to|proceed (?:to|with)|fill (?:in|out)|connect to|perform|conduct|execute) ",
        clause,
    ):
        return not _NOT_A_VERB_BEFORE.match(after)
    # An unknown word before "the" or "it" is a verb too, unless it is one of the small words of grammar.
    grammar = re.fullmatch(
        r"i|we|you|it|he|she|they|is|are|was|am|has|have|had|in|on|at|to|for|from|with|without|by|of|as|or|"
        r"about|into|under|over|between|during|within|through|via|per|since|because|if|when|once|after|before|"
        r"that|which|where|while|all|both|only|not|here|there|this|use|given|until|unless|like|\w+(?:ing|ed|ly|s)",
        verb,
    )
    return verb.isalpha() and not grammar and bool(_OBJECT.match(after)) and not _OBJECT.match(verb)
