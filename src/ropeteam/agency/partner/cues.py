"""The English wordings that show what a partner's turn does. A group catches the option, topic or task."""
# ruff: noqa: E501

import re


def _any(*patterns: str) -> list[re.Pattern[str]]:
    return [re.compile(pattern, re.IGNORECASE) for pattern in patterns]


_LETS = r"(?:let's|lets|let us)(?: just)?"
_I = r"\b(?:i|we)(?:'d| would)?(?: (?:still|really|much|just|definitely|honestly|actually|do|also|strongly))*"
_USE = r"(?:go with|go for|use|have|do|try|pick|choose|get|serve|make it|call it|hold it|have it|do it|paint it|go to|stick with|keep it|keep)"
_ASPECT = (
    r"colou?rs?|materials?|size|shape|style|budget|price|date|time|timing|place|venue|location|food|menu|drinks"
    r"|music|theme|name|title|format|length|height|finish|layout|transport|activities|schedule|decorations?"
)
_START = r"(?:^|[.!,;] )(?:(?:oh|ah|well|hmm+|so|and|then|ok|okay|now|also|actually|teammate),? )*"

PLAN = _any(
    r"\b(?:make|write|draw up|create) (?:a|the) plan(?: (?:of|from|out of) (?:it|this|that|the board))?(?: now| please)?\W*$",
    r"\bturn (?:it|this|that|the board) into a plan\b",
)
RECAP = _any(
    r"\bwhere (?:are we|do we stand)\W*$|\bwhat (?:have|did) we (?:decided?|agreed?|settled?)\b|\brecap\b|\bsum (?:it )?up\b",
    r"\bsummari[sz]e(?: (?:it|this|that|our \w+|the (?:board|discussion|decisions)))?\W*$|\bwhat's (?:left|still open)\b",
)
DECIDE = _any(
    rf"(?:{_LETS}|\b(?:we|i)(?:'ll| will)) (?:go with|settle on|lock in|stick with) (.+)",
    r"\b(?:we|i)(?:'re|'m| are| am) (?:going with|going for|using|sticking with) (.+)",
    rf"\b(?:i|we)(?:'ve| have)? (?:decided|settled)(?: on| to {_USE}| that it's|:|,) (.+)",
    rf"\b(?:final (?:decision|answer|word|choice)|my decision|the decision|decided)(?: is|:) (?!final)(?:to {_USE} )?(.+)",
    rf"{_START}([^,.!?]+?) it is(?:,? then)?(?:[.!,]|$)",
    rf"{_START}(?:no,? )?(?:please )?just (?:use|go with|go for|pick|choose|make it) (.+)|\bmade up my mind[:,.] (?:it's )?(.+)",
    r"\bi (?:said|say|told you),? ((?:(?!(?:is|was|are|were|i|we|you)\b)[\w-]+ ?){1,3})(?:[.!]|$)",
)
BACK_OFF = _any(r"\b(?:stop|quit|no more) (?:arguing|pushing back|disagreeing)\b|\bdo (?:as|what) i say\b|\b(?:do it|it's) my way\b")  # fmt: skip
FINAL = _any(r"(?<!not )\b(?:(?:that's|that is|it's|decision is|this is) (?:final|decided|settled|my decision)|end of discussion|i've decided|i have decided|my call|final (?:answer|decision|word)|made up my mind)\b")  # fmt: skip
WHY = _any(
    rf"{_START}(?:but )?why\b(?! (?:don't we|not)\b)(?:\W*$| (?:that|so|this|do you|would you|did you|is that|is it)\b| \S+\?)",
    r"\bhow come\b|\bwhat(?:'s| is| are) your reason|\bconvince me\b|\bwhat makes you\b|\bexplain why\b|\bare you sure\b",
)
PROPOSE = _any(
    rf"{_I} rather (?!not\b)(?:we )?(?:{_USE} )?(.+)",
    rf"{_I} (?:prefer|suggest|propose|vote for|favou?r|lean towards?|go for|go with|pick|choose|insist on)(?: that)?(?: (?:we|to) {_USE})? (?!to\b|not\b|you\b)(.+)",
    rf"{_I} (?:like|love|want|fancy) (?:to {_USE} |it (?:to be )?(?=\w))?(?!to\b|you\b|your\b|how\b|what\b)(.+)",
    rf"\b(?:how|what) about (?:we {_USE} |using )?(.+)",
    rf"(?:{_LETS}|\bwe (?:should|could)|(?<!what )(?<!where )(?<!when )(?<!how )(?<!\w\w\w\w )\b(?:can|could|shall|should) we|\bwhy don't we|\bwhat if we) {_USE} (.+)",
    rf"\bwhy not (?:{_USE} )?(.+)",
    r"\b(?:i'm|i am|i was) (?:thinking(?: of| about)?|leaning towards?|for|in favou?r of) (.+)",
    r"\bmy (?:vote|pick|choice|preference|favou?rite) (?:is|would be|goes to) (?:still )?(.+)",
    rf"{_START}(?:but )?(?:i (?:still |really )?(?:think|feel|believe|say) (?:that )?)?((?:(?!\bi think\b)[^,.!?])+?)(?:'s| (?:is|are|would be|will be|works?|would work|looks?|would look|sounds?)) (?:still |much |far |way |just |a )*(?:better|best|the best|nicer|the way|the right|the better)\b",
    rf"{_START}(?:but )?(?:i think )?((?:(?!\bi think\b)[^,.!?])+?) would (?:be|look|feel) (?:much |far |way )?(?:more \w+|\w{{3,}}er)\b",
    r"\bwhat do you think (?:of|about) (.+)|\bdo you like (.+)|\bi think ([\w-]+(?: [\w-]+)?)[.!]?$",
    r"\bi (?:still |really )?think (?:it|the \w+) should be (.+)|\bthe \w+ should be (.+)",
    rf"{_START}(?:maybe|perhaps|make it|use|change it to|switch to) (?!not\b|later\b|we\b|i\b|you\b)(.+)",
    r"\b(?:change|switch|move) the [\w-]+(?: [\w-]+)? to (.+)",
    rf"{_START}([^,.!?]+) instead(?:\W*$| of\b)",
)
CONTRAST = _any(r"^\W*(?:no|nope|nah|but|hmm+)\b|\b(?:rather|instead|still|prefer|disagree|was thinking|better|(?:how|what) about|why not)\b")  # fmt: skip
WE_USE = re.compile(rf"(?i)^(?:that )?we(?:'d| could| should| might)? (?:{_USE}|go) ")
CHANGE = _any(r"\b(?:instead|actually|after all|chang\w+|switch|swap|replace|scrap|forget|second thoughts?)\b")  # fmt: skip
GIVEN_UP = _any(r"\b(?:scrap|forget(?: about)?|drop|ditch|cancel|swap|replace|instead of|rather than|not) ([^,.!?;]+)")  # fmt: skip
LEAD_IN = re.compile(r"(?i)^(?:(?:no[,.!]|nope|nah|actually)[,.!]* +)+")
OBJECT = _any(
    rf"{_LETS} not\b|👎|\b(?:no|nope|nah|hmm+),? (?:a bit |way )?too \w",
    r"^\W*(?:no|nope|nah)(?:[,.!]|$| way| thanks)|^\W*not \w|\bi (?:still |really )?disagree\b|\bnot (?:convinced|sure|keen|a fan|really|that one|a good)\b",
    r"\b(?:don't|do not) (?:really )?(?:like|agree|think|want|love)\b|\bi (?:hate|dislike)\b|\brather not\b|\bstill no\b",
    r"\b(?:won't|wouldn't|doesn't) (?:work|fit|do|suit)\b|\b(?:bad|terrible|awful) (?:idea|choice)\b|\bsomething (?:else|different|more|less|\w{3,}er)\b",
    r"(?:'s|\bis|\bare|\bbe|\bseems?|\bsounds?|\blooks?|\bfeels?|^\W*) ?(?:a bit |far |way |much |just |still )?(?:too \w+|boring|ugly|wrong|dull)\b",
)
AGREE = _any(
    r"^\W*(?:(?:oh|hmm+|well),? )?(?:awesome|brilliant|excellent|fantastic|wonderful|love it|yes|yeah|yep|yup|sure|ok|okay|fine|agreed|deal|great|perfect|good|nice|lovely|cool|all right|alright|exactly|absolutely|please do|go ahead|do it)\b(?:[,.!]|$| then| please| thanks| idea| point| choice| by me| with me| let's)",
    r"\b(?:i agree|sounds (?:good|great|perfect|fine|lovely)|(?:that|it|this) works|works for me|you're right|you are right|you've convinced me|fair enough|let's do (?:it|that))\b",
    r"\bi (?:really )?(?:like|love) (?:it|that|this|your \w+)\b(?: idea| one)?(?:[,.!]|$)|\bthat's (?:fine|good|great|perfect)\b",
    rf"{_LETS} go with (?:it|that|this|yours|your)\b",
    r"^\W*[👍👌✅]\W*$|^\+1\W*$|^(?:ok|okay|yes|yeah|sure) (?:fine|sure|ok|cool|great|good|why not)\W*$",
)
BUT = _any(r"\b(?:but|however|though|except)\b")
INVITE = _any(
    r"\b(?:do|would) you (?:think|prefer|suggest|like|recommend|choose|pick|propose|go (?:for|with)|use|want|reckon|say)\b",
    r"\b(?:wh\w+|how)\b[^.!?]*\b(?:should|shall|could) (?:we|i|it|the)\b|\b(?:what|which)\b[^.!?]*\b(?:best|better)\b[^.!]*\?",
    r"\bany (?:ideas?|thoughts|suggestions?|preferences?)\b|\byour (?:opinion|take|view|preference|pick|thoughts|call|turn)\b",
    rf"{_START}(?:please |can you |could you )?(?:suggest|propose|recommend|you (?:choose|decide|pick|start|lead))\b",
    r"\bup to you\b|\bwhatever you (?:think|like|want|prefer)\b|\bi (?:don't know|have no idea|don't mind)\W*$|\bno (?:idea|preference)\b|\bwhat(?:'s| is)? (?:next|else)\b|\bmove on\b|^\W*next\b",
    rf"(?:{_LETS}|\bwe (?:need to|have to|should)) (?:talk about|discuss|decide|choose|pick|start|think about|turn to)\b",
)
TOPIC = _any(
    r"\b(?:what|which) (?:kind of |type of |sort of )?(?!(?:do|would|should|shall|is|are|about|if|else|one|could|can)\b)(\w+(?: \w+)??) (?:do|would|should|shall|could|is|works)\b",
    r"\b(?:talk about|discuss|decide on|decide|choose|start with|move on to|think about|turn to|pick) (?:the|our) ([\w-]+(?: (?!be\b|now\b|next\b|first\b|for\b|of\b|and\b)[\w-]+)?)",
    r"\b(?:for|on|about) (?:the|our) ([\w-]+(?: [\w-]+)?)(?:\?|,)",
    rf"\b(?:about|for|on|discuss|choose|pick|suggest|propose|recommend|and|now) (?:the |a |an |our |some )?({_ASPECT})\b",
    r"\bthe (\w+) (?:should be|be)\b",
)
ASPECT = _any(rf"^(?:{_ASPECT})$")
ASKED_OF = {
    topic: _any(rf"\b{start} (?:should|shall|do you|would you)\b")
    for topic, start in {"place": "where", "date": "when", "budget": "how much", "length": "how long"}.items()
}
TURNING = _any(r"\b(?:how|what) about\b|^\W*(?:and|now|next|time for|on ?to)\b|\bback to\b")
SKIP = _any(r"\bskip (?:it|this|that|the)\b|\b(?:decide|do|come back to|leave|discuss) (?:it|this|that|the \w+) (?:for |until )?later\b")  # fmt: skip
EITHER = _any(
    rf"(?:\b(?:should|shall) (?:we|i|it|the [\w-]+) (?:{_USE}|be)|\b(?:do|would) you (?:prefer|like|choose|pick)|[,:]|^) ?(?!(?:is|are|do|does|what|which|how|can|will|would|should)\b)((?:[\w'-]+ ){{1,4}}?)or ((?:[\w'-]+ ?){{1,7}})\?"
)
BEFORE_FINAL = _any(r"(?:^|[.!,] )([^.!,]+)[.!,]+ (?:and )?(?:that|end of|final|it's (?:final|decided))")
PRAISE = _any(r"\b(?:is|are|sounds?|looks?|seems?|would be|works?)(?: (?:really|very|just|a))? (?:fine|good|great|nice|lovely|perfect|ok|okay|for me)\b")  # fmt: skip
POINTER = _any(r"^(?:it|that|this|yours?|mine|no|yes|ok|okay|so|what|there|not|something|anything)\b")
CLAUSE = _any(
    r"\b(?:i|we|you|he|she|they|it|that|this|is|are|was|were|not|would|will|has|have|costs?|needs?)\b"
)
REASON = _any(r"\b(?:because|since|as(?= (?:it|they|that)\b)) (?!of\b)([^.!?]+)", r"[,;:.] ((?:it|they)(?:'s|'re|'ll| \w+) [^.!?]+)")  # fmt: skip
_NO_TASK = r"(?!(?:be|go|have|think|say|see|let|agree|take (?:it|that|your)|decide|choose|pick|discuss|talk|suggest|propose|recommend|stick|settle|use|not|keep|stay|know|pass|leave|trust|need|give|tell|explain|make (?:it|them|that))\b)"
WORK = {
    "teammate": _any(rf"\b(?:can|could|will|would) you (?:please )?(?!like\b|prefer\b|rather\b){_NO_TASK}(.+)", rf"{_START}(?:please )?((?:write|draft|list|book|order|send|buy) .+)"),
    "speaker": _any(rf"\b(?:i'll|i will|let me) {_NO_TASK}(.+)"),
    "": _any(rf"\b(?:(?:someone|somebody|one of us) (?:needs to|has to|should|must)|(?:we|i) (?:still |also )?(?:need|have) to|we need someone to|who(?:'s going to| will| can| should)) {_NO_TASK}(.+)"),
}  # fmt: skip
QUESTION = _any(r"\?|^\W*(?:what|how|why|where|when|who|which|tell me|explain|give me)\b")
SMALL_TALK = _any(r"^\W*(?:hi|hello|hey|thanks|thank you|cheers|bye|goodbye|good (?:morning|evening|afternoon)|sorry|wait|help|hm+|huh|lol|ha(?:ha)+|wow|oh|oops|um+|ugh|well|test|nothing|none|done|finished|stop|go on|continue)\b")  # fmt: skip
ABOUT_ME = _any(r"\bwhat do you (?:know|believe|remember) (?:about|of) me\b")
ADDRESSED = _any(r"\b(?:teammate|ropeteam)\b")


def found(cues: list[re.Pattern[str]], text: str) -> bool:
    return any(cue.search(text) for cue in cues)


def caught(cues: list[re.Pattern[str]], text: str) -> list[str]:
    """What the cues' groups catch, in the cues' order."""
    return [words for cue in cues for match in cue.finditer(text) for words in match.groups() if words]
