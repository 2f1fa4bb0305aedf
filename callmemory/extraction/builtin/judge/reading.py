"""Takes a statement apart: how it is meant, whom it is about, and what it rejects or ends."""

import re
from functools import cached_property
from itertools import groupby

from callmemory.extraction.builtin.judge import vocabulary as known
from callmemory.extraction.builtin.judge.phrasing import CUES, Cue, rephrased
from callmemory.extraction.builtin.judge.terms import Term, keys_of, terms_in
from callmemory.extraction.builtin.judge.vocabulary import key_of
from callmemory.language.patterns import pattern

_REJECTS = pattern(r""",? (?:instead of|rather than|(?:and |but )?not(?= (?:by |on |in |
    the )?\w+(?: \w+)?$)(?<!\bis not)(?<!do not)(?<!es not)|(?<=better )than)(?P<rejected> .{1,40}?)
    (?= now$| these days$|,|$)""")
_NOT_YET = pattern(r"\b(?:not|never|if|when|unless|until|before|will)\b(?: \w+){0,3} *$")
_WHEN_IT_ENDED = pattern(r" (?:(?:last|this) \w+|yesterday|today|(?:\w+ ){1,3}ago|a while back)\b")
_FOR_A_WHILE = pattern(
    r"\b(?:for (?:an?|\d+) (?:\w+ )?(?:minute|hour|day|week|while|bit)|at \d|at noon|until)"
)
_LODGERS = known.keys("lodger tenant flatmate roommate housemate")
_HAVING = pattern(
    r"(?:(?:I|we)\W+)?(?:do(?:es)?(?:n't| not) )?(?:ha(?:ve|s)|ve got|owns?|keeps?)\b"
)
_POSSESSED = pattern(r"\w's ((?:old |new )?\w+)")


class Reading:
    def __init__(self, text: str) -> None:
        self.text = text
        said = rephrased(text)
        self.cues, self.rejected = Cue.NONE, frozenset[str]()
        if (rejects := _REJECTS.search(said)) and _has_a_value(said[: rejects.start()]):
            self.rejected = keys_of(t for t in terms_in(f"I{rejects['rejected']}") if not t.is_weak)
            said = said[: rejects.start()] + said[rejects.end() :]
        self.ended: list[Term] = []
        """The words for what has ended."""
        for cue, form in CUES:
            found = form.search(said)
            if not found or (cue & Cue.ENDING and _NOT_YET.search(said[: found.start()])):
                continue
            if cue & Cue.ENDING and not self.ended:
                self.ended = _what_ended(found, cue)
            self.cues |= cue
            said = form.sub("is" if cue & (Cue.ENDING | Cue.SWITCH) else "", said)
        self.is_copular = bool(re.search(r"(?i)\b(?:is|am|are|ends in)\b", said))
        self.is_a_choice = bool(re.search(r"(?i)\b(?:prefer|want|best|better|rather|only)", said))
        self.is_having = bool(_HAVING.match(text))
        """Not wanting a dog is no denial of having one."""
        owned = (words for words in _POSSESSED.findall(said) if not words.startswith("name"))
        self.possessions = frozenset(key_of(words.split()[-1]) for words in owned)
        self.all_terms = terms_in(said)
        self.terms = [term for term in self.all_terms if not term.is_weak]
        self.keys = keys_of(self.terms)

    def has(self, cue: Cue) -> bool:
        return bool(self.cues & cue)

    @cached_property
    def implied(self) -> frozenset[str]:
        """Its keys, and those that go without saying: a beagle is a dog, a window a seat."""
        broader = {known.BROADER[key] for key in self.keys if key in known.BROADER}
        classes = (known.CLASS_WORDS.get(term.kind, ()) for term in self.terms)
        return self.keys.union(broader, *classes)

    @cached_property
    def owner(self) -> frozenset[str]:
        """Whom it is about; empty for the caller."""
        people = (t for t in self.terms if t.in_subject and t.key in known.PEOPLE)
        return keys_of(people)

    @cached_property
    def phrases(self) -> list[list[Term]]:
        return [list(terms) for _, terms in groupby(self.all_terms, key=lambda term: term.phrase)]


def _has_a_value(said: str) -> bool:
    """ "Texts not calls" rejects calls. "I do not eat pork" is only a denial."""
    return any(not term.is_weak for term in terms_in(said)) and not said.endswith(("can", "will"))


def _what_ended(verb: re.Match[str], cue: Cue) -> list[Term]:
    """The object of the ending verb, or else its subject; for a habit, both."""
    before, after = verb.string[: verb.start()], verb.string[verb.end() :]
    is_a_record = ":" in after
    before = before.rpartition(" and ")[2]
    after = after if is_a_record else re.split(r",| (?:and|but|because|so|just|please) ", after)[0]
    after = _WHEN_IT_ENDED.sub("", after)
    subject = [term for term in terms_in(f"{before} is") if not term.is_weak]
    following = [term for term in terms_in(f"I have {after}") if not term.is_weak]
    # "I left Tesco at five" and "I lost my dog for an hour" tell of one occasion.
    if cue is Cue.GONE and not is_a_record and _FOR_A_WHILE.search(after):
        return []
    if cue is Cue.CEASED:
        return [*subject, *(t for t in following if t.link not in ("since", "after"))]
    # The order for milk is not the one for flowers, but a van sold for scrap is the van.
    links = ("", "with", "from", *(["for"] if re.search("(?i)cancel|end", verb[0]) else []))
    direct = [term for term in following if term.link in links or is_a_record]
    has_article = before.lower().partition(" ")[0] in known.ARTICLES
    return direct or (subject if _can_end_so(subject, verb[0].lower(), has_article) else [])


def _can_end_so(subject: list[Term], verb: str, has_article: bool) -> bool:
    """A car that died, a shop that closed and a daughter who moved out are all still there."""
    said = keys_of(subject)
    if verb in ("died", "passed away"):
        return bool(said & known.PEOPLE) or not has_article
    if verb.endswith("finished"):
        return not said & known.PEOPLE
    if verb == "moved out":
        return bool(said & _LODGERS)
    is_an_arrangement = bool(said & (known.CONTRACTS | known.OCCASIONS))
    return is_an_arrangement or verb not in ("closed", "cancelled", "canceled", "expired", "ended")
