import pytest

from callmemory.calls.conversation import ToolUse
from callmemory.language.lexicon import read_languages
from callmemory.redaction import redact_turns
from tests.redaction.calls import check, speech


@pytest.mark.parametrize(
    "script",
    [
        "C: Meine Geheimzahl ist {4821|PIN} und mein Passwort ist {Sonne77|PASSWORD}.",
        "A: Ihre PIN, bitte. / C: {achtundvierzig fünfunddreißig|PIN}",
        "C: Ich bin am {dritten Mai neunzehnhundertachtzig|VERIFICATION} geboren.",
        "C: Ich bin {schwanger|HEALTH}, meine Kundennummer ist 482113.",
        "C: Tengo {VIH|HEALTH} y estoy {embarazada|HEALTH}.",
        "A: ¿Su DNI? / C: Es {cincuenta y dos, once, cero nueve, veintidos|NATIONAL_ID}.",
        "C: Mon mot de passe, c'est {soleil rouge|PASSWORD}, et j'ai deux enfants.",
        "C: Mon code secret, c'est {quatre-vingt-dix-sept zéro un|PIN}.",
        "C: Mon code PIN est {4821|PIN}.",
        "C: Mi código PIN es {4821|PIN}.",
        "C: O meu código PIN é {4821|PIN}.",
        "C: O código de segurança é {meia um dois|SECURITY_CODE}, e o pedido é 55231.",
        "A: Qual a sua data de nascimento? / C: {Sete de maio de oitenta|VERIFICATION}.",
        "C: My PIN is {cuatro ocho dos uno|PIN}. / C: Mi pedido es el 55231.",
        "C: Ich brauche ein Rad, Abholnummer 331842, und bin {Dialysepatient|HEALTH}.",
        "C: Nach der {Bandscheiben-OP|HEALTH} zahle ich dementsprechend 1.204,50.",
        "A: Ihr Ausweis? / C: {T wie Theodor, zwei zwei null null eins zwei neun|NATIONAL_ID}.",
        "C: Mein Kennwort ist {Sonnenblume|PASSWORD}, Kundennummer 7730215.",
        "C: Tenho {tendinite no ombro|HEALTH}, e a cobertura é de 150 mil.",
        "C: Estou com a senha 47 e não me chamam.",
        "A: Vencimento do cartão? / C: {Doze barra vinte e nove|EXPIRY}.",
        "A: Passaporte e validade? / C: {GA441209|NATIONAL_ID}.",
        "C: Paguei 1450 e meu PIN é {4821|PIN}.",
        "C: Die TAN ist {zweimal die sieben, dreimal die vier, eins|ONE_TIME_CODE}.",
        "A: Votre code secret? / C: {4821|PIN}. / A: Et le montant? / C: 1250.",
        "C: Ma date de naissance? {1er avril 58|VERIFICATION}.",
        "A: ¿Su DNI? / C: {Doce, treinta y cuatro, cincuenta y seis, once, zeta|NATIONAL_ID}.",
        "C: Der Handyschaden erhöht die Jahresprämie auf 1250.",
        "C: Le numéro de suivi pour ma commande est 55231.",
        "C: Minha ligação é 4481209-3, e a carta é de 85 mil.",
        "C: É o 936 114 208, se faz favor.",
        "A: E quanto quer financiar? / C: Trinta e cinco mil, em 48.",
        "C: Meu celular é 9 9120-4471. / A: Vou conferir. / C: {Oito zero zero quatro|NUMBER}.",
        "C: Mein ICE 1008 hatte Verspätung.",
        "A: Kontonummer und BLZ? / C: {4481 2093|BANK_ACCOUNT} bei der {700 202 70|BANK_ACCOUNT}.",
        "C: J'ai fait trois fois {1 9 8 4|NUMBER} et la carte est avalée.",
        "C: Me quedé en la autopista, membresía 448 120 937.",
        "C: La alarma de la oficina es {6060|PIN}. Tengo el tique 772041.",
        "C: La contraseña es {Boca 2002|PASSWORD}, llevo 40 minutos esperando.",
        "C: Va en 5B. Mi número es el 55 4481 2093.",
        "C: Olha, o meu portão lateral é {7117|PIN}.",
        "A: Welche Ziffern sind angekommen? / C: {Eins eins acht, zwo null vier|ONE_TIME_CODE}.",
        "C: Mon IBAN {FR14 2004 1010 0505 0001 3M02 606|BANK_ACCOUNT}. / A: Dès le 1er.",
        "C: I rang once, um, about my son's order 55231.",
    ],
)
def test_secrets_go_in_each_language_and_in_a_mix(script):
    check(script)


@pytest.mark.parametrize(
    "script",
    [
        "C: Il mio codice segreto è {4821|NUMBER} e ho 2 figli.",
        "A: Qual è il codice, per favore? Grazie. / C: {quattro otto due uno|NUMBER}",
        "A: Podaj proszę swój numer. / C: {48:21|NUMBER}",
        "C: Мой код {48 21|NUMBER}, пароль это {солнышко|PASSWORD}.",
        "C: 我的密码是{四八二一|NUMBER}",
        "C: Tunnuslukuni kortille {4821|NUMBER}",
        "C: My name is Łukasz Żak and I need 1450 envelopes.",
        "A: What do you see there? / C: mets cubs tickets 2450 seats / C: Is that all you have?",
    ],
)
def test_four_digits_go_in_a_language_with_no_file(script):
    check(script)


def test_in_a_language_with_no_file_a_tools_reference_stays():
    call = speech("C: Il mio ordine è 55231, il mio codice è 4821.")
    lookup = ToolUse(name="lookup", status="ok", result={"order_id": "A-55231", "note": "4821"})
    said, tool = redact_turns([*call, lookup])
    assert said.text == "Il mio ordine è 55231, il mio codice è [NUMBER]."
    assert tool.result == {"order_id": "A-55231", "note": "[NUMBER]"}


@pytest.mark.parametrize("table", ["words", "phrases"])
def test_no_file_has_an_entry_that_nothing_reads(table):
    files = read_languages()
    known = {*files["en"]["redaction"][table], "ordinal", "ordinal_ending", "loose_health_ending"}
    assert {name for file in files.values() for name in file["redaction"][table]} <= known
