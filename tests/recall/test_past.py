"""A context that release 1.0.0 stored has no outline, so its wording is found by time."""

from datetime import UTC, timedelta

from callmemory.memories.history import revised
from callmemory.recall.past import past_context
from callmemory.recall.serving import Serving
from tests.search.corpora import NOW, memory


def test_without_an_outline_the_wording_is_that_of_the_time():
    changed = revised(memory("Mornings", days_ago=5), memory("Evenings", days_ago=1), "replaced")
    serving = Serving("call", [changed.id, "forgotten"], False, at=NOW - timedelta(days=3))
    context = past_context(serving, {changed.id: changed}, {}, [])
    given, forgotten = context.items
    assert (given.wording.text, given.is_outdated, forgotten) == ("Mornings", True, None)
    assert context.block(UTC) is None
