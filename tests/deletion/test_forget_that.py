import pytest

from callmemory.calls.conversation import Speech
from callmemory.deletion.planning import meant_by_forget_that


@pytest.mark.parametrize(
    ("said", "meant"),
    [
        (["I have a cat.", "I own a cabin.", "Actually, forget that."], "I own a cabin."),
        (["I have a cat. I own a cabin. Oh, please forget that."], "I own a cabin."),
        (["I own a cabin.", "Scratch that."], "I own a cabin."),
        (["I like jazz.", "Can you forget what I told you about my dog?"], "dog?"),
        (["I have a cat.", "[FORGOTTEN]", "Forget that."], None),
    ],
)
def test_what_the_caller_means(said, meant):
    assert meant_by_forget_that([Speech(role="caller", text=text) for text in said]) == meant
