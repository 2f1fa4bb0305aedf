from hashlib import sha256

import pytest

from callmemory.language.lexicon import ENGLISH
from callmemory.language.words import content_stems, squash


@pytest.mark.parametrize(
    ("text", "stems"),
    [
        ("I can't say we've bought Mia’s children two CAFÉS", "say buy mia child two cafe"),
        ("Something really happened after six", "someth realli happen six"),
        ("猫が好き", "猫が が好 好き 猫 好"),
    ],
)
def test_stems_are_those_that_stored_deletion_traces_were_made_from(text, stems):
    assert content_stems(text) == stems.split()


def test_the_lists_behind_stored_stems_are_those_of_the_first_release():
    forms = sorted(form for family in ENGLISH.words.irregular for form in family.split("/")[1:])
    lists = repr((sorted(ENGLISH.words.stop), forms)) + repr([content_stems(f) for f in forms])
    assert sha256(lists.encode()).hexdigest()[:16] == "d7d957350b5c2014"


def test_a_quote_is_the_same_without_its_noise_and_punctuation():
    assert squash("Um, I’m [noise] at the Café!") == squash("im at the cafe")
