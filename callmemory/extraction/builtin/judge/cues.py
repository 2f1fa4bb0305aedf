"""The words that say how a statement is meant, as opposed to what it is about."""

import re
from enum import Flag, auto


class Cue(Flag):
    NONE = 0
    HEDGE = auto()
    DOUBT = auto()
    """A hedge that questions the statement, where others only soften it."""
    PLAN = auto()
    """Intended, and not yet so."""
    TEMPORARY = auto()
    ADDITION = auto()
    SWITCH = auto()
    """Says outright that this takes the place of something."""
    NOW = auto()
    """Suggests a change, as "now" does, without saying that anything stopped."""
    STRESS = auto()
    """Hints at a change more faintly still, as "actually" does."""
    NOT = auto()
    CEASED = auto()
    """A state or a habit has stopped."""
    DISPOSED = auto()
    """A thing or an arrangement is gone, and with it whatever was true of it."""
    DIED = auto()

    CHANGE = SWITCH | NOW | STRESS
    ENDING = CEASED | DISPOSED | DIED


# Each row: the cue, its pattern, and what is left in its place. Earlier rows come first.
_CUES = (
    (Cue.HEDGE | Cue.DOUBT,
     r"(?:(?:I )?am )?(?:not (?:so |really |too |quite |entirely )?(?:sure|certain|convinced)|"
     r"unsure)"
     r"(?: if| whether| about| that)?|(?:I )?(?:do not know|dunno|wonder(?:ing)?) (?:if|whether|"
     r"about)|"
     r"I do not know(?=,|$)|I doubt|second thoughts(?: about)?|reconsider\w*|rethink\w*|"
     r"something (?:else|different)|somewhere else|elsewhere", ""),
    (Cue.HEDGE,
     r"maybe|perhaps|possibly|probably|might|(?-i:may)(?= [a-z])|I think|(?<=do not )think|"
     r"I (?:guess|suppose|heard|reckon|feel like)|(?:am |is |are |been )?(?:thinking|"
     r"thought) (?:of|about)|"
     r"(?<!, )consider(?:ing|s)|toying with|tempted to|leaning towards?|(?<!what )(?:kind|"
     r"sort) of|kinda|"
     r"apparently|supposedly|(?:someone|somebody) (?:said|told me)|my \w+ (?:thinks|reckons|"
     r"(?:says|said) (?:I|we) should)|"
     r"(?:it )?seems?(?: like| to)?|"
     r"could(?! not)|or something|some ?day|one day|at some point|who knows|we will see|"
     r"(?:have )?not decided|undecided|rumou?r\w*|(?:there is )?a (?:chance|possibility)|"
     r"debating|on the fence(?: about)?|"
     r"if I (?:remember|recall)|I believe|not necessarily|hopefully|"
     r"sometimes I (?:think|wonder|feel)", ""),
    (Cue.HEDGE | Cue.NOT,
     r"not (?:that|so|as|too|all that)(?= \w)|going off|(?:tired|bored|sick) (?:of|with)|"
     r"less (?:keen on|into|fond of)", ""),
    (Cue.PLAN,
     r"(?:plan(?:s|ning)?|hop(?:e|es|ing)|intends?|going|about|trying|tried|looking|need|needs|"
     r"wants?|have|has) to(?= (?:live|move|work|buy|sell|learn|become|quit|stop|cancel|close|give|"
     r"leave (?:my|the) job|retire|adopt|start|visit|study|get (?:a|rid)))|"
     r"(?:plan(?:s|ning)?|hop(?:es?|ing)) (?:to|on)|will(?= (?:sell|move|quit|cancel|retire))|"
     r"almost|nearly(?= \w+ed| sold| quit)|(?:am|is|are)(?= (?:selling|moving|leaving))", ""),
    (Cue.TEMPORARY,
     r"(?:just |only )?(?:for )?(?:this (?:once|time|week|weekend|trip|order|one)|today|tonight)|"
     r"temporarily|for (?:now|the time being|the next \w+ \w+|a few \w+)|sometimes|"
     r"occasionally", ""),
    (Cue.ADDITION,
     r"also|as well(?! as)|too$|another|additional|in addition|an?(?= (?:second|third) )|an extra|"
     r"(?<=my )other", ""),
    (Cue.SWITCH,
     r"instead(?! of)|(?:have |has )?changed my mind|scratch that|correction|I meant?|"
     r"(?:switch|chang|upgrad|downgrad|swapp?|reschedul|transferr)(?:e|ed)?(?: me| over| back)?"
     r"(?= to| from)|switched|swapped|changed|rescheduled|moved(?= to| from| my| the)|"
     r"make (?:it|that)|replaced|traded(?: in)?", ""),
    (Cue.NOW,
     r"from now on|going forward|in (?:the )?future|these days|nowadays|as of \w+|(?:right )?now|"
     r"starting (?:today|now|next \w+)|henceforth", ""),
    (Cue.STRESS,
     r"again|after all|lately|so far|already|actually|only|new(?= (?-i:[a-z]))|currently|"
     r"(?:started|began|taken up|took up)(?= \w+ing)|turns out", ""),
    (Cue.CEASED,
     r"no longer|no more|(?<!am )(?<!is )(?<!get )used to|not(?=.{0,80}\banymore\b)|"
     r"(?:have |has )?(?:stopped|quit|quits|(?:gave|given) up|ceased|finished(?= with| \w+ing)|"
     r"dropped out of|outgr[eo]wn?|grown out of|recovered from|came off|come off|cut out|"
     r"done with)|"
     r"^(?:please )?stop|no need (?:for|to)", ""),
    (Cue.CEASED,
     r"(?:lost|left) (?:my|his|her|their|the) job|resigned|(?:got |been |was )?(?:laid off|fired|"
     r"made redundant|sacked)|(?:have |has |am |is )?(?:an? )?(?:retired|retiree|unemployed|"
     r"out of work)", "work"),
    (Cue.CEASED, r"moved (?:out|away)(?: of| from)?|left$", "live"),
    (Cue.CEASED, r"graduated", "study"),
    (Cue.DIED,
     r"died|passed away|lost(?= (?:my|our) (?:dog|cat|pet|hamster|rabbit|wife|husband|partner|"
     r"m[ou]m|"
     r"mother|dad|father))|passed$|(?:was|been) put (?:down|to sleep)|is (?:dead|deceased)|"
     r"(?:broke|broken|split) up(?: with)?|(?<=I )divorced(?= \w)", "is"),
    (Cue.DISPOSED,
     r"sold|cancell?ed|^(?:please )?(?:cancel|remove|delete|forget(?: about)?|drop(?= the| my))|"
     r"let(?=.{1,30} go$)|(?:got|gotten) (?:rid|out) of|thr[eo]wn?(?=.{1,40} (?:out|"
     r"away)$)|(?:did|will) not renew|"
     r"^.{0,30}(?:took|taken) me off|(?:gave|given|thrown|threw) (?:away|out|back)|"
     r"gave(?=.{1,40} away| (?:the|my|our) .{1,30} to )|"
     r"away$(?<=\w away)(?<!am away)(?<!is away)(?<!be away)|paid off|paid(?=.{1,30} off$)|repaid|"
     r"closed(?! on)|ended|expired|lapsed|terminated|scrapped|returned(?! from| to)|ditched|"
     r"donated|rehomed|written off|totall?ed|(?:was|been|got) stolen|removed|disconnected|"
     r"unsubscribed?(?: me)?|called off|withdr[ae]wn?|(?:is|are) (?:over|gone|off)$|healed|"
     r"cleared(?: up)?|dropped(?! off)(?!.{1,30} off)|lapse$|ran out|run out|shut down|deleted|"
     r"discontinued|settled|destroyed|wrecked|handed (?:back|in)|(?:fell|fallen) through|"
     r"finished|resolved|take me off|never mind|(?<=I )(?:have )?left(?= (?-i:[A-Z])| "
     r"the (?:\w+ )?(?:gym|club|company|team|band|union|choir|scheme))|^left(?= (?-i:[A-Z]))", ""),
    (Cue.NOT, r"not|never|no|neither|nor|none|nobody|off$", ""),
    (Cue.NONE, r"anymore|at all", ""),
)  # fmt: skip
_COMPILED = tuple(
    (cue, re.compile(rf"\b(?:{pattern})(?![\w-])", re.IGNORECASE), rest)
    for cue, pattern, rest in _CUES
)
_UNSETTLING = re.compile(
    r"\b(?:sell|cancel|quit|leav|mov|relocat|switch|stop|drop|chang|giv\w+ up|rid of|downgrad|"
    r"upgrad|clos|ditch|retir|swap|replac|cut|end|different)(?:e|\w?ing)?\b",
    re.IGNORECASE,
)


def take_cues(text: str) -> tuple[Cue, str]:
    """The cues in a rephrased text, and the text without them."""
    found = Cue.NONE
    for cue, pattern, rest in _COMPILED:
        if not pattern.search(text):
            continue
        if cue & Cue.ENDING and _is_denied(text, pattern):
            continue
        text = " ".join(pattern.sub(rest, text).split())
        found |= cue
    if found & Cue.HEDGE and _UNSETTLING.search(text):
        found |= Cue.DOUBT
    return found, text


def _is_denied(text: str, ending: re.Pattern[str]) -> bool:
    """Whether the ending has not happened, as in "I have not sold it"."""
    before = ending.split(text, maxsplit=1)[0].casefold().split()
    return not {"not", "never", "if", "when", "unless", "until"}.isdisjoint(before[-4:])
