"""A new surname takes the place of the old one, though no call gave the whole name."""

import pytest

from callmemory.memories.history import without_call
from tests.consolidation.account import Account, fact, name


@pytest.fixture
def account():
    account = Account()
    account.call(name("Anna Berg"))
    return account


@pytest.mark.parametrize(
    "said",
    [
        "Updated profile: last name Lind",
        "Updated customer: field surname, value Lind",
        "Changed surname: Lind",
        "Updated name: last name Lind, reason marriage",
        "Updated name: Anna Lind",
        "Updated name: from Anna Berg, to Anna Lind",
        "My surname is Lind now",
        "I've changed my last name to Lind",
    ],
)
def test_a_new_surname_changes_the_name(account, said):
    assert account.call(fact(said)) == ["replace"]
    assert account.facts == {(None, "My name is Anna Lind")}
    assert account["Lind"].value == "Anna Lind"


@pytest.mark.parametrize(
    "said",
    [
        "Updated patient: last name Lind",
        "Updated emergency contact: surname Lind",
        "Updated name: Biscuit",
        "Updated name: Otto Lind",
        "My surname is Lind",
        "My surname is now different",
    ],
)
def test_a_name_that_may_be_anothers_changes_nothing(account, said):
    account.call(fact(said))
    assert account.facts == {(None, "My name is Anna Berg"), (None, said)}


def test_it_is_the_name_of_whoever_is_speaking(account):
    account.call(name("Erik Berg"), fact("My surname is Lind now"))
    assert account.facts == {(None, "My name is Anna Berg"), ("Erik Berg", "My name is Erik Lind")}


def test_with_no_name_known_it_is_kept_as_it_was_said():
    account = Account()
    account.call(fact("My surname is Lind now"))
    assert account["Lind"].field is None


def test_the_first_name_goes_with_the_call_that_gave_it(account):
    account.call(fact("Updated profile: last name Lind", by="system"))
    left = without_call(account["Lind"], {"call-1"})
    assert left.text == "Updated profile: last name Lind"
    assert "Anna" not in left.model_dump_json()
