"""What the name of a field in a payload says about its value."""

import re

from callmemory.redaction.cues import LOCKED
from callmemory.redaction.lines import any_of, fold
from callmemory.redaction.markers import Kind

_WORD_BREAK = re.compile(r"(?<=[a-z])(?=[A-Z])|[\W_]+")
_LONGEST_NAME = 100

_SECRET_KEYS = {
    Kind.ONE_TIME_CODE: """
        t?otp
        (?:2 ?fa|mfa|one time|verification|authentication|auth|sms|login|reset) ?(?:code|token)
    """,
    Kind.SECURITY_CODE: "cv[vcn]2?; csc; security ?code; card code",
    Kind.EXPIRY: r"""
        (?:card|cc|payment(?: method)?) exp(?:iry|iration|ires)?(?: date| month| year)?
        exp(?:iry|iration)? ?(?:month|year)
    """,
    Kind.CARD: r"(?<!gift )(?<!loyalty )(?:card|cc) ?(?:number|num|no); pan",
    Kind.BANK_ACCOUNT: """
        iban; routing ?(?:number|no); aba; sort ?code
        bsb; (?:bank|checking|savings) acc(?:oun)?t number
        (?<!customer )(?<!loyalty )acc(?:oun)?t ?(?:number|num|no)
    """,
    Kind.NATIONAL_ID: """
        ssn(?: last ?(?:4|four))?; social (?:security|insurance)
        national (?:id|insurance); nino; itin
        tax ?(?:payer )?id; passport (?:number|no)
        drivers? licen[sc]e; nhs number; aadhaar; dni; cpf
    """,
    Kind.PIN: f"pin; pass ?code; access code; {LOCKED} ?(?:code|combination)",
    Kind.PASSWORD: "pass ?word; passwd; pwd; pass ?phrase; secret; api ?key; access token",
    Kind.VERIFICATION: """
        dob; date ?of ?birth; birth ?(?:date|year); maiden ?name; memorable \\w+; place of birth
        (?:security|secret|verification|challenge)(?: questions?)? (?:answer|word|response)
    """,
    Kind.HEALTH: """
        diagnos[ie]s; medication(?: name)?; medicine; drug(?: name)?; prescription; symptom; dosage
        (?:medical|health|chronic|patient) (?:condition|history|note); treatment plan; icd ?(?:10)?
    """,
}
_SECRET_KEY = re.compile(
    r"\b(?:"
    + "|".join(f"(?P<{kind}>{any_of(names)})" for kind, names in _SECRET_KEYS.items())
    + r")s?(?: (?:number|num|no|code|value|digits|entered|confirm|confirmation|\d))?$"
)
_VERIFYING_TOOL = re.compile(r"\b(?:verify|authenticate|identity|verification|security)\b")
_NOT_A_PERSON = re.compile(r"\b(?:address|order|booking|availability|coverage|stock|delivery)\b")
_PROOF_KEY = re.compile(r"\b(?:answers?|code|postcode|zip|zipcode|surname|name|last ?(?:4|four))$")
_REFERENCE_KEY = re.compile(
    r"\b(?:order|tracking|booking|confirmation|invoice|phone|mobile|amount|price|total|balance"
    r"|timestamp|quantity)(?: (?:id|number|no|code|ref|reference|cents))?$"
)


def words_of(key: str) -> str:
    """Both "cardNumber" and "card_number" as "card number"."""
    return fold(_WORD_BREAK.sub(" ", key[-_LONGEST_NAME:])).strip()


def secret_kind(path: str) -> Kind | None:
    """The secret under this key. The path begins with the parent's key: "card number"."""
    match = _SECRET_KEY.search(path)
    return Kind(str(match.lastgroup)) if match else None


def is_proof(tool: str, key: str) -> bool:
    """Whether this argument is what a tool such as `verify_caller` checks."""
    is_check = _VERIFYING_TOOL.search(tool) and not _NOT_A_PERSON.search(tool)
    return bool(is_check and _PROOF_KEY.search(key))


def label_for(key: str) -> str:
    """The cue words that stand for this key, so that its value is read like speech."""
    if _REFERENCE_KEY.search(key):
        return "order number: "
    if key.endswith(("card", "bank account", "routing")):
        return f"{key}: "
    return ""
