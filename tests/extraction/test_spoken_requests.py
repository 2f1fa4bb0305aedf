"""Recognising a request to forget or to stop, with no model."""

import pytest

from callmemory.calls.conversation import Speech
from callmemory.extraction.port import Meaning, SpokenRequest
from callmemory.extraction.spoken_requests import is_quoted, requests_in


def turns(*lines):
    return [
        Speech(role="agent" if line.startswith("A: ") else "caller", text=line.removeprefix("A: "))
        for line in lines
    ]


def heard(*lines):
    return [(request.means, request.about) for request in requests_in(turns(*lines))]


@pytest.mark.parametrize(
    ("said", "means", "about"),
    [
        ("Please forget about my cabin.", "forget_topic", "my cabin"),
        ("uh delete whatever youve got about my daughter", "forget_topic", "my daughter"),
        ("I'd like the note about my divorce deleted.", "forget_topic", "my divorce"),
        ("Forget my cabin. Delete it from your notes.", "forget_topic", "my cabin"),
        ("I own a boat. Don't write that down.", "forget_that", "i own a boat"),
        ("Delete everything you know about me.", "forget_everything", ""),
        ("Don't remember anything about me.", "stop", ""),
        ("don't keep anything on me", "stop", ""),
        ("I was wondering if you might be able to forget my cabin", "forget_topic", "my cabin"),
        ("Any notes on my gambling need to go.", "forget_topic", "my gambling"),
        ("I don't want my illness kept on file.", "forget_topic", "my illness"),
        ("I own a boat. Would you mind not noting that down?", "forget_that", "i own a boat"),
        ("I hereby request that all data relating to me be erased.", "forget_everything", ""),
        ("You have no right to my data. Delete it.", "forget_everything", ""),
        ("I withdraw my consent to the processing of my personal data.", "stop", ""),
        ("id prefer it if nothing about me was stored", "stop", ""),
        ("Whatever you've got on my son, get rid of it.", "forget_that", "my son"),
        ("Before I go, erase all you have about the trial.", "forget_topic", "the trial"),
        ("Please delete my address.", "forget_topic", "my address"),
        ("There's no need for you to remember my school.", "forget_topic", "my school"),
        ("I'm broke. That stays between us.", "forget_that", "i am broke"),
        ("Throw away everything you've written down about me.", "forget_everything", ""),
        ("Don't save anything from now on.", "stop", ""),
        ("Borra todos mis datos, por favor.", "forget_everything", ""),
        ("Oubliez tout ce que vous savez sur moi.", "forget_everything", ""),
        ("Bitte löschen Sie alle meine Daten.", "forget_everything", ""),
        ("Não guarde nada sobre mim.", "stop", ""),
        ("Stop recording this call.", "no_recording", ""),
        ("um could you stop recording please", "no_recording", ""),
        ("I don't want to be recorded.", "no_recording", ""),
        ("I don't want this call recorded.", "no_recording", ""),
        ("I do not consent to being recorded.", "no_recording", ""),
        ("Can you turn the recording off?", "no_recording", ""),
        ("Please delete the recording of this call.", "no_recording", ""),
        ("Please don't record this.", "no_recording", ""),
        ("I own a boat. Don't record this.", "forget_that", "i own a boat"),
        ("Don't keep a transcript of this.", "no_transcript", ""),
        ("I'd rather this call wasn't transcribed.", "no_transcript", ""),
        ("don't save this conversation", "no_transcript", ""),
    ],
)
def test_a_request_has_its_meaning_and_its_topic(said, means, about):
    assert heard(said) == [(means, about)]


@pytest.mark.parametrize(
    "lines",
    [
        ["Don't forget my cabin."],
        ["forget it, I'll keep the plan"],
        ["Forget everything I said, let's start the order again."],
        ["My son said to say delete all my data."],
        ["She told me to say, delete everything you know about me."],
        ["I could have you delete all my data, but I don't want that."],
        ["Forget everything except my address."],
        ["How do I delete my data?"],
        ["Will you delete my data if I leave?"],
        ["will the reset erase my data"],
        ["Please remove my details from the mailing list."],
        ["Could you take my details?"],
        ["get my address from your system"],
        ['My wife keeps saying "delete all my data".'],
        ["A: What was the error?", "honestly dont remember anything"],
        ["A: I can send an engineer on Tuesday.", "No, forget that."],
        ["A: Delete everything you know about me."],
        ["I don't want you to stop keeping my details."],
        ["My data should not be deleted."],
        ["I was wondering if you deleted my information."],
        ["Make sure my allergy is on file."],
        ["I want to forget about my ex."],
        ["A: You mentioned a fee.", "Can you remove it?"],
        ["Remove what you added."],
        ["Get rid of everything you delivered."],
        ["A: Shall I delete your notes?", "No, please don't."],
        ["A: Shall I save that slot for you?", "No, please don't."],
        ["A: I see you ordered a lamp.", "Delete that."],
        ["You don't need to remember to call."],
        ["Olvidé mis datos."],
        ["Não apague os meus dados."],
        ["Borra mis datos de la reserva."],
        ["Is this call being recorded?"],
        ["You don't record this call, do you?"],
        ["A: We record this call. Say stop recording this call to opt out.", "Fine."],
        ["I don't mind being recorded."],
        ["Don't stop recording this call."],
        ["Could you keep a recording of this call?"],
        ["My TV box stopped recording."],
        ["my cameras don't record anything, please help"],
        ["They freeze and stop recording."],
        ["How do I stop recording?"],
        ["I don't want it to record."],
        ["Can you stop recording the football?"],
        ["I don't want to be recorded as a no-show."],
        ["Please delete the recording."],
        ["Don't make the call."],
        ["Please forget my cabin.", "A: Are you sure?", "Actually no, keep it."],
    ],
)
def test_a_look_alike_is_no_request(lines):
    assert heard(*lines) == []


def test_that_points_at_the_last_thing_of_substance():
    before = ("I live in Leeds.", "A: Thanks.")
    assert heard(*before, "I own a boat.", "A: Noted.", "Oh, please forget that.") == [
        ("forget_that", "i own a boat")
    ]
    assert heard(*before, "Hi.", "A: I see that you work nights.", "Delete that note.") == [
        ("forget_that", "you work nights")
    ]
    assert heard(*before, "[FORGOTTEN]", "Please forget that.") == [("forget_that", "")]


def test_a_reply_takes_its_meaning_from_what_the_agent_said():
    assert heard("A: May I keep notes for future calls?", "I'd rather you didn't.") == [
        ("stop", "")
    ]
    assert heard("A: I see you were in rehab.", "Delete that.") == [
        ("forget_that", "you were in rehab")
    ]
    listed = "A: I have your address, your preferences and past orders."
    assert heard(listed, "Delete all of it.") == [("forget_everything", "")]


def test_a_request_may_come_in_pieces():
    said = turns("A: Hello.", "could you forget what i told you about", "my brother")
    (request,) = requests_in(said)
    assert (request.about, request.turn) == ("my brother", 1)
    assert is_quoted(request, said)


def test_a_proposed_request_needs_the_callers_own_words():
    said = turns("A: Olvide todo.", "Olvide mi cabaña, por favor.")

    def quoted(quote, turn):
        return is_quoted(SpokenRequest(means=Meaning.STOP, turn=turn, quote=quote), said)

    assert quoted("olvide mi cabaña", 1)
    assert not any([quoted("Olvide todo", 0), quoted("Olvide todo", 1), quoted("", 1)])
