"""Who on an account is asking, so that nobody's "everything about me" takes another's."""

from collections.abc import Sequence

from callmemory.calls.conversation import Turn
from callmemory.deletion.effects import Holdings
from callmemory.deletion.erasure import SOMEONE_ELSE
from callmemory.extraction.builtin.classifier import Classifier, embedder_for_heads
from callmemory.extraction.builtin.profile import introductions, is_titled
from callmemory.extraction.speech import utterances
from callmemory.language.patterns import pattern
from callmemory.language.relatives import HOLDER, IS_RELATED, RELATION
from callmemory.memories.people import People, Person
from callmemory.search.embedding import Embedder

_OPENING_UTTERANCES = 2
_GREETS = pattern(r"\W*(?:hi|hiya|hello|hey|good (?:morning|afternoon|evening))\b")
_DISOWNS = pattern(rf"""\b(?:(?:I'?m|I am) not (?:actually )?{HOLDER}|
    (?:this is|it'?s|it is|I'?m on|I am on|using) (?:actually )?(?:not my|his|her|
    my {RELATION}'?s) account|(?:calling|ringing|phoning) (?:on (?:behalf of|(?:his|her|their|
    my {RELATION}'?s) behalf)|about my {RELATION}'?s account))\b""")


def name_classifier(embedder: Embedder) -> Classifier:
    return Classifier(embedder_for_heads(embedder))


def speaker_in(
    holdings: Holdings,
    ref: str | None,
    embedder: Embedder,
    turn: int | None = None,
    named: str | None = None,
) -> Person:
    """Who was on the line at that turn, or else at the last. An agent may have `named` them."""
    held = next((held for held in holdings.calls if held.call.ref == ref), None)
    if held is None or (details := held.call.details) is None:
        return None
    people = People(holdings.memories)
    if named:
        person = people.named(named)
    else:
        turns = list(held.buffer.values())[: None if turn is None else turn + 1]
        classifier = name_classifier(embedder)
        person = _last_to_speak(people, people.on_the_line(details.speaker), turns, classifier)
    return person or (SOMEONE_ELSE if details.refused_by_another else None)


def _last_to_speak(
    people: People, speaking: Person, turns: Sequence[Turn], classifier: Classifier
) -> Person:
    asked, heard = "", 0
    for said in utterances(turns):
        if said.role == "agent":
            asked = said.text
            continue
        heard += 1
        # A greeting in mid-call is from someone who has been handed the phone.
        opens = heard <= _OPENING_UTTERANCES or bool(_GREETS.match(said.text))
        related = IS_RELATED.search(said.text) if opens else None
        # "Max's wife" may be the holder herself.
        if related and not (related["of"] and people.named(related["of"])):
            speaking = speaking or related["relation"].lower()
        elif _DISOWNS.search(said.text):
            speaking = speaking or SOMEONE_ELSE
        if not people.holder_has_a_name:
            continue
        for given in introductions(said, asked, classifier, opens_call=opens):
            if not is_titled(given.name):
                speaking = people.introduced(given.name, said.text, speaking)
        speaking = people.last_introduced(said.text, speaking)
    return speaking
