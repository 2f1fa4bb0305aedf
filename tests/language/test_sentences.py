import pytest

from callmemory.calls.conversation import Speech
from callmemory.deletion.planning import meant_by_forget_that
from callmemory.language.sentences import sentences
from callmemory.redaction import redact_text


@pytest.mark.parametrize(
    "marked",
    [
        "Der Termin ist am 15. Januar.| Sie wohnt im 3. Stock.",
        "I am 15.| Maybe 16.",
        "I see Dr. Lee and Mrs. May.| They are good.",
        "I live on Elm Dr.| It is quiet.",
        "Ask J. A. Smith at the U.S. Bank.",
        "I take vitamin D.| Forget that.",
        "Come at 9 a.m. on Friday, or at 5 p.m.| Ring first.",
        "It is approx. 3.5 miles, e.g. Leeds.",
        "Really?!| Yes;| see a.com/?b=1",
        "i moved.| my dog didn't",
        "One\n|Two",
        "猫がいます。|犬もいます。",
    ],
)
def test_a_text_is_cut_at_the_bars(marked):
    assert sentences(marked.replace("|", "")) == [part.strip() for part in marked.split("|")]


def test_marks_alone_are_no_sentence():
    assert sentences(" ... ?\n") == []


def test_a_semicolon_need_not_cut():
    assert sentences("One; two. Three", at_semicolons=False) == ["One; two.", "Three"]


def test_forget_that_means_the_whole_sentence():
    turns = [Speech(role="caller", text="I like tea. I see Dr. Lee. Forget that.")]
    assert meant_by_forget_that(turns) == "I see Dr. Lee."


def test_a_secret_does_not_end_at_an_abbreviation():
    said = "My first school was St. Mary's. I need a refund."
    assert redact_text(said) == "My first school was [VERIFICATION]. I need a refund."
