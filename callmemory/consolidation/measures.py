"""Whether memory served a call: was it out of date, and did the agent use it?"""

import re
from collections.abc import Sequence

from callmemory.calls.conversation import Speech, Turn
from callmemory.consolidation.reconciler import Changes
from callmemory.deletion.terms import topic_words
from callmemory.extraction.port import Action
from callmemory.language.sentences import sentences
from callmemory.language.words import content_stems
from callmemory.memories.memory import Kind
from callmemory.recall.serving import Measures, Serving
from callmemory.telemetry import metrics

# Asking whether something still holds is good use of memory, so yes-or-no questions are left out.
_ASKS_FOR_A_VALUE = re.compile(
    r"^\W*(?:(?:and|so|okay|ok|now)\W+)?(?:what|which|when|where|who|how)\b"
    r"|\b(?:can|could|may) (?:i (?:have|get|take)|you (?:tell|give|remind) me)\b",
    re.IGNORECASE,
)
_ASKING_WORDS = frozenset(content_stems("tell give remind take help today okay ok"))


def open_questions(turns: Sequence[Turn]) -> tuple[str, ...]:
    said = (turn.text for turn in turns if isinstance(turn, Speech) and turn.role == "agent")
    asked = (sentence for text in said for sentence in sentences(text, at_semicolons=False))
    return tuple(s for s in asked if _ASKS_FOR_A_VALUE.search(s) and _subject(s))


def measure(servings: Sequence[Serving], questions: Sequence[str], changes: Changes) -> Measures:
    """A question is repeated if most of its words are in one fact that the call was given."""
    served = {memory_id for serving in servings for memory_id in serving.memory_ids}
    memories = (changes.before.entries[i].memory for i in served & changes.before.entries.keys())
    answers = {m.id: topic_words(m.text) for m in memories if m.kind is not Kind.SUMMARY}
    overturned = {
        d.memory_id for d in changes.decisions if d.action in {Action.REPLACE, Action.RETIRE}
    }
    return Measures(
        recalled=len(answers),
        stale=len(overturned & answers.keys()),
        questions=len(questions),
        repeated_questions=sum(
            any(2 * len(asked & answer) > len(asked) for answer in answers.values())
            for asked in map(_subject, questions if answers else ())
        ),
        degraded=any(serving.degraded for serving in servings),
    )


def count_measures(measures: Measures) -> None:
    metrics.facts_recalled.inc(measures.recalled)
    metrics.facts_stale.inc(measures.stale)
    metrics.questions.inc(measures.questions)
    metrics.questions_repeated.inc(measures.repeated_questions)


def _subject(question: str) -> frozenset[str]:
    return topic_words(question) - _ASKING_WORDS
