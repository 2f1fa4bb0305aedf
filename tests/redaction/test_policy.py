import pytest
from pydantic import ValidationError

from callmemory.redaction import for_extraction, has_marker, redact_json, redact_turns
from callmemory.tenants.policy import Policy
from tests.redaction.calls import check, speech

CLINIC = {
    "extra": [
        {"name": "record number", "cues": ["record number", "MRN", "patient number"]},
        {"name": "ALIAS", "cues": ["duress word"]},
    ]
}


@pytest.mark.parametrize(
    "script",
    [
        "C: My record number is {A4471-22|RECORD_NUMBER}, and I'm in room 12.",
        "C: The M.R.N. is {four four seven one|RECORD_NUMBER}.",
        "A: Your patient number? / C: {415 555|RECORD_NUMBER} / C: {0132|RECORD_NUMBER}",
        "C: My duress word is {pineapple|ALIAS}. / A: {Pineapple|ALIAS}, noted.",
        "A: What is your duress word? / C: It's {pineapple|ALIAS}.",
        "A: Your record number? / C: I don't have it with me.",
    ],
)
def test_a_tenant_adds_its_own_secrets(script):
    check(script, redaction=CLINIC)


def test_a_tenants_own_secret_goes_from_payloads_and_has_a_marker():
    policy = Policy(redaction=CLINIC)
    payload = {"recordNumber": 447122, "mrn": ["4", "4"], "room": 12}
    assert redact_json(payload, policy) == {
        "recordNumber": "[RECORD_NUMBER]",
        "mrn": ["[RECORD_NUMBER]"] * 2,
        "room": 12,
    }
    assert has_marker("It is [RECORD_NUMBER].", policy)


def test_a_tenant_keeps_a_kind_and_no_other():
    policy = Policy(redaction={"keep": ["[bank_account]"]})
    said = "A: Account number? / C: 31926819 / C: My account is 55512345, and my PIN is 4821."
    heard = for_extraction(redact_turns(speech(said), policy))
    assert list(heard) == speech(said.replace("4821", "[PIN]"))
    payload = {"account_number": "31926819", "note": "4111111111111111"}
    assert redact_json(payload, policy) == {"account_number": "31926819", "note": "[CARD]"}
    check("C: My account number is {4111 1111 1111 1111|CARD}", redaction=policy.redaction)


@pytest.mark.parametrize(
    ("section", "reason"),
    [
        ({"extra": [{"name": "MRN", "cues": [r"mrn\d+"]}]}, "not a pattern"),
        ({"extra": [{"name": "MRN", "cues": []}]}, "at least 1"),
        ({"extra": [{"name": "<b>", "cues": ["mrn"]}]}, "letters"),
        ({"keep": ["ACCOUNTS"]}, "BANK_ACCOUNT"),
    ],
)
def test_a_faulty_section_is_refused_with_its_reason(section, reason):
    with pytest.raises(ValidationError, match=reason):
        Policy(redaction=section)
