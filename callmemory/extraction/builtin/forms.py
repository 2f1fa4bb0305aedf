"""Tells a statement worth remembering from talk, by the form of the sentence."""

import re
from enum import Enum, auto

from callmemory.extraction.builtin.clauses import FRONTED, INTRODUCTION
from callmemory.extraction.wording import FUNCTION_WORDS, topics
from callmemory.language.calendar import MONTHS
from callmemory.language.numbers import numerals
from callmemory.language.patterns import pattern
from callmemory.language.words import words
from callmemory.memories.memory import Kind


class Form(Enum):
    STANDING = auto()
    """True beyond this call."""
    PASSING = auto()
    """A plan or a choice: worth keeping, unless it is only a detail of the task in hand."""


_ADVERBS = r"""(?:(?:also|just|still|now|already|
    always|never|only|often|even|more|much|very|so|quite|pretty|all|
    both|do|did|not|no longer|kind of|(?!appl|suppl|rel|repl)\w{3,}ly) ){0,4}"""
PAST = r"""(?:\w{2,}ed|bought|sold|got|had|lost|left|broke|went|gave|took|made|met|paid|sent|quit|
    won|found|became|began|built|caught|grew|ran|fell|hurt|put|set|came|kept|spent|wrote|flew|drove|
    heard|seen|said|told|done|taken|gotten)"""
_AUXILIARY = r"""(?:is|are|was|were|has|have|had|does|do|did|will|can|cannot|must|\w+n't)"""

_HEDGE = pattern(r"""\b(?:maybe|perhaps|might|possibly|probably|hopefully|not sure|unsure|I guess|
    I (?:don't )?(?:think|suppose|believe|reckon|wish|hope)|thinking (?:of|about)|considering|
    wondering|hoping|if|whether|someday|one day|(?:I|we) (?:may|could|should)|
    (?:you|they|someone|agent|colleague) (?:said|told|says?|claimed|promised)|was told|
    supposedly|apparently|kidding)\b""")
_FIRST_PERSON = pattern(rf"""(?:{FRONTED},? )?(?:I|we|(?:my|our) \w+ and I|me and my \w+)
    (?:(?P<short>'m|'re|'ve|'ll|'d|m)\b)? (?P<rest>.+)""")
_IN_FULL = {"'m": "am ", "m": "am ", "'re": "are ", "'ve": "have ", "'ll": "will ", "'d": "would "}
_VERB_PHRASE = pattern(rf"""{_ADVERBS}(?P<helpers>(?:(?:am|are|was|were|will|won't|would|wouldn't|
    shall|can|can't|cannot|couldn't|don't|dont|didn't|haven't|wasn't|aren't|be|been|gonna|
    (?:have|had)(?= {_ADVERBS}(?:been|{PAST})\b)|going to(?= (?:be|have|need|go|get|take|try)\b))
    [ ]{_ADVERBS}){{0,3}})(?P<verb>[^ ,]+),? ?(?P<object>.*)""")
_TALK = topics("""see know understand mean meant agree appreciate thank apologise apologize wonder
    say said ask asked tell told confirm forget forgot hear heard bet promise guess think thought
    hope wish suppose believe mention realise realize notice remember search seek find check try
    feel felt crave fancy care doubt accept pick reckon figure imagine assume talk
    consult heard afford mind""")
_NOT_TALK = pattern(r"""\bremember \w+ing\b|\b(?:well|easily|care for|pick up my)\b|
    \btrying to (?:cut|lose|quit|eat|avoid|stop|give up|save|learn)\b|
    \bfeel \w+ (?:on|in|when|around|after)\b""")
_CHAT = pattern(rf"""{_ADVERBS}(?:(?:am|are|was|be|been|have|will|would|can't|
    don't)[ ]{_ADVERBS}){{0,2}}(?:(?:fine|good(?! at| with)|ok|okay|sorted|on my way|
    having a \w+ (?:day|time)|interested$|alright|well$|great|sorry|done(?: here| now| with)?$|set$|
    ready|here|sure|glad|happy|pleased|grateful|eager|open to|thankful|excited|curious|confused|
    finished$|satisfied|right$|wrong|afraid(?! of)|aware|annoyed|frustrated|upset|angry|tired|
    hungry|bored|listening|joking|impressed|surprised|interested (?:in \w+ing|in (?:an?|some\w*)|
    about|to)|in (?:need|the mood|search|a hurry|a rush)|(?:look|call|ring|phon)ing|planning (?:to|
    on) (?:try|check|look)\w*|(?:have|got|had) (?:got )?(?:an? |one |some |another |no |
    a few )?(?:\w+ )?(?:questions?|query|idea|request|preference|pen|enough$|feeling|clue|all I|
    everything|nothing|what I|to (?:go(?! with)|run|say|ask|admit))|(?:have|got|had) an? (?:problem|
    issue)$|ma[dk]e a (?:mistake|typo)|called (?:earlier|before|you)|changed my mind|take (?:that|
    it) back|(?:love|like) (?:how|the (?:idea|sound|look))|(?:have|got) to|make sure|
    wait(?:ing)?(?! for| on|ing)|hold(?:ing)?(?: on|$)|had a look|t know|don' t|going to give)\b|
    back$|on (?:it|hold)\b)""")
_ASIDE = pattern(rf"""(?:shouldn't|ought not to) have {PAST}\b|{_ADVERBS}(?:have )?{_ADVERBS}
    (?:got|had|received) (?:an?|the|this) (?:text(?: message)?|sms|e-?mail|message|letter|
    (?:missed |phone )?call|voicemail|notification|reminder)(?: from you)?
    (?: today| yesterday| earlier| just now| this morning)?$""")
_POINTS_BACK = pattern(r"""(?:\w+ )??(?:it|that|this|these|those|them|there|one|you|your|so|both|
    either|something|anything|the (?:first|second|last|other|same|former|latter)(?: one|
    $))\b(?! (?:morning|afternoon|evening|week|weekend|month|year|\w+day|summer|winter|spring|
    autumn))""")
_COUNTS_ONE = pattern(r"(?:\w+ )??one (?!of\b|that\b|for\b|with\b|in\b|at\b|more\b)\w")
_WANTING = topics("want need like love require wanna")
_ERRAND_VERBS = topics(
    "decide choose chose leave depart go return come head travel fly arrive stay"
)
_HABITUAL = pattern(r"""\b(?:always|never|usually|normally|every|each|from now on|going forward|
    in (?:the )?future|any ?more$|no longer|by default|at all times|whenever|ever|again$|(?:morning|
    afternoon|evening|night|weekend|weekday|\w{3,6}day)s|(?:once|twice) a|all (?:my|our)|daily|
    weekly|monthly)\b""")
_SERVICE = pattern(r"""\b(?:(?:doorbell|(?:invoice|bill|receipt) to (?:show|include|have)|
    my (?:work|home|personal|new|mobile|cell) \w+|bills|invoices|statements|receipts|letters|
    reminders|notifications|updates|deliveries|parcels|packages|orders|calls|texts|e-?mails|
    messages|newsletters|documents|communications?|correspondence|appointments|confirmations|offers|
    voicemails?)|(?:be|being) (?:called|contacted|addressed|texted|e-?mailed|phoned|reached|
    notified)|paperless|marketing|large[- ]print|braille|wheelchair|interpreter|accessible|
    ground[- ]floor|\w+-free|(?:step|gluten|nut|dairy) free|hearing loop|ramp|autopay|
    direct debit)\b""")
_ERRAND = pattern(r"""to (?!be\b|get\b|receive\b|have\b|go paperless|pay by|switch to|stop|opt)|
    (?:some )?(?:help|info)""")
_TASK = pattern(
    r"to (?:find|book|buy|get|know|check|make|see|reserve|rent|search|\w+ (?:it|that))\b"
)
_IN_GENERAL = pattern(r"(?!(?:to|some|more|an?|the|my|\d+|two|three|four)\b)[a-z-]+ [a-z]+[^s]s")
_LIFE_EVENT = pattern(r"""\b(?:away|abroad|out of (?:town|the \w+)|on (?:holiday|vacation|leave)|
    (?:mov|relocat|retir|expect|graduat|marr|sell|renovat)(?:e|ing|ied|y)|pregnant|baby)\b""")
_WHEN = pattern(rf"""\b(?:today|tomorrow|tonight|\w{{3,6}}day|week|weekend|month|year|
    {"|".join(MONTHS)}|summer|winter|spring|autumn|christmas|\d+(?:st|nd|rd|th)|\d ?[ap]m|
    \d:\d\d)\b""")

_POSSESSIVE = pattern(rf"""(?:{FRONTED},? )?(?:(?:one|both|all|two) of )?(?:my|our)[ ]
    (?P<subject>(?:[\w'’.-]+,? ){{0,6}}?[\w'-]+?)(?:'s (?=an?\b|not\b|been\b|\w+$|\w+ing\b)|
    ,? (?=(?:{_AUXILIARY}|{PAST}|\w{{2,}}[^s']s)\b))(?P<rest>.+)""")
_OF_SEVERAL = pattern(r"(?:my|our) (?:\w{3,}[^s']s|children|family|team) (?!please)\w+ \w")
_NOT_A_POSSESSION = pattern(r"""(?:\w+ )?(?:question|guess|point|answer|bad|pleasure|
    mistake|fault|apologies|god|goodness|request|understanding|concern|reason)\b""")
_CHOICE = pattern(r"\b(?:wants?|would like|destination|departure|budget|choice)\b")
_TROUBLE = pattern(r"""\b(?:broken?|crash\w+|wrong|noise|flickering|dead|gone|lost|delayed|
    late(?![ -](?:at |in the )?(?:morning|afternoon|evening|night)s?\b)|
    missing|damaged|faulty|leak(?:s|ing)|stolen|stuck|cracked|overdue|defective|down|offline|
    blocked|locked|declined|expired|charged twice|stopped working|keeps? \w+ing|(?:\w+n't|not|never|
    no longer) (?:\w+ )?(?:work|arriv|com|came|turn|start|deliver|show|connect|charg|load|open|heat|
    drain)\w*)\b""")
_THIRD_PARTY = pattern(rf"""(?!(?:it|that|this|they|he|she|you|your|what|which|who|how|why|when|
    where|everything|all|thanks?|sorry|please|let|no|not|one|here|any\w*|either|whatever|to|
    for)\b)(?P<subject>(?:[\w'#-]+ ){{1,8}}?)(?:{_AUXILIARY}|works?|suits?|gives?|makes?|keeps?|
    arrived|came|never|crash\w+|leaks|broke|stopped|lives|handles|manages|looks after|
    pays)\b(?P<rest>.*)""")
_OF_ME = pattern(
    r"\b(?:my|our|(?:reach|call|contact|gives|makes|suits?|agrees? with) me|(?:best|better))\b"
)
_OF_THE_HOME = pattern(r"""the (?:name on|gate|door|buzzer|doorbell|entrance|flat|apartment|house|
    driveway|(?:account|policy|lease) is (?:in|under))\b""")
_PRESENTS = pattern(r"""(?:it's|it is) (?:best|better|easiest|easier) to (?:reach|call|text|e-?mail|
    contact)|(?:every(?:one|body)|people|friends) calls? me \w|(?:nobody|no one|
    someone)(?:'s| is) (?:\w+ )?(?:home|in)\b|(?:it's|it is) (?:my|our) (?:\w+ )?(?:birthday|
    anniversary)|there(?:'s| is| are) (?:an?|no|\w+ of us)\b.{0,60}\b(?:my|our|house|home|garden|
    yard|building)\b""")
_NAME = pattern(r"""(?:this is|it's|it is|the name's|the name is|name's|(?:you can |
    just )?call me)[ ](?P<name>[^\W\d][\w'.-]*(?: [^\W\d][\w'-]*){0,2}?)
    (?: here| speaking| calling)?(?: from .*)?""")

_POLITELY = r"""(?:(?:can|could|would|will) you |(?:can|could|may) I (?=get|have|receive)|
    I(?:'d| would) like you to |I (?:want|need) you to |you can |remember to |make sure (?:to|
    you) )?(?:please,? |kindly |just |also )?"""
_WISH = pattern(rf"""(?:(?:if|when|whenever) [^,]{{1,60}},|
    {FRONTED},)? ?(?:from now on )?{_POLITELY}(?P<wish>(?P<firmly>(?:always|never|only|don't|dont|
    do not|stop|no more|no) (?:ever )?)?(?P<verb>(?:call|ring|phon|text|e-?mail|messag|contact|
    reach|send|writ|mail|post|leav|deliver|ship|address|speak|talk|us|bill|charg|remind|notify|
    knock|put|book|seat|giv|schedul|shar|refer|ask|keep|switch|tak|(?<=I )(?:get|hav|receiv))(?:e|s|
    es|ing|ting)?)\b(?P<object>.*))""")
_MEANS = pattern(r"""\b(?:(?:by|via|over|through) (?:text|sms|e-?mail|post|mail|phone|whatsapp)|
    (?:after|before|between) (?:\d|noon|deliver|you|coming|lunch|work|\w+ [ap] ?m|five|six|seven|
    eight|nine|ten)|in the (?:morning|afternoon|evening)|me (?:on|at) \+?\d{3}|(?:on|
    at) (?:my )?(?:mobile|cell|landline|work|home)|(?:to|on|at) my (?:work|home|office|new)\b|
    instead of|rather than|, not )""")
_MANNER = pattern(r"(?:(?:to|with) me )?(?:in \w+$|(?:more )?slowly|up$|louder)|me as\b")
_REQUESTS_CONTACT = pattern(r"(?:call|ring|phone) me\b")
_ENSURES = pattern(
    r"(?:please )?make sure (?:that )?(?:the \w+|they|my \w+) (?:\w+s|always|never)\b"
)
_PICKS = pattern(r"(?:the )?(?:first|second|third|last|other|cheaper|earlier|later)\b")
_ELLIPTICAL = pattern(r"""(?:allergic to|prefers? \w)|no \w+(?: \w+)? (?:for me|ever)$|(?:texts?|
    e-?mails?|sms|post) only$|(?:text(?:ing)?|e-?mail|sms|post|phone|whatsapp)'s (?:better|best|
    easier)\b""")
_STANDING_CHOICE = pattern(r"(?:an? |the )?(?P<choice>[\w-]+(?: [\w-]+){0,2}),? from now on")

_CONSTRAINT = pattern(r"""\b(?:allerg\w+|intoleran\w+|can't|cannot|can only|unable|must|needs?|
    requires?|never|(?:don't|do not|doesn't) (?:eat|drink|drive|call|ring|text|contact)|vegetarian|
    vegan|halal|kosher|wheelchair|deaf|blind|hard of hearing)\b""")
_PREFERENCE = pattern(r"""\b(?:prefer\w*|favou?rite|likes?|loves?|enjoys?|hates?|dislikes?|rather|
    wants?|fan of|into|best|can't stand)\b""")


def form_of(text: str) -> Form | None:
    """None for talk that says nothing lasting about the caller."""
    if INTRODUCTION.match(text):
        return Form.STANDING
    if wish := wish_form(text):
        return wish
    if is_hedged(text) or text.endswith("right now"):
        return None
    if own := _FIRST_PERSON.fullmatch(text):
        return _first_person(_IN_FULL.get((own["short"] or "").lower(), "") + own["rest"])
    if owned := _POSSESSIVE.fullmatch(text):
        if _NOT_A_POSSESSION.match(owned["subject"]) or not _says_something(owned["rest"]):
            return None
        return Form.PASSING if _CHOICE.search(text) else Form.STANDING
    return Form.STANDING if _OF_SEVERAL.match(text) or _about_the_caller(text) else None


def is_hedged(text: str) -> bool:
    return bool(_HEDGE.search(text))


def is_trouble(text: str) -> bool:
    return bool(_TROUBLE.search(text))


def wish_form(text: str) -> Form | None:
    """For a request about how to be served, such as "Could you send my bills in large print"."""
    wish = _WISH.fullmatch(text)
    if not wish:
        return None
    verb, what = wish["verb"].lower(), wish["object"].strip()
    if verb.endswith(("s", "ing")) and verb not in ("ring", "address") and not wish["firmly"]:
        return None
    if not _HABITUAL.search(text) and _POINTS_BACK.match(what):
        return None
    if _REQUESTS_CONTACT.match(wish["wish"]) and _WHEN.search(what) and not _HABITUAL.search(text):
        return Form.PASSING
    if _HABITUAL.search(text) or (verb in ("speak", "talk", "address") and _MANNER.match(what)):
        return Form.STANDING
    if verb in ("get", "have", "receive"):
        standing = _SERVICE.search(what) and (_MEANS.search(what) or " in " in what)
        return Form.STANDING if standing else None
    if verb.startswith(("book", "giv", "schedul", "ask", "tak", "keep", "shar")):
        return Form.STANDING if wish["firmly"] and " my " in f" {what}" else None
    conditional = text.lower().startswith(("if i ", "when", "if i'm", "if no"))
    if verb == "leave" and re.match(r"(?i)(?:after|before|between|in the)\b", what):
        return None
    one_off = not conditional and what.lower().startswith(("a ", "an ", "me a", "back", "me back"))
    lasting = wish["firmly"] or conditional or _SERVICE.search(what) or _MEANS.search(what)
    return Form.STANDING if lasting and not one_off and (what or verb.endswith("s")) else None


def name_given(text: str, *, expected: bool = False) -> str | None:
    """The name in "This is Robert Jones". Without capitals, it takes two words to make one."""
    given = _NAME.fullmatch(text)
    if not given:
        return None
    name, parts = given["name"], words(given["name"])
    if FUNCTION_WORDS.intersection(parts) or len(topics(name)) < len(parts) or _WHEN.search(name):
        return None
    unmarked = text.islower() and text.startswith("this is") and len(parts) == 2
    introduces = not text.lower().startswith("it") or text.endswith(("here", "speaking", "calling"))
    return name if (name.istitle() and (introduces or expected)) or unmarked else None


def kind_of(text: str) -> Kind:
    if _CONSTRAINT.search(text) and "can't stand" not in text:
        return Kind.CONSTRAINT
    return Kind.PREFERENCE if _PREFERENCE.search(text) or wish_form(text) else Kind.FACT


def _says_something(predicate: str) -> bool:
    return bool(topics(predicate)) or predicate.lower().endswith((" one", " out"))


def _first_person(predicate: str) -> Form | None:
    phrase = _VERB_PHRASE.fullmatch(predicate)
    if (
        not phrase
        or _ASIDE.match(predicate)
        or (_CHAT.match(predicate) and not _is_routine(predicate))
    ):
        return None
    helpers = phrase["helpers"].lower().split()
    verb, what = phrase["verb"].lower(), phrase["object"]
    action = topics(verb)
    is_talk = action & _TALK and not _is_routine(predicate) and not _NOT_TALK.search(predicate)
    if is_talk or not _says_something(predicate):
        return None
    if verb in ("it", "there") or (_POINTS_BACK.match(what) and not _COUNTS_ONE.match(what)):
        return None
    if verb in ("prefer", "rather"):
        return Form.STANDING if _is_routine(predicate) else Form.PASSING if what else None
    liking = verb in ("like", "love") and "would" not in helpers and not _TASK.match(what)
    if action & _WANTING and not liking:
        lasting = _HABITUAL.search(predicate) or (_SERVICE.search(what) and not _ERRAND.match(what))
        if lasting:
            return Form.STANDING
        return Form.PASSING if _IN_GENERAL.fullmatch(what) else None
    if verb == "appreciate" and _is_routine(predicate):
        return Form.STANDING
    if "would" in helpers or (liking and not what):
        return None
    return _by_tense(predicate, helpers, verb)


def _is_routine(predicate: str) -> bool:
    return bool(_HABITUAL.search(predicate)) and not predicate.endswith("again")


def _by_tense(predicate: str, helpers: list[str], verb: str) -> Form | None:
    if _is_routine(predicate) or _LIFE_EVENT.search(predicate):
        return Form.STANDING
    dated = _WHEN.search(predicate)
    if {"will", "won't", "shall", "gonna", "going"}.intersection(helpers):
        return Form.PASSING if dated or ("be" in helpers and verb.endswith("ing")) else None
    if "can" in helpers:
        limited = "only" in predicate or verb in ("speak", "reached", "contacted")
        return Form.STANDING if limited else None
    is_continuous = verb.endswith("ing") and helpers and "been" not in helpers
    in_progress = is_continuous or verb == "interested"
    return Form.PASSING if dated or in_progress or topics(verb) & _ERRAND_VERBS else Form.STANDING


def _about_the_caller(text: str) -> bool:
    if _PRESENTS.match(text) or _ENSURES.match(text) or _ELLIPTICAL.match(text):
        return True
    chosen = _STANDING_CHOICE.fullmatch(text)
    if chosen and len(topics(chosen["choice"])) == len(words(chosen["choice"])):
        return True
    statement = _THIRD_PARTY.fullmatch(text)
    if not statement or not topics(statement["subject"]) or _PICKS.match(text):
        return False
    if FUNCTION_WORDS.intersection(words(statement["subject"])) & {"i", "i'm", "you", "that", "it"}:
        return False
    if _TROUBLE.search(text, statement.end("subject")) or _OF_THE_HOME.match(text):
        return "too late" not in text
    suits = _HABITUAL.search(text) and text.endswith("for me")
    is_a_slot = _WHEN.search(statement["subject"]) or any(numerals(statement["subject"]))
    dated = is_a_slot and not _HABITUAL.search(text) and " my " not in text
    return bool(suits or (_OF_ME.search(text) and not dated and "fine with" not in text))
