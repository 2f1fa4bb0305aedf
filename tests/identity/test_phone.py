import pytest

from callmemory.identity.phone import phone_number


@pytest.mark.parametrize(
    "caller",
    [
        "+14155552671",
        "(415) 555-2671",
        "1.415.555.2671",
        "tel:+1-415-555-2671",
        "sip:+14155552671@carrier.example",
    ],
)
def test_spellings_of_one_number(caller):
    assert phone_number(caller, "US") == "+14155552671"


def test_a_national_number_is_read_in_the_tenants_region():
    assert phone_number("020 7946 0018", "GB") == "+442079460018"


@pytest.mark.parametrize(
    "caller",
    [
        "Anonymous",
        "+17378742833",
        "+86282452253",
        "+2562533",
        "+464",
        "555-2671",
        "sip:anonymous@anonymous.invalid",
        "client:user4155552671",
    ],
)
def test_what_is_no_ones_number(caller):
    assert phone_number(caller, "US") is None
