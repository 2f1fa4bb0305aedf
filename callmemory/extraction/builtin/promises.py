"""What the agent undertook to do after the call, and whether the caller took it up."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

from callmemory.extraction.builtin import timing
from callmemory.extraction.builtin.agreement import CONFIRMING, is_question, names_other_terms
from callmemory.extraction.builtin.clauses import Clause, clauses
from callmemory.extraction.builtin.reading import CallReading
from callmemory.extraction.builtin.writing import turned, with_apostrophes, written_up
from callmemory.extraction.port import Fact
from callmemory.extraction.wording import is_english, tidy, topics
from callmemory.language.patterns import pattern
from callmemory.memories.memory import Kind, Status

_LOOKS_AHEAD = pattern(r"""'ll\b|\b(?:will|shall|going to|gonna|should|expect|(?:I|we) can|
    (?:would you like|do you want) (?:me|us) to|ships)\b""")
_OWN = pattern(r"""(?:(?:I|we)(?:'ll| will| can|(?:'m| am|'re| are) (?:going to|gonna))|(?:shall|
    should|can) (?:I|we)|(?:would you like|do you want) (?:me|us) to) (?P<deed>.+)""")
_LAST_UNDERTAKING = pattern(r"""(?<=\w) (?:and |so )?(?=(?:I|we|you)'ll |shall I |well (?:e?mail|
    call|ring|send|write))|[ ]and (?=(?:an?|the|our|some\w+) (?:\w+ ){0,3}will )|(?<=sorry) """)
_CONDITION = pattern(r"""^\W*(?:(?:ok|okay|yes|yeah|fine|right|alright|all right|sure|great|thanks|
    but|just|please)\W+){0,3}(?P<terms>(?:not |only )?(?:before|after|between|in the|(?:morning|
    afternoon|evening)s?(?:'s)?)\b[^.?!\n]{0,60})""")
_CHANGES_IT = pattern(r"""\b(?:make (?:it|that)|instead|rather|how about|what about|
    actually (?:\w+ )?(?:morning|afternoon|evening|\w+day))\b""")
_KEEPS_A_PROMISE = pattern(r"""\b(?:(?:calling|ringing|phoning)(?: you)? back|returning your call|
    (?:calling|ringing|phoning)[^.?!]{0,20} as (?:promised|agreed|arranged))\b""")


@dataclass(frozen=True)
class Promise:
    fact: Fact
    accepted: bool
    terms: str = ""
    """What the caller added in accepting it: "not before ten"."""


def promises(call: CallReading) -> Iterator[Promise]:
    for said in call.speech:
        for clause in clauses(said, call.classifier) if said.role == "agent" else ():
            tag = CONFIRMING.search(clause.text)
            untagged = tidy(clause.text[: tag.start() if tag else None])
            words = with_apostrophes(_LAST_UNDERTAKING.split(untagged)[-1])
            if not _LOOKS_AHEAD.search(words) or (is_question(words) and not _OWN.match(words)):
                continue
            if topics(words) and is_english(words) and call.classifier.is_promise(words):
                yield _promise(words, clause, call)


def callback_kept(call: CallReading) -> Iterator[Fact]:
    """The agent opens with "I'm ringing back as promised", and the caller is there to hear it."""
    for opening, reply in pairwise(call.speech[:2]):
        if opening.role == "agent" and (kept := _KEEPS_A_PROMISE.search(opening.text)):
            yield Fact(
                text=written_up("The agent called back today", call.today),
                kind=Kind.COMMITMENT,
                status=Status.CLOSED,
                quote=kept[0],
                turns=(*opening.turns_of(*kept.span()), reply.turns[0]),
                confirmed_by="caller",
            )


def _promise(words: str, clause: Clause, call: CallReading) -> Promise:
    own = _OWN.fullmatch(words)
    text = turned(f"the agent will {own['deed']}" if own else words)
    if text.startswith(("I", "it", "It", "that", "That")):
        text = f'promised: "{words}"'
    reply = call.utterance(clause.turns[0], 1)
    answer = reply.text if reply else ""
    condition = _CONDITION.match(answer)
    terms = with_apostrophes(tidy(condition["terms"])) if condition else ""
    is_plain = (
        reply and not names_other_terms(answer, clause.text) and call.classifier.accepts(answer)
    )
    accepted = bool(is_plain or terms) and not _CHANGES_IT.search(answer)
    text = written_up(text, call.today)
    fact = Fact(
        text=f'{text} (I said: "{terms}")' if accepted and terms else text,
        kind=Kind.COMMITMENT,
        quote=clause.quote,
        turns=(*clause.turns, *(reply.turns[:1] if reply and accepted else ())),
        confirmed_by="caller",
        due_at=timing.deadline(words, call.started_at),
    )
    return Promise(fact, accepted, terms if accepted else "")
