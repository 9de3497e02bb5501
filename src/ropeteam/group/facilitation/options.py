"""Finding the options that a message proposes, backs or mentions."""

import re
from collections import Counter
from collections.abc import Mapping

from ropeteam.group.facilitation.cues import BECAUSE, NEGATION, cue
from ropeteam.group.facilitation.phrases import PICKING, TAIL, as_options, bare
from ropeteam.values.words import spaced, stems

_BACKING = cue(
    r"let's|we (?:really )?(?:should|ought to)|i(?:'d| would)? (?:still |really |strongly |also |now )?"
    r"(?:vote(?: for)?|prefer|suggest|propose|recommend|favou?r|back|support|pick(?:ed)?|choose|chose|like"
    r"|love|want|say|rather)|i(?:'d| would|'ll| will) (?:go (?:with|for)|take|stick with)|i(?:'m"
    r"| am) (?:\w+ )?(?:for|in favou?r of|leaning(?: towards?| to)?|going (?:with|for)|switching to|(?:fine"
    r"|happy|ok) with)|my (?:vote|pick|choice|preference) (?:is(?: for)?|goes to|would be)|\+1 (?:for|to)"
)
_FLOATING = cue(
    r"(?:what|how) about|why not|why don't we|what if we|(?:we|maybe we) (?:could|might)(?: always)?|(?:could"
    r"|shall|should) we|(?:another|one|an?|my|other) (?:option|idea|alternative|possibility|suggestion"
    r"|thought)(?: is| would be|:)|option:|(?:might|may|could) be worth"
    r"|i(?: was|'m| am) thinking(?! (?:of|about|we|maybe we)\b)(?!.*\b(?:is|are|was|will|would|might)\b)"
    r"|(?:have we|has any(?:one|body)) (?:considered|thought (?:about|of))(?! the\b)"
    r"|i(?:'d| would) (?:spend|put) (?:it|the money) (?:on|towards?|into)"
)
_PRAISED = re.compile(
    r"^(?:.*\b(?:think|believe|guess|reckon|feel)\b(?: that)? )?(.+?) (?:(?:is|would be|seems|looks|sounds) "
    r"(?:like )?(?:(?:the|our|a|my) (?:best|better|right|good|great|obvious|clear|safe\w*) (?:choice|option"
    r"|bet|one|idea|fit)|(?:the )?(?:best|better)\W*$|the way to go|my (?:pick|choice|favou?rite))"
    r"|gets my vote|for me\W*$|works (?:best )?for me|it is\W*$)",
    re.IGNORECASE,
)
_AN_OPTION = "(?:is|are|would be) (?:an|another|also an?) (?:option|possibility|idea)"
_OFFERED = re.compile(
    r"^(?:maybe|perhaps|or) (\S+(?: \S+){0,2})$"
    rf"|^(?:(?:i think|maybe) )?(.+?) (?:{_AN_OPTION}"
    r"|(?:would|might|could) (?:also )?(?:work|be (?:\w+er|more \w+|great|good|nice|perfect|ideal))\b)"
    r"|^wouldn['’]?t (.+?) be (?:\w+er|more \w+|great|good|nice)\b",
    re.IGNORECASE,
)
_RATED = re.compile(
    r"(?:(?i:i think|but|and) )?((?!\w+ing\b|The\b|Our\b|My\b)[A-Z][\w.+#-]*(?: [A-Z][\w.+#-]*){0,2}) (?:is"
    r"|has) (?:the |a |much |far )*(?:best|better|(?:cheap|fast|easi|simpl|saf|clos|nic|strong)(?:er|est))\b"
)
_ARTICLE = re.compile(r"^A(?= (?!is|has|was|would|and|or))|\bI\b")
_LOOSE = cue(
    "let's|should|ought to|could|might|shall|what if we|why don't we|why not|thinking|considered|thought"
    "|worth"
)
_WISH = cue("like|love|want|say|rather|with")
_WEAK = frozenset(
    stems(
        "put up out off run use go make get keep have move hold set one new old free local no change day week"
        " big small more less all some own first second next time team plan option ourselves"
    )
)


def proposed_in(clause: str, *, is_pick: bool = False) -> list[str]:
    """What a clause puts forward, in its own words. In a pick, "let's book early" is only advice."""
    if not (opening := _BACKING.search(clause) or _FLOATING.search(clause)):
        claim = _claim(clause)
        found = (
            _PRAISED.search(claim) or _OFFERED.search(clause) or (_RATED.match(claim) if is_pick else None)
        )
        return as_options([bare(found[found.lastindex or 0].rpartition(", ")[2])]) if found else []
    rest = TAIL.split(clause[opening.end() :].lstrip(" :"), maxsplit=1)[0]
    rest = re.split(r"(?<=\w) to ", rest)[0] if "prefer" in opening[0] else rest
    phrases = [bare(part) for part in rest.split(" or ")]
    is_vague = _WISH.fullmatch(opening[0].split()[-1]) and " go" not in opening[0]
    if (is_vague or (is_pick and _LOOSE.search(opening[0]))) and not PICKING.search(rest):
        phrases = [phrase for phrase in phrases if not phrase.islower()]
    return as_options(phrases)


def backs(clause: str) -> bool:
    """Whether its speaker takes a stand, and doesn't just float an idea."""
    claim = _claim(clause)
    is_backing = _BACKING.search(clause) or _PRAISED.search(claim)
    return bool(is_backing) and not NEGATION.search(claim.partition(",")[0]) and not clause.endswith("?")


def floats(clause: str) -> bool:
    """Whether it only opens a suggestion, so that any reason comes after it."""
    return bool(_FLOATING.search(clause) or re.search(_AN_OPTION, clause))


def mentioned(text: str, options: Mapping[str, str], goal: str = "") -> list[str]:
    """The ids of the options that a text names, in its order. `options` gives the id for each wording.

    Failing a whole name, a word that only one option has will do: "flyers" for "Put up flyers".
    """
    words = f" {spaced(text)} "
    places = {}
    for name, key in options.items():
        label = name.rpartition(" ")[2]  # "Site B" is also "B", but "A big hall" names no site.
        is_letter = len(label) == 1 and label.isupper()
        if len(name) > 1 and spaced(name) and f" {spaced(name)} " in words:
            places[key] = words.find(f" {spaced(name)} ")
        elif is_letter and (found := re.search(rf"\b{label}\b", _ARTICLE.sub(" ", text))):
            places[key] = found.start()
        goal = re.sub(rf"\b{re.escape(name)}\b", " ", goal, flags=re.IGNORECASE)
    if places:
        return sorted(places, key=places.__getitem__)
    owned = {(stem, key) for name, key in options.items() for stem in stems(name) if len(stem) > 2}
    shares, common = Counter(stem for stem, _ in owned), _WEAK | set(stems(goal))
    owners = {stem: key for stem, key in owned if shares[stem] == 1 and stem not in common}
    return list(dict.fromkeys(owners[stem] for stem in stems(text) if stem in owners))


def same_option(phrase: str, options: Mapping[str, str]) -> str | None:
    """The option that a proposal only words differently: "Lisbon in May" for "Lisbon"."""
    ours = set(stems(phrase))
    exact = [key for name, key in options.items() if spaced(name) == spaced(phrase)]
    exact += [key for name, key in options.items() if len(phrase) == 1 and name.endswith(f" {phrase}")]
    near = {
        key for name, key in options.items() if (its := set(stems(name))) and (its <= ours or ours <= its)
    }
    return exact[0] if exact else near.pop() if ours and len(near) == 1 else None


def _claim(clause: str) -> str:
    return BECAUSE.split(clause)[0].strip(" ,")
