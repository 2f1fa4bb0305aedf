"""Takes a compound statement apart, and puts statements together."""

import re

from callmemory.extraction.builtin.judge import lexicon
from callmemory.extraction.builtin.judge.stems import key_of
from callmemory.language.sentences import sentences

_BOUNDARY = re.compile(r"(,? and |,? but |, so |, | [-–—] )")
_OPENERS = lexicon.CALLER | {"my", "our", "please", "now", "do", "don't", "it's", "is", "am", "has"}
_LIST_HEAD = re.compile(
    r".*?\b(?:owns?|ha(?:ve|s)(?: got)?|'ve got|likes?|loves?|enjoys?|speaks?|plays?|takes?|"
    r"drives?|uses?|needs?|wants?|keeps?|eats?|drinks?|to|with|of|on) ",
    re.IGNORECASE,
)


def joined(first: str, second: str) -> str:
    return f"{first.rstrip('.; ')}. {second}"


def clauses(text: str) -> list[str]:
    """Its parts that have a verb of their own."""
    found: list[str] = []
    closing = ""
    for sentence in sentences(text) or [text]:
        body = sentence.rstrip(".; ")
        pieces = [f"{closing} ", *_BOUNDARY.split(body)]
        for at, (boundary, piece) in enumerate(zip(pieces[::2], pieces[1::2], strict=True)):
            if not found or (len(found[-1].split()) > 1 and (at == 0 or _opens_clause(piece))):
                found.append(piece)
            else:
                found[-1] += boundary + piece
        closing = sentence[len(body) :]
    return found


def _opens_clause(piece: str) -> bool:
    first, _, rest = piece.partition(" ")
    word = first.lower().replace("’", "'")
    is_verb = key_of(word) in lexicon.VERBS and first.islower()
    if word in {"my", "our"}:
        return not (lexicon.COPULAS | {"has"}).isdisjoint(rest.split())
    return bool(rest) and (word in _OPENERS or word.partition("'")[0] in lexicon.CALLER or is_verb)


def list_items(clause: str) -> tuple[str, list[str]]:
    """Cuts "Owns a van and a trailer" into "Owns " and the two things."""
    head = _LIST_HEAD.match(clause)
    if not head or " and " not in clause[head.end() :]:
        return "", [clause]
    return head[0], re.split(r",? and |, ", clause[head.end() :])


def listed(head: str, items: list[str]) -> str:
    return head + " and ".join(filter(None, [", ".join(items[:-1]), items[-1]]))
