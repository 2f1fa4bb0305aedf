"""The ways in which people say that something holds, has changed or has ended."""

import unicodedata
from enum import Flag, auto

from callmemory.extraction.builtin.judge.numbers import in_digits
from callmemory.language.calendar import MONTHS, WEEKDAYS
from callmemory.language.patterns import pattern
from callmemory.language.words import BASE_FORMS


class Cue(Flag):
    NONE = 0
    HEDGE = auto()
    ASIDE = auto()
    """It holds as well, or just this once, so it ends nothing."""
    SAME = auto()
    SWITCH = auto()
    """Says outright that this takes the place of something."""
    NOW = auto()
    NOT = auto()
    CEASED = auto()
    """A state or a habit has stopped."""
    GONE = auto()
    """A thing or an arrangement has ended, and with it whatever was true of it."""
    CHANGE = SWITCH | NOW
    ENDING = CEASED | GONE


_IRREGULAR = "|".join(form for form in BASE_FORMS if not form.endswith(("men", "ren", "eet", "s")))
PAST = rf"(?:(?-i:[A-Z]?[a-z]+[a-df-z]ed)(?<!\bbed)|{_IRREGULAR}|put|cut|let|shut|left|quit)"
WAY = "(?:up|down|over|back|forward|round|across)"
_CHANGE = r"""(?:(?:switch|chang|mov|shift|transferr|[a-z]+grad|reschedul|promot|postpon|convert|
    swapp|updat|[a-z]+creas|reduc|rais|lower|dropp|downsiz|relocat)(?:ed?)?|cut|reset)"""
_THING = r"(?:[\w']+ ){1,4}?"
_PARTICLE = r"(?:up|down|out|in|back|off|away|go|lapse)"
_CLAUSE_END = r"(?=$|,| (?:now|\w+ly|altogether|last|yesterday|because|and|but|so|in \w+$)\b)"
_REWRITES = (
    (r"^(?:the )?(?:caller|customer|user)'s", "my"),
    (r"^(?:the )?(?:caller|customer|user) (?!number|id)", "I "),
    (r"^Agreed: |^(?:(?:no|yes|yep|yeah|oh|well|sorry),|actually\b,?|please) |'(?:ll|d)\b", ""),
    (r"\bcan't\b|\bcannot\b|\bwon't\b|n't\b|\bnon-", " not "),
    (r"'ve\b|'s(?= been\b)", " have"),
    (rf"""'(?:m|re)\b|(?:(?<=\bit)|(?<=\bthat)|(?<=he)|(?<=here)|(?<=name))'s\b|'s(?= (?:an?|the|my|
        our|now|not|still|had|on|in|at|off|out|with|for|all|just|be(?:tter|st)|when|where|come|\d+|
        {WAY}|{PAST})\b(?!'))""", " is"),
    # With no other verb in sight, as in "my hair's long", it is no possessive.
    (rf"^((?:my|our|the) (?:\w+ )?\w+)'s (?!.*\b(?:\w+[^\Wsy]s|is|are|not|{PAST})\b)", r"\1 is "),
    (r"^(?:can|could|would|will) (?:you|we) ", ""),
    (r"\b(?:not (?:stand|bear)|hates?|dislikes?|opt(?:ed|s)? out of|avoids?)\b", "not like"),
    (r"\b(?:(?:gone|went) off|(?:am|is) (?:sick|tired|bored) of) ", "no longer like "),
    (r"\b(?:made redundant|laid off|(?:have|has|I) retired(?! from))\b", "I no longer work"),
    (r"\b(?:works?|suits?(?: me)?) (?:best|better)\b", "is best"),
    (r"\b(prefers? [\w ]{1,30}?) (?:to|over) (?=\w+(?: now)?$)", r"\1 instead of "),
    (r"\b(works?) days\b", r"\1 daytime"),
    (r"\bpreferred(?= \w)", "favourite"),
    (r"\bany (?:more|longer)\b", "anymore"),
    (r"\b(?:e-mail|email address)", "email"),
    (r"\b(?:(?:\w*phone|contact) number|(?:reach|call|ring) me (?:on|at)(?= \+?\d{3}))", "number"),
    (r"\b(full|part)[ -](time)\b|\b(\w+)[ -]years?[ -]old\b", r"\1\2\3"),
    (r"\b(?:with no|without(?: an?)?|(?<=and there is) no) (\w+)|\b(\w+)[- ]free\b", r" non_\1\2"),
    (r"""\b(?:I )?(?:goes|go) by\b|\b(?:(?:everyone |people |friends )?calls? me|be called)
        (?= (?-i:[A-Z])(?!\w+day))""", "nickname is"),
    (r"^(?:my|our) (?:home )?address is\b", "I live at"),
    (r"^(.{1,30}?) (?:is|has become) ((?:my|our) (?:favourite )?\w+)( now\w*)?$", r"\2 is \1\3"),
    (r"""^((?:I |we |my \w+ (?=.* to (?-i:[A-Z])(?!\w+day)))?(?:have |has )?(?:just |recently )?)
        (?:moved|relocated)(?: house| back| from [\w ]{1,30}?)? (?:in)?to\b""", r"\1now live in"),
    (r"""\b(?:(?:got|started|took|have|has|left for) a (?:new )?job|joined(?= (?-i:[A-Z])))
        (?: at| with)?""", "now work at"),
    # A verb goes before its object and beside its particle: "had the tub taken out", "gave it up".
    (rf"^.{{0,20}}\bhad (?!to )({_THING})({PAST}(?: {_PARTICLE})?){_CLAUSE_END}", r"\1has been \2"),
    (rf"\b({PAST}|had|hand|give) (?!to )({_THING})({_PARTICLE}){_CLAUSE_END}", r"\1 \3 \2"),
    # Each of these names what was, and what is.
    (r"""\b(?:replaced?|swap(?:ped)?|(?:trad|exchang|ditch)ed(?: in)?)(?! from) (.{1,40}?)
        (?: in)? (?:with|for) ([^,]{1,60})""", r"have \2 instead of \1"),
    (rf"""\b(?:{_CHANGE}|gone|went)(?: {_PARTICLE})?( [\w ]{{1,30}}?)?? (?:from|out of) (.{{1,40}}?)
        \sto ([^,]{{1,60}})""", r"changed\1 to \3 instead of \2"),
    (r"^([^,]{1,40}), (?:please )?do not (\w+)(?: me)?$", r"\1 instead of \2"),
    (r"^do not (?:use )?([^,]{1,40}?)(?: anymore)?, (.{1,60})", r"\2 instead of \1"),
    (r"\b(?:do|does) not (need|use) (.{1,40}) now$", r"no longer \1 \2"),
    (r"^take (?:me off (.+)|(.+) off (?:my|the) (?:account|bill|plan|policy))", r"cancel \1\2"),
    (r"\b(?:did not renew|(?:am|are|is) not renewing)\b", "cancelled"),
)  # fmt: skip
_OF_A_STATEMENT = (
    (Cue.HEDGE, r"""maybe|perhaps|possibly|probably|might|(?-i:may)(?= [a-z])|^may(?= have| be)|
        could(?= be| end| try| have)|I (?:think|guess|suppose|dunno|reckon|doubt|forget)|who knows|
        (?:think|thought|talk)(?:ing|ed)? (?:of|about)|(?:consider|debat|mull)(?:ing|s)|wonder\w*|
        not (?:\w+ )?(?:sure|certain|know|decided?|remember)|un(?:sure|decided)|(?:kind|sort) of|
        (?:some ?|1 )day(?! a)|toying with|weighing up|(?:half a|in 2) minds?|part of me|tempted|
        there is a (?:chance|rumou?r)|on the fence|looking (?:at|into)(?= \w+ing)|at some point|
        we see$|apparently|nearly|almost|hop(?:e|es|ing) to|^if(?=.*\b[cw]ould\b)|
        (?:could|should|(?:plan(?:s|ning)?|going|wants?|needs?|trying|about|like|ought) to)
        (?= (?:sell|quit|stop|cancel|give up|get rid|close|leave my|move))"""),
    (Cue.ASIDE, r"""also|as well|too(?=$| now)|either$|(?<!getting )another|a 2th|other(?! than)|
        (?:just |only )?(?:for )?this (?:once|1|time|week|weekend|trip|order|flight)|temporarily|
        for (?:now|the day|today)|sometimes|occasionally|tonight|did(?= not)|today instead|
        instead today"""),
    (Cue.SAME, r"""still|(?:the )?same(?: as \w+)?|already|remember|I told you(?: before)?|
        (?:as|like) (?:usual|always|before|ever|(?:I|you) (?:said|told|know|mentioned)[^,]*)"""),
    (Cue.NOW, r"""from now on|going forward|in (?:the )?future|these days|nowadays|now|as of \w+|
        for good|permanent(?:ly)?|since the \w+$|(?<=the )replacement|new(?= (?-i:[a-z]))|bec[oa]me|
        (?:got|turned|gone)(?= married| engaged| divorced| veg| \d)"""),
    (Cue.SWITCH, r"instead(?! of)|changed my mind|(?:taken|took) over|^make(?= my| it| that)"),
)  # fmt: skip
_OF_A_CLAUSE = (
    # Any verb tells of a change if it takes something to a figure or a date, or up or down to one.
    (Cue.SWITCH, rf"""{_CHANGE}(?=(?: [\w']+){{0,5}} (?:on|in)?to\b)|(?:switch|chang)ed(?! off| on)|
        re(?:scheduled|arranged|booked|named|branded)|(?:gone|went)(?= (?:on|in)to)|
        \w+[^e]ed(?=(?: \w+){{0,3}} to (?:\W?\d|{"|".join([*MONTHS, *WEEKDAYS])}))|
        (?:{PAST}|^(?!I|we|my|the|our|ha|is)\w+)(?=(?: [\w']+){{0,3}} {WAY} (?:in)?to\b)|
        (?:is|are|am)(?= {WAY} to\b)|put(?= (?:me|us|him|her|the \w+) on\b)"""),
    (Cue.CEASED, r"""no longer|no more|(?<!is )(?<!get )used to(?! not)|not(?=.{0,80}\banymore\b)|
        quit|stopped(?! working| paying| for| at| by)|(?:packed|jacked) in|resigned|^stop|
        outgr[eo]wn?|(?:gave|given|had to give) up(?: on)?|cut out|(?:stepped|stood) down|got over|
        (?:came|come|signed|took me|taken(?: me)?) off|(?<=I )is off(?= the)|retired(?= from)|
        (?:finished|done) with|finished(?= \w+ing$| (?:the|my) \w+s$)|no need for|abandoned|
        (?:dropped|grown|grew|got) out(?: of)?"""),
    (Cue.GONE, r"""sold|cancell?ed|^cancel|^end|ended|expired|lapsed|let lapse|terminated|removed|
        (?:closed|shut) down|closed(?! on|.{0,40} for )|discontinued|withdrawn|unsubscribed|donated|
        demolished|scrapped|ditched|rehomed|let go(?! of)|(?:finished|stopped) paying(?: off| for)?|
        cleared(?= (?:my|our|the) (?:\w+ )?(?:overdraft|loan|debt|arrears))|cleared(?: up)?$|
        (?:is|are|has) (?:all )?(?:finished|over)$|is off$|(?:got|gotten) rid of|died|passed away|
        (?:had to )?(?:hand(?:ed)?|g[ai]ven?) back|returned(?! from| to)|paid off(?!.{0,20}card)|
        (?:written|called|shaved) off|(?:g[ai]ven?|thr[eo]wn?|did|done) away(?: with)?|
        (?:thr[eo]wn?|ripped|moved) out|put (?:down$|to sleep)|(?:fell|fallen) through|
        (?<=been )(?:taken (?:out|down|away)|disconnected$)|(?:broken?|split|wound) up|
        lost(?= (?:my|our) (?:job|dog|cat|wife|husband|partner|m[ou]m|mother|dad|father)\b(?!'))|
        (?:was|been|got) stolen|left(?= my job| (?-i:[A-Z]))|(?<=have )left(?= the \w+$)"""),
    (Cue.NOT, r"not|never|no"),
)  # fmt: skip
OF_A_STATEMENT, OF_A_CLAUSE = (
    [(cue, pattern(rf"\b(?:{source})(?![\w-])")) for cue, source in cues]
    for cues in (_OF_A_STATEMENT, _OF_A_CLAUSE)
)
_COMPILED = [(pattern(source), new) for source, new in _REWRITES]


def rephrased(text: str) -> str:
    """Rewrites the many ways of saying a thing into one, before the words are compared."""
    said = " ".join(unicodedata.normalize("NFKC", text).replace("’", "'").split()).rstrip(".!? ")
    for old, new in _COMPILED:
        said = " ".join(old.sub(new, said).split())
    return " ".join(in_digits(said).split())
