"""The ways in which people say that something holds, has changed or has ended."""

import unicodedata
from enum import Flag, auto

from callmemory.extraction.builtin.judge.numbers import in_digits
from callmemory.language.patterns import pattern


class Cue(Flag):
    NONE = 0
    HEDGE = auto()
    ASIDE = auto()
    """It holds as well, or just this once, so it ends nothing."""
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


_I = r"(?:(?:I|we) )?(?:have |has |am |are )?(?:just |recently |now )?"
_MY = r"(?:my|our|his|her|their|the)"
_REWRITES = (
    (r"^(?:the )?(?:caller|customer|user)'s", "my"),
    (r"^(?:the )?(?:caller|customer|user) (?!number|id)", "I "),
    (r"\bcan't\b|\bcannot\b|\bwon't\b|n't\b|\bnon-", " not "),
    (r"'(?:m|re)\b|(?:(?<=\bit)|(?<=\bthat)|(?<=he)|(?<=name))'s\b", " is"),
    (r"'s (?=(?:an?|the|now|not|been|on|in|at|called|named|moved|got|gone|better|best)\b)", " is "),
    (r"'ve\b", " have"),
    (r"'(?:ll|d)\b|^(?:can|could|would|will) you |,? (?:as|like) I (?:said|told you)\b.*", ""),
    (r"\b(?:not (?:stand|bear)|hates?|dislikes?|opt(?:ed|s)? out of|avoids?)\b", "not like"),
    (r"\b(?:(?:gone|went) off|(?:am|is) (?:sick|tired|bored) of)\b", "no longer like"),
    (r"\b(?:made redundant|laid off|(?:have|has|I) retired(?! from))\b", "I no longer work"),
    (r"\b(works?) days\b", r"\1 daytime"),
    (r"\b(?:works?|suits?(?: me)?) (?:best|better)\b", "is best"),
    (r"\b(prefers? [\w ]{1,30}?) (?:to|over) (?=\w+(?: now)?$)", r"\1 instead of "),
    (r"^Agreed: |\b(?:everyone|people|friends) (?=calls? me)", ""),
    (r"\bpreferred(?= \w)", "favourite"),
    (r"\bany (?:more|longer)\b", "anymore"),
    (r"\b(?:e-mail|email address)", "email"),
    (r"""\b(?:(?:phone|telephone|contact) number|(?:reach|call|ring) me (?:on|at)
        (?= \+?\d{3}))""", "number"),
    (r"\b(full|part)[ -]time\b", r"\1time"),
    (r"\b(?:with no|without(?: an?)?|(?<=there is) no) (\w+)", r"with non_\1"),
    (r"\b(\w+)[- ]free\b", r"non_\1"),
    (r"\b([ap])\.m\b\.?", r"\1m"),
    (r"\b(?:goes|go) by\b|\b(?:calls? me|be called)(?= (?-i:[A-Z])(?!\w+day))", "nickname is"),
    (rf"""^({_I}|{_MY} \w+ (?:has |have )?)(?:moved|relocated)
        (?: house| back)?(?: from [\w ]{{1,30}}?)? (?:in)?to\b""", r"\1now live in"),
    (r"""\b(?:(?:got|started|took|have|has|left for) a (?:new )?job|joined(?= (?-i:[A-Z])))
        (?: at| with)?""", "now work at"),
    (r"""\b(?:replaced|swapped|traded(?: in)?) (.{1,40}?) (?:in )?(?:with|
        for) (.{1,60})""", r"have \2 instead of \1"),
    (r"""\b(?:switched|changed|gone|went|upgraded|
        moved) from (.{1,40}?) to (.{1,60})""", r"have \2 instead of \1"),
    (r"^([^,]{1,40}), (?:please )?do not (\w+)(?: me)?$", r"\1 instead of \2"),
    (r"^(?:please )?do not (?:use )?([^,]{1,40}), (.{1,60})", r"\2 instead of \1"),
    (rf"""^(?:please )?{_I}(?:chang|updat|switch|mov)(?:e|
        ed) {_MY} (.{{1,40}}?) to """, r"my \1 is changed "),
    (r"\b(?:do|does) not (have|need|use|live) (.{1,40}) now$", r"no longer \1 \2"),
    (r"\bam off (the .{1,30}) now$", r"no longer use \1"),
    # A verb rejoins its particle, as in "gave the allotment up".
    (r"""\b(g[ai]ven?|cut|packed|jacked|handed|paid|let) ([^,]{1,40}?) (up|out|in|back|off|go)
        (?=$|,| (?:now|completely|altogether|last|because|in \w+$))""", r"\1 \3 \2"),
    (r"""^(?:please )?(?:take me off (.+)|take (.{1,40}) off (?:my|the) (?:account|bill|plan|
        policy))""", r"cancel \1\2"),
    (r"\bhad ([^,]{1,40}) (?:taken (?:out|down|away)|removed|disconnected)\b", r"got rid of \1"),
    (r"\b(?:did not renew|(?:am|are|is) not renewing)\b", "cancelled"),
    (r"'s (?=(?:all )?(?:paid off|sold|finished|left|stopped)\b)", " is "),
    (r"\b(?:have|has) (?:got|been)\b(?= an? | \d| (?:two|three|four)\b)", "have"),
)  # fmt: skip
_CUES = (
    (Cue.HEDGE, r"""maybe|perhaps|possibly|probably|might|(?-i:may)(?= [a-z])|I (?:think|guess|
        suppose|dunno|reckon)|(?:thinking|thought) (?:of|about)|consider(?:ing|s)|wonder\w*|
        not (?:\w+ )?(?:sure|certain|know|decided)|unsure|undecided|(?:kind|sort) of|some ?day|
        toying with|talking about|weighing up|(?:half a|in 2) minds?|there is a chance|who knows|
        I doubt|part of me|could end up|looking (?:at|into)(?= \w+ing)|at some point|we see$|
        tempted|apparently|hop(?:e|es|ing) to|nearly|almost|^if(?=.*\b(?:would|could)\b)|
        (?:plan(?:s|ning)?|going|want|wants|need|needs|trying|about) to(?= (?:sell|quit|stop|cancel|
        give up|get rid|close|leave my|move))"""),
    (Cue.ASIDE, r"""also|as well|too$|either$|another|a second|other|(?:just |only )?(?:for )?
        this (?:once|time|week|weekend|trip|order)|temporarily|for now|sometimes|occasionally|
        did(?= not)"""),
    (Cue.SWITCH, r"""instead|changed my mind|(?:switch|chang|upgrad|downgrad|reschedul|transferr|
        promot|postpon)(?:e|ed)?(?= to)|switched|changed|rescheduled|(?:downsized|dropped|
        increased|reduced|(?:moved|gone|went|dropped) (?:over|up|down)|moved)(?= to)|
        (?:pushed|put|brought)(?=.{0,30} (?:back|forward) to)|(?:taken|took) over from|
        ^make(?= my| it)|(?<=should )be"""),
    (Cue.NOW, r"""from now on|going forward|in (?:the )?future|these days|nowadays|now|
        new(?= (?-i:[a-z]))|(?:got|become|became|turned|gone)
        (?= married| engaged| divorced| veg| \d)"""),
    (Cue.CEASED, r"""no longer|no more|(?<!is )(?<!get )used to|not(?=.{0,80}\banymore\b)|quit|
        stopped(?! working| for| at| by)|(?:packed|jacked) in|kicked|resigned|
        (?:gave|given) up|(?:came|come) off|cut out|(?:stepped|stood) down|retired(?= from)|
        (?:finished|done) with|dropped out|^(?:please )?stop|no need for|(?:grown|grew) out of"""),
    (Cue.GONE, r"""sold|cancell?ed|^(?:please )?(?:cancel|end)|
        let go(?! of)|cleared(?= (?:my|our|the) (?:\w+ )?(?:overdraft|loan|debt|arrears))|
        finished paying(?: off)?|(?:is|are|has|have) (?:all )?finished$|
        (?:got|gotten) rid of|(?:handed|g[ai]ven?) back|(?:paid|written|called) off|
        (?:gave|given|threw|thrown)(?=.{0,40} (?:away|out)\b)|closed(?! on)|ended|
        expired|lapsed|scrapped|returned(?! from| to)|ditched|donated|rehomed|
        unsubscribed|(?:is|are) (?:over|gone|off)$|(?:fell|fallen) through|moved out|died|
        passed away|put (?:down|to sleep)|(?:broke|split) up|(?:was|been|got) stolen|
        lost(?= (?:my|our) (?:job|dog|cat|wife|husband|partner|m[ou]m|mother|dad|father)\b(?!'))|
        left(?= my job| (?-i:[A-Z]))"""),
    (Cue.NOT, r"not|never|no"),
)  # fmt: skip
_COMPILED_REWRITES = [(pattern(source), new) for source, new in _REWRITES]
CUES = [(cue, pattern(rf"\b(?:{source})(?![\w-])")) for cue, source in _CUES]


def rephrased(text: str) -> str:
    """Rewrites the many ways of saying a thing into one, before the words are compared."""
    said = " ".join(unicodedata.normalize("NFKC", text).replace("’", "'").split()).rstrip(".! ")
    for old, new in _COMPILED_REWRITES:
        said = " ".join(old.sub(new, said).split())
    return " ".join(in_digits(said).split())
