"""Which open matters a piece of news is about."""

import re
from collections.abc import Callable, Mapping

from callmemory.extraction.builtin.judge.vocabulary import WEAK, key_of, keys
from callmemory.extraction.port import Claim
from callmemory.extraction.wording import FUNCTION_WORDS
from callmemory.language.calendar import MONTHS, WEEKDAYS
from callmemory.language.words import words
from callmemory.memories.memory import MATTERS, Kind, Status

Similarity = Callable[[str, str], float]
"""The cosine of two texts' embeddings."""

_NAMES_NOTHING = WEAK | keys(f"""fix sort solve resolve settle clear work arrive land turn show
    problem issue trouble fault matter complaint ticket case ref status close open end done finally
    perfect lovely nice brilliant thanks okay yes yeah oh right today yesterday morning afternoon
    evening week agent promise asked wait nobody never no off down through over own after before
    trick em hear word sign week month fortnight past {" ".join([*MONTHS, *WEEKDAYS])}""")
_IS_PROMISED = re.compile(r"\bwill\b|\bshould\b|^Promised|^Owed")
ENDS_NOTHING = re.compile(r"(?:(?:Sent|Resent) [\w ]+|(?:Took|Made) (?:payment|deposit)): ")
"""Sending an order's receipt, or taking its deposit, does not end the order."""
_REFERENCE = re.compile(r"(?<![\w-])(?=[\w-]*\d)[A-Z][\w-]+")
STATUS_NEWS = re.compile(r"(\w+ [\w-]*\d[\w-]*): status ")
"""How the note of a look-up begins."""
_SAME_MATTER = 0.5


def subjects(text: str) -> dict[str, str]:
    """Its words that name something, by key. "Still waiting" and "that fixed it" have none."""
    said = (word.removesuffix("'s") for word in words(text) if word not in FUNCTION_WORDS)
    return {key_of(w): w for w in said if w.isalpha() and key_of(w) not in _NAMES_NOTHING}


def references(claim: Claim) -> frozenset[str]:
    keyed = [claim.key.split(":", 1)[-1]] if claim.key else []
    return frozenset(map(str.casefold, [*keyed, *_REFERENCE.findall(claim.text)]))


def is_open(claim: Claim) -> bool:
    return claim.kind in MATTERS and claim.status is Status.OPEN


def is_owed(matter: Claim) -> bool:
    """An open problem or promise, as opposed to a booking."""
    return is_open(matter) and (matter.kind is Kind.ISSUE or bool(_IS_PROMISED.search(matter.text)))


def closed_by(news: Claim, current: Mapping[int, Claim], similarity: Similarity) -> list[int]:
    """The matter that it ends, and with a problem the promises that were made about it."""
    if not news.key and ENDS_NOTHING.match(news.text):
        return []
    matters = {position: claim for position, claim in current.items() if is_open(claim)}
    ours = references(news)
    noted = {p for p in matters for each in ours if f" {each})" in matters[p].text.casefold()}
    named = [p for p, claim in matters.items() if p in noted or ours & references(claim)]
    if named or news.key:
        # That an order was delivered does not mean that all is well with it.
        is_delivery = "status delivered" in news.text
        closed = [p for p in named if not (is_delivery and matters[p].kind is Kind.ISSUE)]
        closed.sort(key=lambda position: not matters[position].key)
    else:
        closed = nearest(news, matters, similarity)
    for problem in [matters[p] for p in closed if matters[p].kind is Kind.ISSUE]:
        closed += [p for p in matters if p not in closed and _follows(matters[p], problem)]
    return closed


def nearest(news: Claim, matters: Mapping[int, Claim], similarity: Similarity) -> list[int]:
    """Those on its subject; none if it fits matters that have nothing to do with each other."""
    if not subjects(news.text):
        problems = [p for p, claim in matters.items() if claim.kind is Kind.ISSUE]
        today = [p for p in problems if matters[p].said_on == news.said_on]
        if today:  # It takes more than "got it" to close a ticket that has just been raised.
            return [p for p in today[-1:] if not matters[p].key]
        return problems if len(problems) == 1 else []
    scores = {p: closeness(news.text, claim.text, similarity) for p, claim in matters.items()}
    ranked = sorted((p for p in scores if scores[p]), key=lambda position: -scores[position])
    if not ranked:
        return []
    best = matters[ranked[0]]
    rivals = [p for p in ranked[1:] if int(scores[p]) == int(scores[ranked[0]])]
    if any(matters[p].key and best.key and not _are_linked(matters[p], best) for p in rivals):
        return []
    return [ranked[0], *(p for p in ranked[1:] if _are_linked(matters[p], best))]


def closeness(news: str, matter: str, similarity: Similarity) -> float:
    """Shared subjects count first, and the embeddings' likeness breaks ties. Zero if unrelated."""
    ours, theirs = subjects(news), subjects(matter)
    # Whole sentences would be alike for their "never came" alone.
    likeness = similarity(" ".join(ours.values()), " ".join(theirs.values()))
    shared = len(ours.keys() & theirs.keys())
    return shared + min(max(likeness, 0), 0.99) if shared or likeness >= _SAME_MATTER else 0


def _are_linked(one: Claim, other: Claim) -> bool:
    return bool(references(one) & references(other)) or not (one.key and other.key)


def _follows(claim: Claim, problem: Claim) -> bool:
    if references(claim):
        return bool(references(claim) & references(problem))
    return claim.kind is Kind.COMMITMENT and is_owed(claim) and claim.said_on == problem.said_on
