"""What does and does not explain a number or a date."""

import pytest

from callmemory.redaction import redact_json, redact_text
from tests.redaction.calls import check


@pytest.mark.parametrize("name", ["order number", "reference", "membership number"])
def test_a_valid_card_goes_whatever_it_is_called(name):
    check(f"C: My {name} is {{4532 0151 1283 0366|CARD}}.")
    assert redact_text(f"The {name} is 4532015112830366.") == f"The {name} is [CARD]."


def test_a_systems_own_reference_stays_though_it_passes_as_a_card():
    assert redact_json({"order_id": "4532015112830366"}) == {"order_id": "4532015112830366"}


@pytest.mark.parametrize(
    "script",
    [
        "C: My member number is {536221234|NATIONAL_ID}, same as my social.",
        "C: My XYZ is {72345678901|NUMBER}.",
        "C: Ich komme nicht ins E-Banking. Da erscheint {5093 1187|NUMBER}.",
        "C: The machine swallowed my card, and I know it's {six oh nine four|PIN}.",
        "A: Your routing number? / C: {026009593|BANK_ACCOUNT} / A: Going into?"
        " / C: {881-402-7756|BANK_ACCOUNT}",
        "A: mandei um sms pro seu celular / C: chegou {três três nove meia zero um|ONE_TIME_CODE}",
        "A: Ihre Geheimzahl? / C: {6318|PIN}. Nee, lieber {6381|PIN}.",
        "A: Read me the nine digits at the left. / C: {324-079-555|NUMBER}",
        "A: Is there a key safe? / C: Left of the porch, {6029|PIN}.",
        "A: Lesen Sie die Nachricht vor. / C: Äh, {G 7 K 2 9 P|NUMBER}.",
        "C: Brandt hier, {siebzehnter dritter zweiundsechzig|VERIFICATION}.",
        "C: Soy Amparo Gil, {veintidós de junio del cincuenta y nueve|VERIFICATION}.",
        "A: First pet's name? / C: {Biscuit. Or it might be Smudge|VERIFICATION}.",
    ],
)
def test_a_secret_goes_past_a_word_that_only_seems_to_explain_it(script):
    check(script)


@pytest.mark.parametrize(
    "script",
    [
        "C: The doctor said 4821 steps, and the furniture was 1,450.",
        "C: La facture de la voiture, c'est 1480.",
        "C: I've got the meter reading for you. It's 04729.",
        "C: Can you make it 1230?",
        "A: PIN? / C: {4821|PIN}. / A: How much? / C: 1250.",
        "A: Last four digits of the card? / C: 4-4-1-7.",
        "C: First cut April 7th, 48 dollars a visit?",
        "C: O limite do cartão é 8000.",
        "C: I was born in {1975|VERIFICATION} and joined in 2004.",
        "A: Your social and your order number? / C: {512-44-8093|NATIONAL_ID} and 5582019.",
        "C: Le code reçu est {558126|ONE_TIME_CODE}. Et ma commande, c'est la 118 407.",
        "C: Mon NIP c'est {4821|PIN}, pis mon solde devrait être 2 300.",
    ],
)
def test_an_explained_number_stays(script):
    check(script)
