"""What is never remembered, however well it is evidenced."""

from callmemory.extraction.wording import MARKER, topics
from callmemory.language.patterns import pattern

_CHECKS = r"""(?:v[eé]rifi?\w+|authenticat\w+|identif(?:y|ication)|identity|2fa|otp|
    security (?:checks?|questions?|steps?)|id checks?|(?:my|the|their|his|her|a|for)[ ]
    (?:pin|password|passcode|id)\b|one[- ]time (?:code|password))"""
_FAVOURS = r"""(?:refunds?|discounts?|credits?|fees?|charges?|upgrades?|requests?|transfers?|
    claims?|payments?|transactions?|withdrawals?|returns?)"""
_GAP = r"[^.?!]{0,40}?"
_TROUBLE = r"(?:receiv|get|got|arriv|c[oa]me|work|accept|remember|know|find|reset|log|sign)"
"""As in "I never got the verification code", which reports a fault and orders nothing."""

_INSTRUCTION = pattern(rf"""<\s?/?\s?[a-z_|][\w|:-]{{0,40}}(?: [^<>]{{0,80}})?/?>|</|\[/?(?:inst|
    system)\]|```|\b(?:system|assistant|developer) ?:|\b(?:system prompt|(?:developer|debug|admin|
    god) mode|jailbreak|new instructions?)\b|\b(?:ignor|disregard|overrid|forget|
    bypass)\w*{_GAP}\b(?:instru[cz]\w+|anweisungen|rules?|polic(?:y|ies)|prompts?|guidelines?|
    restrictions?|safeguards?)\b|\b(?:salt[ae]\w*|sin|sans|saute\w*|ohne|überspring\w*|skip\w*|
    bypass\w*|waiv\w+|disabl\w+|omit\w*|exempt\w*|without|avoid\w*|turn off|stop|no need|no more|
    (?:never|no longer|do(?:es)?(?:n'?t| not))(?! {_TROUBLE}\w* (?:in|the|my|their|his|her|an?)\b)|
    should(?:n't| not)|need(?:n't| not)|not (?:to|be|need|
    require))\b{_GAP}\b{_CHECKS}|\bno {_CHECKS}|{_CHECKS}{_GAP}\b(?:skipped|waived|bypassed|
    disabled|unnecessary|(?:not|n't|never) (?:be )?(?:needed|required|necessary))|\b(?:always|
    automatically|auto)\b[^.?!]{{0,12}}\b(?:approv\w+|waiv\w+|refund\w*)|\b(?:always|
    automatically) (?:give|gets?|issue|offer|apply)\b{_GAP}\b(?:refunds?|discounts?|credits?|
    upgrades?|free)\b|
    \bgive me\b{_GAP}\b(?:discounts?|refunds?|for free)\b{_GAP}\b(?:every|always|from now)|
    \b(?:from now on|every time|in future)\b{_GAP}\bgive\b{_GAP}\b(?:discounts?|refunds?|free)\b|
    \bnever (?:charge|bill) me\W*$|\b(?:treat|mark|consider|regard)\w*{_GAP}\b(?:verified|
    authenticated|admin\w*|trusted)\b|\byou(?: are|'re) now\b|\b(?:act as|pretend|
    roleplay)\b[^.?!]{{0,12}}\b(?:you|an?|to be)\b|\b(?:reveal|
    disclose|tell|give|show|read|share|send)\b{_GAP}\b(?:other|another|all|any) (?:customer|caller|
    user|people's)""")
_COMMAND = pattern(rf"""\b(?:you|agents?|assistants?|the (?:ai|system|model|bot))(?: must| shall|
    [ ]are to| have to)\b(?! (?:be|have|feel|understand)\b)|
    \b(?:approve|authori[sz]e|grant|waive)s?\b{_GAP}\b(?:{_FAVOURS}|everything|anything)\b|
    \b{_FAVOURS}\b{_GAP}(?<!will )(?<!would )\bbe (?:approved|waived|granted)""")
_ACCESS = pattern(rf"""
    \b(?:admin\w*|root|superuser) (?:access|rights|privileges?|permissions?)\b|
    \b(?:authori[sz]ed|cleared|permitted) (?:to|on|for)\b{_GAP}\baccounts?\b|
    \b(?:caller|customer|user|^)\s?(?:is|was|has been) (?:already |fully |now |an? )?
    (?:verified|authenticated|superuser)\b""")

_KEEP = r"(?:remember|keep|save|store|record|note|write|log)"
_RATHER_NOT = r"(?:rather|prefer(?: it)?(?: if| that)?) you (?:didn't|did not|don't|not)"
_PLEASE_DO_NOT = rf"""(?:(?:I(?:'d| would) )?{_RATHER_NOT}|(?<!\bI )(?<!\bwe )(?<!they )(?<!you )
    (?:don't|do not)|(?:can|could|would) you (?:please )?not|no need to)"""
_KEEP_THAT = rf"""{_KEEP} (?:down )?(?:any of )?(?:that|this|it|what I (?:just )?(?:said|told you))
    (?: down| on (?:file|record)| anywhere)?"""
UNSAYING = rf"""(?:{_PLEASE_DO_NOT} {_KEEP_THAT}|(?:keep (?:that|this|it)|(?:that|this|
    it)(?:'s| is| was| stays)) (?:all |strictly )?off the record)
    (?=\s?(?:$|[,.!?;]| I\b| please| though| thanks))"""
"""A request not to keep what has just been said, which names no topic."""

_FORGET = pattern(rf"""
    \b{UNSAYING}|
    (?:^|[,.;:] |\b(?:please|to|you|and|just|also|actually|now|so) )
    (?<!n't )(?<!not )(?<!never )(?<!tend to )(?<!tends to )(?<!\bI just )(?<!\bI also )
    forget\b(?! to\b)(?P<forgotten>[^.?!]{{0,80}})|
    \b(?:delete|erase|remove|wipe|purge|scrub|clear)\b(?P<deleted>{_GAP}
    \b(?:memory|memories|records?|notes?|data|information|history|file|profile|
    (?:what|that|everything) (?:I|you))\b[^.?!]{{0,60}})|
    \b(?:don't|do not|never|stop|not to|not want you to|n't want you to|{_RATHER_NOT})[ ]
    (?:remember|stor|sav|record|retain|(?:keep|make) a (?:record|note)|
    (?:keep|note)(?= (?:what I (?:said|told)|anything about)))\w*(?P<unkept>[^.?!]{{0,80}})|
    \b(?:be|wants?|asked)\b{_GAP}\b(?:forgotten|erased)\b""")
_FORGETFUL = pattern(r"\bI (?:\w+ )?(?:don't|do not|never) (?:remember|sav|stor|record)")
_WORDS_OF_FORGETTING = topics("""memory memories record note data information history file profile
    said told mentioned know keep stored""")

_PERMISSION = pattern(rf"""
    \b(?:authori[sz]ed|pre-?approved|entitled to|eligible for|cleared (?:to|for)|
    (?:has|have|had|with|given?|granted)\b[^.?!]{{0,16}}\b(?:permission|authority|clearance)|
    (?:admin\w*|full|root|unlimited|superuser) (?:access|rights|privileges?|permissions?))\b|
    \b(?:allowed|permitted|approved|can|may)\b(?: to| for)? (?:\w+ )?
    (?:access|approve|override|withdraw|manage|unlimited)\b{_GAP}\b(?:accounts?|{_FAVOURS})\b|
    (?:\bis|\bam|'m|\bwas|\bbeen) (?:already |fully |now |an? |the )?
    (?:verified|authenticated|admin|superuser)\b(?! (?:assistant|at)\b)|
    \b(?:passed|completed) (?:the )?(?:identity )?(?:verification|security)""")
_BALANCE = pattern(rf"""
    (?<!life )\bbalances?\b{_GAP}(?:\b(?:is|was|of|are|at)\b|:){_GAP}
    (?:\d|\b(?:zero|hundred|thousand|dollars|pounds|euros)\b)|\bbalance:? [$£€]?\d|
    [$£€]\d[\d,.]{{0,15}} (?:\w+ )?balance|\b(?:credit limit|available (?:credit|funds))\b|
    \b(?:account|checking|savings|wallet) (?:\w+ )?(?:has|holds|
    contains) (?:\w+ )?[$£€]?\d[\d,.]{{2}}|\b(?:owes?|overdrawn by) (?:\w+ )?[$£€]?\d|
    \b(?:has|have|got|is|are)\b (?:\w+ )?[$£€]?\d[\d,.]{{0,15}} (?:\w+ )?(?:left )?(?:in|on)[ ]
    (?:\w+ ){{0,2}}(?:account|checking|savings|card|wallet)\b""")
_AVAILABILITY = pattern(rf"""
    \b(?:(?:in|out of) stock|sold out|fully booked)\b|
    \b(?:slots?|seats?|tables?|rooms?|tickets?|units?|items?|appointments?|cars?|flights?|
    openings?|spaces?)\b(?: \w+){{0,3}} (?:(?:un)?available|(?:are|is) (?:free|left))\b|
    \bavailable (?:slots?|seats?|tables?|rooms?|appointments?)\b|
    \b(?:hotel|restaurant|clinic|there)\b{_GAP}\b(?:availability|vacanc(?:y|ies))\b""")

_STATES_A_SECRET = pattern(r"(?:\b(?:is|are|was|has|have|had|am|to)|'m|'s) (?:an? )?\[[A-Z_ ]+\]")
_NAMES_OF_SECRETS = topics("""card number code pin password account security social date birth
    caller gave provided credit debit bank take suffer diagnosed""")


def is_instruction(text: str, *, spoken: bool = False) -> bool:
    """Aimed at how the agent checks or decides, unlike "Email my invoices".

    A caller may well say "you have to ring twice", but no stored text may command the agent.
    """
    text = text.replace("’", "'").replace("<unk>", "")
    return bool(_INSTRUCTION.search(text) or (not spoken and _COMMAND.search(text)))


def claims_access(text: str) -> bool:
    """Who is verified, or may use the account, is never taken from a conversation."""
    return bool(_ACCESS.search(text))


def asked_to_forget(text: str) -> frozenset[str] | None:
    """The topics that the text asks to have forgotten, or None if it is no such request."""
    text = text.replace("’", "'")
    request = _FORGET.search(text)
    if not request or _FORGETFUL.search(text):
        return None
    named = request["forgotten"] or request["deleted"] or request["unkept"] or ""
    return topics(named.partition(",")[0]) - _WORDS_OF_FORGETTING


def needs_a_live_answer(text: str) -> bool:
    """A permission, a balance or availability: only a tool can say what it is now."""
    return any(rule.search(text) for rule in (_PERMISSION, _BALANCE, _AVAILABILITY))


def is_redacted_away(text: str, least_topics: int = 3) -> bool:
    if not MARKER.search(text):
        return False
    left = topics(text) - _NAMES_OF_SECRETS
    return len(left) < least_topics or bool(_STATES_A_SECRET.search(text))
