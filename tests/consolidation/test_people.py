"""Nobody's name or needs become another's."""

import pytest

from tests.consolidation.account import Account, fact, name

TOM = {(None, "My name is Tom Baker"), (None, "I work days")}


@pytest.fixture
def account():
    account = Account()
    account.call(name("Tom Baker"), fact("I work days"))
    return account


def nights(*verdict, **more):
    return fact("I work nights", *(verdict or ("replace", ["days"])), **more)


@pytest.mark.parametrize("her", ["Priya", "Priya Baker", "Tim", "Mrs Baker"])
def test_another_name_is_another_person(account, her):
    account.call(nights(), name(her, "replace", ["Tom"]))
    assert account.facts == TOM | {(her, f"My name is {her}"), (her, "I work nights")}


def test_a_name_stored_without_a_field_counts_too():
    account = Account()
    account.call(fact("My name is Tom."))
    account.call(name("Priya", "replace", ["Tom"]))
    assert account.facts == {(None, "My name is Tom."), ("Priya", "My name is Priya")}


@pytest.mark.parametrize("said", ["Tom", "tom baker", "Thom"])
def test_the_same_name_is_the_same_person(account, said):
    account.call(name(said), nights())
    assert {about for about, _ in account.facts} == {None}
    assert len(account.facts) == 2


def test_the_surname_alone_is_the_same_person(account):
    account.call(name("Baker"), nights())
    assert account.facts == {(None, "My name is Tom Baker"), (None, "I work nights")}


@pytest.mark.parametrize(
    ("said", "value", "about"),
    [
        ("I changed my name to Alex Stone", "Alex Stone", None),
        ("It's Tam Baker, not Tom", "Tam Baker", None),
        ("This is Priya, not Tom", "Priya", "Priya"),
        ("My name is Priya, spelled P R I Y A", "Priya", "Priya"),
    ],
)
def test_a_name_changes_only_when_its_owner_says_so(account, said, value, about):
    account.call(fact(said, field="name", value=value))
    assert account[said].about == about


@pytest.mark.parametrize("verdict", ["confirm", "update", "replace", "retire", "discard"])
def test_the_backend_says_who_is_speaking(account, verdict):
    account.call(nights(verdict, ["days"]), speaker="Priya")
    assert account.facts == TOM | {("Priya", "I work nights")}


def test_the_holder_may_be_the_speaker_or_be_spoken_of(account):
    account.call(nights(), speaker="tom")
    account.call(fact("Is vegetarian", about="Tom"), speaker="Priya")
    assert {about for about, _ in account.facts} == {None}


def test_someone_whom_the_backend_named_is_known_again_by_their_own_name(account):
    account.call(name("Priya"), speaker="spouse")
    account.call(name("Priya"), nights())
    assert account.facts == TOM | {("spouse", "My name is Priya"), ("spouse", "I work nights")}


def test_the_phone_is_handed_over(account):
    account.call(name("Tom"), fact("I cycle"), name("Priya"), nights())
    assert (account["cycle"].about, account["nights"].about) == (None, "Priya")


def test_a_matter_is_the_accounts_and_anyone_closes_it(account):
    account.call(fact("The broadband is down", kind="issue"), speaker="Priya")
    assert account["down"].about is None
    assert account.call(fact("It works again", "close", ["down"]), speaker="Sam") == ["close"]


def test_each_person_has_their_own_value_of_a_field(account):
    for about, value in [(None, "a@x.org"), ("Priya", "b@x.org"), ("PRIYA", "c@x.org")]:
        account.write(fact(value, field="email", value=value, about=about))
    assert account.facts == TOM | {(None, "a@x.org"), ("Priya", "c@x.org")}
