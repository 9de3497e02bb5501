"""Words of gain and loss, which tell a reason for from a reason against. English only."""

from typing import NamedTuple

from ropeteam.group.facilitation.cues import NEGATION, cue

_GAIN = cue(
    r"cheap\w*|afford\w*|fast(?:er|est)?|quick\w*|eas[yi]\w*|simpl(?:e|er|est)|safe(?:r|st|ly)?|secure|good"
    r"|great|better|best|excellent|strong\w*|reliabl[ey]|sav(?:es?|ings?)|free|close(?:r|st| to| by)"
    r"|near(?:er|est)?|available|popular|lov\w+|likes|fits?|suits?|experienced?|fun|clean|clear|open|well"
    r"|nice\w*|beautiful|warm\w*|quiet\w*|calm|direct|plenty|spacious|modern|stable|proven|mature|flexible"
    r"|efficient|effective|convenient|comfortable|accessible|friendly|success\w*|approved|passed|improv\w+"
    r"|benefits?|advantages?|upside|discount|helps?|includes?|offers?|ready|intact|fixed|repaired|ideal"
    r"|perfect|impress\w+|praised|award\w*|skilled|qualified|familiar|already (?:know|have|use)s?|(?:within"
    r"|under|on) (?:\w+ )?(?:budget|time)"
)
_LOSS = cue(
    r"expensive|costl\w+|pric(?:ey|ier)|slow\w*|hard(?:er)?|difficult|risk\w*|danger\w*|hazard\w*|bad(?:ly)?"
    r"|worse|worst|poor\w*|terrible|awful|weak\w*|too \w+|fail\w*|br(?:eaks?|oken?)|block\w*|closed|shut"
    r"|delay\w*|late|los[est]\w*|lack\w*|miss(?:es|ed|ing)?|problems?|issues?|trouble|concern\w*|worr\w+"
    r"|complain\w*|damag\w+|un(?:safe|available|reliable|stable|clear|able|usable|popular|proven|tested"
    r"|suitable|happy|comfortable)|im(?:possible|passable|practical)|in(?:accessible|adequate|sufficient"
    r"|experienced|convenient)|cancell?ed|hates?|dislikes?|downside|drawback|nois[ey]|loud|crowded|cramped"
    r"|far|boring|rude|ugly|dirty|complicated|fragile|outdated|bugs?|buggy|crash\w*|errors?|fault\w*|flaw\w*"
    r"|defect\w*|outages?|breach\w*|leak\w*|flood\w*|storms?|fire|smoke|collaps\w+|contaminat\w+|toxic|sick"
    r"|ill|injur\w+|threat\w*|strikes?|shortages?|sued|lawsuits?|fraud|debt|bankrupt\w*|ban(?:s|ned)?"
    r"|forbid\w*|illegal|violat\w+|refus\w+|reject\w+|withdr\w+|abandon\w*|expir\w+|wast\w+|struggl\w+"
    r"|conflicts?|clash\w*|fees|lock(?:s us in|-in)|(?:fully )?booked|over (?:\w+ )?budget|twice (?:as much"
    r"|the)|r[ua]n(?:s|ning)? (?:out|low)|out of|only (?:holds|seats|has|fits|takes|works)|already (?:taken"
    r"|\w+marked|sold)|takes? (?:\w+ )?(?:weeks|months|years|ages|longer)|would (?:need|require|have to)"
    r"|costs? more"
)
_LESSENING = cue(r"less|fewer|low(?:er|ers)?|cuts?|reduc\w+|avoid\w*|prevent\w*|solv\w+")
_REACH_WORDS = 4


class SideCues(NamedTuple):
    """What a remark names. "Not cheap" is a loss, and "no risk" a gain."""

    gain: bool
    loss: bool
    denial: bool
    """Whether it names neither, and only denies something."""

    @property
    def only_loss(self) -> bool:
        return self.loss and not self.gain


def side_cues(text: str) -> SideCues:
    losses = list(_LOSS.finditer(text))
    gains = [gain for gain in _GAIN.finditer(text) if not any(gain[0] in loss[0] for loss in losses)]
    is_gain = [not _is_reversed(text[: gain.start()]) for gain in gains]
    is_gain += [_is_reversed(text[: loss.start()]) for loss in losses]
    return SideCues(any(is_gain), not all(is_gain), not is_gain and bool(NEGATION.search(text)))


def names_drawback(text: str) -> bool:
    cues = side_cues(text)
    return cues.loss or cues.denial


def _is_reversed(before: str) -> bool:
    near = " ".join(before.rpartition(",")[2].split()[-_REACH_WORDS:])
    return bool(NEGATION.search(near) or _LESSENING.search(near))
