"""The words that say what a number is: "card number", "PIN", "tracking number"."""

import re
from enum import Enum, auto
from typing import NamedTuple

from callmemory.language.patterns import vocabulary
from callmemory.redaction.lines import any_of, phrases
from callmemory.redaction.markers import Kind
from callmemory.redaction.runs import FILLERS


class Topic(Enum):
    """What a cue may announce other than a kind of secret."""

    REFERENCE = auto()
    """An order, tracking or phone number and the like, asked for by name."""
    THING = auto()
    """An everyday noun, which labels only a number right after it: "order 1234"."""
    SOME_CODE = auto()
    """The code that was last spoken of, or else a one-time code."""
    REDACTED = auto()


class Cue(NamedTuple):
    start: int
    end: int
    label: Kind | Topic


_NUMBER = r"(?:numbers?|num|no|id|code|ref|reference)"
_THINGS = any_of("""
    order; tracking; booking; reservation; confirmation; reference; ticket; invoice; case; claim
    policy; flight; room; serial; model; part; item; parcel; package; shipment; transaction
    member(?:ship)?; loyalty; rewards?; customer; employee; meter; phone; telephone; mobile; cell
    contact; callback; fax; extension; house; apartment; unit; suite; receipt; product; imei
    frequent flyer; voucher; coupon; promo(?:tion(?:al)?)?; discount; error; pedido
""")
COPULA = r"(?:'s|(?:'d|'ll| will| would| should| must| might) be| is| was)\b"
"""What joins the name of a secret to its value."""
LOCKED = any_of("""
    gate; door; entry; entrance; alarm; (?:pad|un)?lock; (?:key ?)?safe; (?:key|lock) ?box; garage
    keypad; locker; building; buzzer; intercom; barrier; lobby; disarm; voicemail
""")
"""What an access code opens."""
_CUES: dict[Kind | Topic, str] = {
    Kind.ONE_TIME_CODE: r"""
        otp; 2fa; mfa; one[- ]time (?:pass ?code|code|password|pin); two[- ]factor(?: code)?
        (?:verification|authentication|authenticator|auth|sms|text|login|sign[- ]in|reset) code
        (?:recovery|backup|activation) code; codigo de verificacion
        (?:\w+ )?(?:code|digits) (?:that )?(?:we|i|you)(?:'ve| have)? (?:just )?(?:sent|texted)
        (?:sent|texted) you an? (?:[\w-]+ ){0,2}(?:code|digit number)
    """,
    Topic.REFERENCE: rf"""
        {_THINGS} (?:account |card )?{_NUMBER}; (?:zip|post|postal|area) ?code; zip
        (?:gift|loyalty|library|sim|membership|rewards?) card(?: number)?
        (?:call|reach|text|ring|contact) (?:me|you|us)(?: back)? (?:at|on); best number
        (?:locker|flat) number(?={COPULA}|[:?])
        number to (?:call|reach); (?:your|my|street|delivery|billing|shipping) address
    """,
    Kind.SECURITY_CODE: r"""
        cv[vc]2?; c v [vc]; csc; cv2; security (?:code|digits); card verification \w+
        (?:digits?|numbers?|code) (?:on|from|at) the (?:back|reverse); on the back
        signature strip; codigo de seguridad
    """,
    Kind.EXPIRY: r"exp; expir(?:y|es|ation|ing|e); valid (?:thru|through|until); good thru",
    Kind.PIN: rf"""
        pin; p i n; pass ?code; (?:access|secret) (?:code|number); security number
        personal identification number; {LOCKED}(?:'s)?[- ]?(?:code|combination|combo)
        (?:the |my )?(?:code|combination) (?:for|to|on|at) (?:\w+ ){{0,3}}{LOCKED}
        (?:the |my )?code to (?:get in(?:to|side)?|open|enter the)
    """,
    Kind.NATIONAL_ID: rf"""
        ssn; s s n; social (?:security|insurance)(?: number| card)?; (?:my|your|his|her) social
        national (?:insurance|id|identity|identification)(?: number| card)?; ni number
        (?:my|your) nino
        (?:tax|taxpayer)(?: file| identification)? (?:id|number); itin; (?:tin|sin) number
        passport(?: number| no|(?={COPULA}|:|,? [a-z]{{0,2}}\d{{6}}))
        driv(?:er'?s?|ing) licen[sc]e; licen[sc]e number; nhs number
        medicare (?:number|id); (?:government|state) id; (?:id|identity) card; aadhaa?r
        dni; nie; cpf; curp; bsn; pesel; personnummer; codice fiscale; pps number; seguro social
    """,
    Kind.BANK_ACCOUNT: r"""
        iban; i b a n; i ban; routing; aba; sort ?code; bsb; transit number; clabe; acct
        account (?:numbers?|num|no); (?:bank|checking|savings|current) account; bank details
        account(?= ?#); numero de cuenta; direct debit
        account(?=[^.?!]{5,70}\b(?:sort ?code|routing))
    """,
    Kind.CARD: r"""
        cards?; cc; visa; master ?card; amex; american express; maestro; debit; long number
        (?:sixteen|16|fifteen|15)[- ]digits?; payment (?:details|information|info); tarjeta
    """,
    Topic.SOME_CODE: r"(?:the|that|this|a|my|your|digit) code",
    Topic.THING: rf"{_THINGS}; balance; total; amount; price; live at; since; year",
}
_LABELS = {label.name: label for label in _CUES}
_CUE = re.compile(
    r"(?P<REDACTED>\0+)|(?P<plus>(?<![\w+])\+(?=\d))|\b(?=\w)(?:"
    + "|".join(f"(?P<{label.name}>{any_of(cues)})" for label, cues in _CUES.items())
    + r")\b(?:'(?:s|d|ll)\b)?"
)
_LABELS |= {"REDACTED": Topic.REDACTED, "plus": Topic.THING}

LINKING_WORDS = FILLERS | vocabulary(
    """is are was it it's its that that's this here here's there the my your his her our a number
    numbers no num code digits digit date full new old be would should will must might reads goes
    says starts starting begins with as follows to yes yep sure right alright well course of
    please thanks it'd it'll that'd that'll
    thank you i i've i'll have got heard said read back let me see just now again next first last
    final rest part bit group set ready go ahead think believe correct make confirm finally after
    ends ending in es oh"""
)
"""Words that may stand between a cue and its number, or between two parts of a number."""

GOING_ON = phrases("""
    next; rest; remaining; continue; go on; go ahead; carry on; keep going; after that; and then
    repeat; again; more time; once more; so far; (?:first|last|final|other) (?:\\w+ )?\\w+
    (?:the|those|that) (?:\\w+ )?(?:numbers?|digits); what(?: is|'s| was| are) (?:it|that|they)
    (?:like|want) (?:it|to use|to set); does it say; still there
""")
NEW_QUESTION = phrases("""
    what; which; when(?! you| ready|ever); where; who; how; anything else; would you like
""")


def find_cues(folded: str) -> list[Cue]:
    return [Cue(*cue.span(), _LABELS[str(cue.lastgroup)]) for cue in _CUE.finditer(folded)]
