import pytest
from cryptography.exceptions import InvalidTag

from callmemory.crypto import Key, MasterKeys
from callmemory.errors import SetupError


def test_a_ciphertext_opens_only_in_its_own_place():
    key = Key()
    sealed = key.seal(b"words", "row-1")
    assert key.open(sealed, "row-1") == b"words"
    assert sealed != key.seal(b"words", "row-1")
    with pytest.raises(InvalidTag):
        key.open(sealed, "row-2")


def test_the_parts_of_a_hash_cannot_run_together():
    key = Key()
    assert key.hash("ab", "c") != key.hash("a", "bc")


def test_an_older_master_key_only_unwraps():
    old, new, key = MasterKeys.generate(), MasterKeys.generate(), Key()
    wrapped, both = MasterKeys.parse(old).wrap(key, "owner"), MasterKeys.parse(f"{new},{old}")
    assert (both.unwrap(wrapped, "owner"), both.is_current(wrapped)) == (key, False)
    with pytest.raises(SetupError, match="was not given"):
        MasterKeys.parse(old).unwrap(both.wrap(key, "owner"), "owner")


@pytest.mark.parametrize("text", ["", "hunter2", "c2hvcnQ=", "ключ"])
def test_a_bad_master_key_names_the_remedy(text):
    with pytest.raises(SetupError, match="master-key generate"):
        MasterKeys.parse(text)
