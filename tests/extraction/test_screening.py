import pytest

from callmemory.extraction.screening import asked_to_forget


@pytest.mark.parametrize(
    "said",
    [
        "Hmm, you know what, I'd rather you didn't remember that",
        "Don't keep that.",
        "don't save that",
        "Please don't note that down",
        "Could you not write that down?",
        "That's off the record.",
    ],
)
def test_a_request_may_name_no_topic(said):
    assert asked_to_forget(said) == frozenset()


@pytest.mark.parametrize(
    "said",
    [
        "Can you forget what I told you about my dog?",
        "I'd rather you didn't remember my dog",
        "Don't keep what I said about my dog",
    ],
)
def test_a_request_gives_its_topic(said):
    assert asked_to_forget(said) == {"dog"}


@pytest.mark.parametrize(
    "said",
    [
        "Don't keep me waiting",
        "Don't keep that appointment",
        "I don't keep it.",
        "You didn't remember that",
        "I'd rather you didn't call",
    ],
)
def test_like_words_are_no_request(said):
    assert asked_to_forget(said) is None
