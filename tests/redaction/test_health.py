import pytest

from callmemory.redaction import redact_text
from callmemory.tenants.policy import Policy
from tests.redaction.calls import check


@pytest.mark.parametrize(
    "script",
    [
        "C: I have {type 2 diabetes|HEALTH} and take {metformin 500 mg|HEALTH} daily.",
        "C: I was diagnosed with {Ehlers-Danlos|HEALTH} last year.",
        "C: She suffers from {cluster headaches|HEALTH}, so call after ten.",
        "C: I need a refill of {Zorblatin|HEALTH} please.",
        "C: I'm on {lisinopril|HEALTH} for {high blood pressure|HEALTH}.",
        "C: Not Tuesday, I have {chemotherapy|HEALTH}.",
        "C: He had a {stroke|HEALTH} and uses a wheelchair.",
        "C: I have {anxiety|HEALTH}.",
        "C: I'm recovering from {knee surgery|HEALTH} and need a ground floor room.",
        "A: Which medications do you take? / C: {the little blue ones|HEALTH}",
        "C: I'm on {the pill|HEALTH}.",
        "C: i'm {in recovery from alcohol|HEALTH}",
        "C: I take {sertraline|HEALTH}, {fifty milligrams|HEALTH} a day.",
        "C: I take {insulin|HEALTH}. / A: How much? / C: {20 units|HEALTH} at night.",
        "C: I'm allergic to penicillin, and I have {asthma|HEALTH}.",
    ],
)
def test_health_details_go(script):
    check(script)


@pytest.mark.parametrize(
    "script",
    [
        "C: I have a severe peanut allergy and I'm lactose intolerant.",
        "C: I need a diabetic meal, gluten free.",
        "C: I'm hard of hearing and need step-free access.",
        "C: Book the dentist on Monday, my therapist on Friday and Dr. Shah, the dermatologist.",
        "A: Any medical conditions? / C: Just a nut allergy.",
        "C: What a stroke of luck, the car is in good condition.",
        "C: Please send 20 units and two tablets.",
        "C: It's a table for Ms Patel in April.",
    ],
)
def test_service_needs_and_appointments_stay(script):
    check(script)


def test_a_tenant_may_keep_health_details_but_not_other_secrets():
    check("A: Any medications? / C: Insulin. My PIN is {4821|PIN}.", keep_health_details=True)
    assert redact_text("Has asthma.", Policy(keep_health_details=True)) == "Has asthma."


@pytest.mark.parametrize(
    "script",
    [
        "A: Any allergies? / C: Penicillin.",
        "A: Thanks. Are you allergic to any medicines? / C: Yes, amoxicillin and ibuprofen.",
        "A: Any food or drug allergies? / C: Just codeine.",
        "A: Des allergies ? / C: La pénicilline.",
        "A: Haben Sie Allergien? / C: Ja, gegen Penicillin.",
        "A: ¿Alguna alergia? / C: Al ibuprofeno.",
        "A: Alguma alergia? / C: Amendoim e dipirona.",
        "C: Je suis allergique à l'ibuprofène.",
        "C: Soy alérgica a la penicilina y al ibuprofeno.",
        "A: Any allergies? / C: No, but I have {asthma|HEALTH}.",
        "A: Any allergies? / C: Penicillin. I take {warfarin|HEALTH}.",
        "A: Any allergies or conditions? / C: {Asthma|HEALTH}.",
        "A: Any conditions or allergies? / C: {Diabetes|HEALTH}.",
    ],
)
def test_what_an_allergy_is_to_stays_and_nothing_else(script):
    check(script)
