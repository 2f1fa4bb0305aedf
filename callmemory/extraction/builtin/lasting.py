"""Whether a statement outlasts its call, by its words and by what the agent did with it."""

from callmemory.extraction import tools
from callmemory.extraction.builtin.reading import CallReading
from callmemory.extraction.builtin.timing import HABITUAL
from callmemory.extraction.port import Fact
from callmemory.extraction.wording import topics
from callmemory.memories.memory import Kind

_FACT_PASSES, _WISH_PASSES = 0.25, 0.7
"""As odds. A greeting can do without a plain fact, but not without a need or a preference."""
_BORNE_OUT, _OF_AN_ERRAND = 0.25, 3
"""What the odds are multiplied by, for what was saved or said back, and for what was ordered."""
_ERRANDS = tools.UNDERTAKINGS | {"place", "create", "move"}
_SAVES = (tools.SETTINGS | {"add"}) - _ERRANDS


def is_passing(fact: Fact, call: CallReading) -> bool:
    said, reply = topics(fact.text), call.utterance(fact.turns[-1], 1)
    verbs = {
        "order" if deed.given & deed.references.keys() else deed.verb  # as for one booking
        for deed in call.deeds_after(fact.turns[-1])
        if said & topics(" ".join([deed.subject, *deed.values.values()]))
    }
    odds = call.classifier.odds_of_passing(fact.text)
    if HABITUAL.search(fact.text) or verbs & _SAVES or (reply and said & topics(reply.text)):
        odds *= _BORNE_OUT
    if verbs & _ERRANDS:
        odds *= _OF_AN_ERRAND
    return odds > (_FACT_PASSES if fact.kind is Kind.FACT else _WISH_PASSES)
