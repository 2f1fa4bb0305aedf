"""Takes a statement apart: how it is meant, whom it is about, and what it rejects or ends."""

import re

from callmemory.extraction.builtin.judge import phrasing
from callmemory.extraction.builtin.judge import vocabulary as known
from callmemory.extraction.builtin.judge.phrasing import PAST, WAY, Cue
from callmemory.extraction.builtin.judge.terms import NAME, PLAIN, Term, keys_of, terms_in
from callmemory.language.patterns import pattern

_REJECTS = pattern(r""",? (?:instead of|rather than|in place of|to replace|(?<=better )than|
    (?:and |but )?not(?= (?:by |on |in |the )?\w+(?: \w+)?$)(?<!(?:is|do|es|am|re|ve) not))
    (?P<rejected> .{1,40}?)(?= now$| these days$|,|$)""")
_CLAUSE = pattern(rf"""(?:,|;| but| so| because| and(?= (?:I|we|he|she|it|{PAST}|\w+ (?:in|on|with|
    a|the))\b(?! (?:split|have (?:split|broken)|broke|are)))) """)
_UNREAL = pattern(r"""\b(?:not|never|nothing|if|when|unless|until|before|will|should|
    (?<!had )to(?= *$)|^(?:have|has|did) (?:you|they))\b(?: \w+){0,3} *$""")
_WHEN_IT_WAS = pattern(r""" (?:last (?:week|month|year|\w+day|summer|winter)|yesterday|a while back|
    (?:an? )?(?:few |\d+ )?\w+ ago|at (?:Christmas|Easter|New Year))\b""")
_ONE_OCCASION = pattern(r"""\b(?:for (?:an?|\d+) (?:\w+ )?(?:minute|hour|day|week|while|bit)|
    (?:at|after|before) (?:\d|noon)|until|again)""")
_HAVING = pattern(rf"""(?:(?:I|we)\W+)?(?:do(?:es)?(?:n't| not) )?
    (?:ha(?:ve|s)(?:n't)?|ve|owns?|keeps?)\b(?! (?!got\b)(?:been|{PAST})\b)""")
_EVENT = pattern(rf"""(?:^(?!\w+ (?:to|by)\b)|\b(?:I|we|they|he|she|ha(?:ve|s|d)|was)(?: been)? |
    ^(?:my|our|the) (?:\w+ ){{1,2}}?(?<!is )(?<!are )(?<!be ))(?!got|called|named|born|said|asked)
    {PAST}\b(?!.{{0,60}}\b(?:since|for \w+ years))|\bgone\b|\bhad to\b""")
_CHANGED_TO = pattern(rf"""(?: me| us| all)?(?P<topic>(?: [\w']+){{0,5}}?)
    (?: {WAY}| on)? (?:to|onto|into|on|for) (?P<value>.+)""")
_POSSESSED = pattern(r"\w's (?!name)(?:old |new )?(\w+)")


class Reading:
    def __init__(self, text: str) -> None:
        self.text, self.cues = text, Cue.NONE
        self.dropped: list[Term] = []
        """The words for what has ended, or what something else is said to replace."""
        self.besides: list[Term] = []
        """What its other clauses affirm."""
        said, is_dated = _WHEN_IT_WAS.subn("", phrasing.rephrased(text))
        self.is_event = bool(is_dated or _EVENT.search(said))
        # "Texts not calls" rejects calls. "I cannot eat pork" is only a denial.
        rejects = _REJECTS.search(said)
        if rejects and ("not" not in rejects[0].split() or _strong(said[: rejects.start()])):
            self.dropped = _strong(f"I have {rejects['rejected']}")
            said = said[: rejects.start()] + said[rejects.end() :]
        for cue, form in phrasing.OF_A_STATEMENT:
            said, found = form.subn("", said)
            self.cues |= cue if found else Cue.NONE
        clauses = [said] if ": " in said else _CLAUSE.split(" ".join(said.split()))
        self.said = said = " ".join(", ".join(filter(None, map(self._read, clauses))).split())
        self.is_a_choice = bool(re.search(r"(?i)\b(?:prefer|want|best|better|rather|only)", said))
        self.is_having = bool(_HAVING.match(text))
        self.possessions = known.keys(" ".join(_POSSESSED.findall(said)))
        self.all_terms = terms_in(said)
        self.terms = [term for term in self.all_terms if not term.is_weak]
        self.keys = keys_of(self.terms)
        self.is_a_wish = self.is_a_choice or "like" in keys_of(self.all_terms)
        broader = {known.BROADER[key] for key in self.keys if key in known.BROADER}
        classes = (known.CLASS_WORDS.get(term.kind, ()) for term in self.terms)
        self.implied = self.keys.union(broader, *classes)
        """Its keys, and those that go without saying: a beagle is a dog, a window a seat."""
        self.topic = [t for t in self.terms if t.in_subject and t.kind in (PLAIN, NAME, "job")]
        self.owner = keys_of(self.topic) & known.PEOPLE
        """Whom it is about; empty for the caller."""

    def has(self, cue: Cue) -> bool:
        return bool(self.cues & cue)

    def _read(self, clause: str) -> str:
        """Notes its first cue, and gives it back without it."""
        for cue, form in phrasing.OF_A_CLAUSE:
            if not (found := form.search(clause)):
                continue
            before, after = clause[: found.start()], clause[found.end() :]
            # Neither "I haven't changed" nor "and I'm not getting another" denies the rest.
            if cue is Cue.NOT and (self.besides or self.has(Cue.ENDING | Cue.SWITCH)):
                return ""
            if cue is not Cue.NOT and _UNREAL.search(before):
                if cue is Cue.SWITCH or self.has(Cue.SAME):
                    return ""
                self.is_event = True
                continue
            self.cues |= cue
            # Whoever made a change, its object is the topic: "they put my rent up to 975".
            if cue is Cue.SWITCH and (made := _CHANGED_TO.fullmatch(after)):
                return f"{'the' + made['topic'] if made['topic'] else before} is {made['value']}"
            if cue & Cue.ENDING and after.split()[:1] in (["it"], ["them"]):
                self.dropped, self.besides = self.dropped or self.besides[1:], []
            elif cue & Cue.ENDING:
                self.dropped = self.dropped or _what_ended(found, cue)
            return f"{before}{'' if cue is Cue.NOT else 'is'}{after}"
        self.besides += _strong(clause)
        return clause


def _strong(said: str) -> list[Term]:
    return [term for term in terms_in(said) if not term.is_weak]


def _what_ended(verb: re.Match[str], cue: Cue) -> list[Term]:
    """The object of the ending verb, or else its subject; for a habit, both."""
    before, after = verb.string[: verb.start()], verb.string[verb.end() :]
    if ": " in after:
        return _strong(f"I have {after}")
    after = re.split(r" (?:and|just|please|this \w+$|today|altogether)\b", after)[0]
    # "I left Tesco at five" and "I lost my dog for an hour" tell of one occasion.
    if _ONE_OCCASION.search(after) and not verb[0].startswith("no"):
        return []
    subject, following = _strong(f"{before.split(' says ')[-1]} is"), _strong(f"I have {after}")
    if cue is Cue.CEASED:
        return [t for t in ([] if " me " in verb[0] else subject) + following if t.link != "since"]
    # The order for milk is not the one for flowers, but a van sold for scrap is the van.
    links = ("", "with", "from", *(["for", "on"] if re.search("(?i)cancel|end", verb[0]) else []))
    # A car that died, a shop that closed and a daughter who moved out are all still there.
    who = known.ENDS_ONLY.get(verb[0].lower().removeprefix("is "))
    can_end_so = who is None or keys_of(subject) & who or before.strip().istitle()
    is_a_visit = verb[0].endswith(("over", "finished")) and keys_of(subject) & known.PEOPLE
    direct = [term for term in following if term.link in links]
    return direct or (subject if can_end_so and not is_a_visit else [])
