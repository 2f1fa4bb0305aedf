"""Works out which of the caller's turns answer a question whose answer is a secret."""

import re
from collections.abc import Sequence
from enum import Enum, auto
from typing import NamedTuple

from callmemory.language.sentences import sentence_spans
from callmemory.redaction.lines import BLANK, Line, any_of, phrases
from callmemory.redaction.markers import Kind


class Item(Enum):
    """What a question asks for."""

    PASSWORD = auto()
    BIRTH_DATE = auto()
    SECURITY_ANSWER = auto()
    HEALTH = auto()
    ADDRESS = auto()
    NAME = auto()
    OTHER_DETAIL = auto()

    @property
    def kind(self) -> Kind:
        return {Item.PASSWORD: Kind.PASSWORD, Item.HEALTH: Kind.HEALTH}.get(self, Kind.VERIFICATION)

    @property
    def is_everyday(self) -> bool:
        """It is a secret only when it is given to verify the caller."""
        return self in (Item.ADDRESS, Item.NAME, Item.OTHER_DETAIL)


class Context(NamedTuple):
    """Where the call stands at one line."""

    asked: Item | None = None
    """What the caller is answering, or what the agent may be reading back."""
    verifying: bool = False


PASSWORD = any_of("pass ?word; pass ?phrase; contrasena")
BIRTH_DATE = any_of(r"""
    date of birth; birth ?date; d\.? ?o\.? ?b; (?:day|month|year) of (?:your )?birth; birth year
    fecha de nacimiento
""")
SECURITY_ANSWER = any_of("""
    maiden name; (?:security|secret|memorable) (?:answer|word|phrase|place|date|name|information)
    answer to (?:your|my|the) (?:security|secret) question; code ?word; place of birth; birthplace
    (?:first|childhood) (?:pet|school|car|teacher|best friend|nickname)(?:'s name)?
""")
ADDRESS = any_of(r"""
    post(?:al)?[- ]?code; zip(?: ?code)?; eircode; codigo postal; (?<!email )(?<!e-mail )address
""")
NAME = any_of("(?:sur|fore|first|last|full|family)?name; nombre; apellidos?")

_ITEMS = {
    Item.PASSWORD: phrases(PASSWORD),
    Item.SECURITY_ANSWER: phrases(rf"""
        {SECURITY_ANSWER}; (?:your|the) (?:security|secret) question
        (?:city|town|where) (?:were you|you were|was your \w+) born; street (?:did )?you gr[eo]w up
    """),
    Item.BIRTH_DATE: phrases(f"{BIRTH_DATE}; (?:were you|you were) born; your birthday"),
    Item.HEALTH: phrases("""
        (?:what|which|any)(?: other| current)? (?:medications?|medicines?|symptoms|prescriptions?)
        (?:medical|health|pre-?existing) (?:conditions?|history|problems?|issues?)
        your (?:diagnosis|symptoms); name of (?:the|your) (?:medication|medicine|drug)
    """),
    Item.ADDRESS: phrases(f"{ADDRESS}; house number; where (?:do )?you live"),
    Item.NAME: phrases(rf"""
        (?<!my ){NAME}s?; who (?:am i|i'm|i am) (?:speaking|talking); who(?:'s| is) (?:calling|this)
        what (?:are you|you're) called
    """),
    Item.OTHER_DETAIL: phrases(r"""
        last (?:four|4|three|3); favou?rite \w+; (?:last|recent) (?:transaction|payment|deposit)
    """),
}
_ANY_ITEM = re.compile("|".join(pattern.pattern for pattern in _ITEMS.values()))

VERIFYING = phrases(r"""
    (?:for|through|pass|clear|complete|some|of|as a) (?:\w+ )?security(?! code| deposit)
    security (?:checks?|questions?|purposes?|reasons?|steps?|measures?|details|process|first)
    verification(?! code); authenticat(?:e|ion)(?! code); identity; identification; identify you
    (?:verify|verifying|validate) (?:you|yourself|who|the (?:account|caller)|it's|that (?:it|you))
    (?:it's|it is|this is|that's) (?:really |actually |definitely )?you; who you (?:say you )?are
    (?:right|correct) (?:person|customer|caller|patient|account|record); account (?:holder|owner)
    data protection; gdpr; dpa; hipaa; kyc; id (?:check|purposes|you); prove; fraud prevention
    (?:protect|secure|safeguard) (?:you|your \w+); your (?:own )?(?:protection|safety|privacy)
    (?:confirm|check|sure|establish) who; (?:few|some|quick|of) (?:\w+ )?checks; identify your?
    (?:need|have|going) to verify(?! that| the| if| whether| with| this); (?:you're|be) verified
    verificar su identidad; por seguridad
    keep your \w+ (?:safe|secure); get you verified
""")
_CHECKING = phrases(r"""
    verif\w+; validate; security; on (?:the|your|this) (?:account|policy|file|records?); on file
    on record; (?:our|my) (?:records|system); registered; we (?:have|hold) for you; to match
    (?:associated with|linked to|attached to|tied to) (?:the|your|this)
    (?:confirm|check|double[- ]check)(?: me| for me)? (?:your|a few|a couple|some)
    confirm the (?:post|zip|first line|full name|name|surname|spelling)\w*
    account (?:is )?under
    (?:access|unlock|locate|find|discuss) (?:the|your) (?:\w+ )?(?:account|records?|file|details)
    (?:(?:pull|bring|look) up|get into|access) (?:the|your) (?:account|records?|profile|policy)
    look you up; before (?:i|we) (?:can )?(?:go|continue|proceed|share|discuss|access|make any)
""")
_VERIFIED = phrases(r"""
    (?<!once )(?<!until )(?<!after )(?<!so )you(?:'re| are|'ve been) (?:\w+ )?(?:verified|through)
    you(?:'ve| have) (?:passed|cleared) security; i(?:'ve| have) verified (?:you|your identity)
    (?:verification|security check) (?:is )?(?:complete|done|passed|successful)
    identity (?:is|has been) (?:confirmed|verified); you have been (?:verified|authenticated)
""")
_ACCEPTED = phrases("""
    (?:thanks|thank you) for verifying; (?:that|everything) (?:all )?(?:matches|checks out)
""")
_OTHER_PURPOSE = phrases(r"""
    deliver\w*; ship\w*; send; sent; mail(?:ing)?; pick[- ]?up
    drop[- ]?off; new (?:\w+ )?(?:address|name|postcode)
    (?:for|on|under) (?:the|this|your) (?:booking|reservation|order|table|ticket|label|quote|cake)
    (?:book|put|reserve) \w+(?: \w+)? under; recipient
    nearest; closest; moving to; engineer; technician
    name of (?:the|a|your) (?!account|policy|customer)\w+; call you; sign you up
""")
_REQUEST = re.compile(
    r"\?|"
    + phrases(r"""
        what(?:'s)?; which; when; where; who; (?:can|could|may|would|will|do) (?:you|i|we); please
        tell me; give me; provide; confirm; verify; state; say; spell; enter; type; key in; read
        need(?:ed)?; required?; ask; let me (?:have|get|take); i'll take
        (?:start|begin|starting) with
        (?:and|now|next|then|finally|lastly|also|first),? (?:is )?(?:your|the); go ahead
    """).pattern
)
_ABOUT_A_PASSWORD = phrases(r"""
    (?:reset|resetting|change|changing|forgot|forgotten|update|recover) (?:\w+ ){0,2}password
    password (?:reset|has|was|link|is now)
    never (?:ask|share); (?:not|don't) (?:share|tell|say|give)
""")
_WANTS_A_PASSWORD = phrases("what(?! can| else| seems| happens); tell me; say; spell; give me")
_AGAIN = phrases(r"""
    repeat; again; spell\w*; (?:more|last) time; once more; pardon; slow(?:ly|er); letter by letter
    (?:\w+n't|not|think i) (?:quite )?(?:catch|get|getting|got|hear|understand|find|finding|make)
    (?:doesn't|does not|didn't|did not|don't|not) (?:seem to )?match\w*; missed that; phonetic\w*
    (?:broke|breaking|cut|cutting) (?:up|out); at a time; what was that; the rest; go on; continue
    (?:is|was) that; did you say; i heard; i (?:have|got) (?:that|it|you) (?:as|down)
    (?:correct|right)(?=\?); (?:and|what) (?:the )?(?:year|month|day)
    trouble (?:hearing|understanding)
    sorry(?! to| about| for); misheard; unclear; (?:say|confirm|try) (?:that|it); letters?
    excuse me; not what (?:i|we)
    another (?:try|go); louder; speak up; (?:second|other|last) (?:half|part); clarify
""")
_LISTENING = re.compile(
    r"(?:\W|\b"
    + any_of(r"""
        m+; m*h+m+; uh; huh; um; ok(?:ay)?; yes; yeah; yep; right; alright; sure; got it; sorry; and
        go ahead; noise; unk; take your time; no (?:problem|rush|worries); of course; i'm listening
        (?:when|whenever) you're ready; i see; please
    """)
    + r"\b)*+"
)
_OPEN_QUESTION = phrases("what(?:'s)?(?! can| else| would| do you need); which; who; where")
_OFFER_OF_HELP = phrases(r"(?:how|what) (?:\w+ ){1,3}(?:help|assist|do for); anything else")
_NUMBER_QUESTION = phrases("number; code; pin; e-?mail; digits")
_VERIFY = phrases("verify")
_ANNOUNCES_CHECK = phrases(r"""
    (?:verify|confirm|check) (?:a few|a couple of|some|your) (?:\w+ )?(?:details|things|information)
    verify your account
""")
_OBJECTION = phrases("why; what for; do you (?:really )?need; is (?:that|this) necessary")
_VERIFICATION_TURNS = 3
"""How many agent turns that ask for nothing end a verification."""


def follow(lines: Sequence[Line]) -> list[Context]:
    """The context of each line."""
    asks = [_asked_for(line) if line.by_agent else None for line in lines]
    proven = _proven_by_what_follows(lines, asks)
    contexts: list[Context] = []
    asked: Item | None = None
    turns_left, reply = 0, ""
    for line, item, is_proven in zip(lines, asks, proven, strict=True):
        if not line.by_agent:
            contexts.append(Context(asked, turns_left > 0))
            reply = line.folded
            continue
        said, previous = line.folded, asked
        turns_left = _turns_left_after(said, item, turns_left, is_proven)
        if item is not None:
            asked = item if turns_left or not item.is_everyday else None
        elif turns_left == _VERIFICATION_TURNS and _asks_own_question(said):
            asked = Item.SECURITY_ANSWER
        elif asked is not None and (_holds_question_open(said) or _responds_to(reply, said)):
            turns_left = turns_left and _VERIFICATION_TURNS
        else:
            asked = None
        contexts.append(Context(previous, turns_left > 0))
    return contexts


def _turns_left_after(said: str, item: Item | None, turns_left: int, is_proven: bool) -> int:
    if item is None and (turns_left == 0 or _VERIFIED.search(said) or _OFFER_OF_HELP.search(said)):
        begins = VERIFYING.search(said) or _ANNOUNCES_CHECK.search(said)
        return _VERIFICATION_TURNS if begins and not _VERIFIED.search(said) else 0
    if VERIFYING.search(said) and not _VERIFIED.search(said):
        return _VERIFICATION_TURNS
    if item is None:
        return turns_left if _LISTENING.fullmatch(said) else turns_left - 1
    if _OTHER_PURPOSE.search(said) and not _VERIFY.search(said):
        return 0
    is_check = turns_left or is_proven or item is Item.SECURITY_ANSWER or _CHECKING.search(said)
    return _VERIFICATION_TURNS if is_check and not _VERIFIED.search(said) else 0


def _asked_for(line: Line) -> Item | None:
    """What the agent's turn asks for. A later question overrides an earlier one."""
    if not _ANY_ITEM.search(line.folded):
        return None
    asked = None
    for start, end in sentence_spans(line.text):
        sentence = line.folded[start:end]
        item = next((item for item, pattern in _ITEMS.items() if pattern.search(sentence)), None)
        if item is Item.PASSWORD and _ABOUT_A_PASSWORD.search(sentence):
            item = item if _WANTS_A_PASSWORD.search(sentence) else None
        is_request = _REQUEST.search(sentence) or _AGAIN.search(line.folded, end, end + 200)
        if item is not None and (is_request or _is_bare_prompt(sentence)):
            asked = item
        elif _OFFER_OF_HELP.search(sentence):
            asked = None
    return asked


def _is_bare_prompt(sentence: str) -> bool:
    """As in "Date of birth." or "For security, your postcode"."""
    is_statement = re.search(r"\b(?:is|are|was|has|have|been|updated|changed|thanks?)\b", sentence)
    return not is_statement and BLANK not in sentence


def _asks_own_question(said: str) -> bool:
    """As in "For security, which branch did you open the account at?"."""
    if not VERIFYING.search(said) or _NUMBER_QUESTION.search(said):
        return False
    return "?" in said and _OPEN_QUESTION.search(VERIFYING.sub("", said)) is not None


def _holds_question_open(said: str) -> bool:
    if _OFFER_OF_HELP.search(said) or _VERIFIED.search(said) or _OTHER_PURPOSE.search(said):
        return False
    is_reask = _AGAIN.search(said) and not _NUMBER_QUESTION.search(said)
    return bool(is_reask or _LISTENING.fullmatch(said))


def _responds_to(reply: str, said: str) -> bool:
    """Whether the agent meets an objection to the question, or says the answer back."""
    if "?" not in said:
        return _OBJECTION.search(reply) is not None
    words = re.findall(r"\w+", said)
    repeated = set(words) & set(re.findall(r"\w+", reply))
    return 2 * len(repeated) > len(words) or (not words and BLANK in said)


def _proven_by_what_follows(lines: Sequence[Line], asks: Sequence[Item | None]) -> list[bool]:
    """Marks each run of questions that ends in "you're verified" or asks address and birth date."""
    proven = [False] * len(lines)
    run: list[int] = []
    for index, line in enumerate([*lines, Line.of("anything else", by_agent=True)]):
        if not line.by_agent:
            continue
        item = asks[index] if index < len(asks) else None
        is_accepted = bool(run) and item is None and _ACCEPTED.search(line.folded)
        is_verified = is_accepted or (run and _VERIFIED.search(line.folded))
        if not is_verified and (item or (run and _holds_question_open(line.folded))):
            run.append(index)
            continue
        if is_verified or {Item.ADDRESS, Item.BIRTH_DATE} <= {asks[member] for member in run}:
            for member in run:
                proven[member] = True
        run = []
    return proven
