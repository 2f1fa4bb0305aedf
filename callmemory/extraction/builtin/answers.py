"""Makes a note of words that lean on what was said before: a short answer, or a pronoun."""

import re

from callmemory.extraction.builtin.classifier import Classifier
from callmemory.extraction.wording import capitalised, tidy, topics
from callmemory.language.patterns import pattern
from callmemory.language.relatives import MEN, RELATION, WOMEN

_ASKS_FOR = pattern(r"""\b(?:what(?:'?s| is)|(?:can|could|may) I (?:have|get|take)|tell me|
    and)[ ](?:your|(?=the (?:best|new) ))[ ]?(?P<what>(?:[\w-]+ ){0,2}?[\w-]+)
    (?: for you)?(?:,? please)?\W*$""")
_OF_THE_TASK = pattern(r"""\b(?:destination|departure|arrival|origin|date|time|day|budget|choice|
    preference|preferred|question|issue|problem|request|reason|location|city|point|pick-?up|plan|
    range|opinion|decision|answer|name)\b""")
_ANSWER = pattern(r"(?:it's |it is |that's |that would be )?(?P<value>.+)")
_NOT_AN_ANSWER = pattern(r"\b(?:I|my|you|why|not|no|n't|moment|second|sec|hold|hang|let|same)\b")
_OPEN_INVITATION = pattern(r"""\b(?:help|assist|else|for you today|about you|going on|should know|
    speaking|calling)\b""")
_OF_ONESELF = pattern(r"\b(?:I|we|my|our|me|us)\b")
_HAS_A_VERB = pattern(r"^(?!it|that|he|she|they|there)\w+(?:'s| is| are) ")
_PRONOUN = pattern(r"""(?:(?P<owner>his|her)|(?P<person>he|she)|(?P<thing>its?|they))
    (?P<short>'s|'re)? (?P<rest>.+)""")
_PET = r"""(?:dog|cat|pup(?:py)?|kitten|rabbit|horse|parrot|hamster|beagle|lab(?:rador)?|spaniel|
    terrier|collie|poodle|retriever|greyhound|baby|toddler|child|kid)"""
_SOMEBODY = pattern(rf"""\b(?:an?|my|our) (?:\w+ )?(?P<noun>{RELATION}|{_PET})\b
    (?:,? (?P<name>(?-i:[A-Z][a-z]+))\b)?""")
_NAMED = pattern(r"(?<!'s )(?<!\bis )\b(?:an?|the|your) (\w+(?: \w+(?:er|or|man)\b)?)")
_SOMETHING = pattern(r"""(?:(?:.*\babout )?(?:my|our)|I (?:have|own|got|bought) an?)[ ]
    (?P<noun>[\w-]+)(?: is\b.*|$)""")


def as_a_value(said: str, asked: str) -> str | None:
    """ "My zip code is 94102", from the bare value."""
    wanted, answer = _ASKS_FOR.search(asked), _ANSWER.fullmatch(said)
    if not wanted or not answer or _OF_THE_TASK.search(wanted["what"]):
        return None
    if _NOT_AN_ANSWER.search(said) or not topics(said) or " is " in answer["value"]:
        return None
    return f"My {wanted['what'].removeprefix('the ')} is {answer['value']}"


def is_open_invitation(asked: str) -> bool:
    return not topics(asked) or bool(_OPEN_INVITATION.search(asked))


def with_question(said: str, asked: str) -> str | None:
    """The question and its answer, where the answer would mean little alone."""
    if is_open_invitation(asked) or len(asked) > 120:
        return None
    stands_alone = _OF_ONESELF.search(said) and len(topics(said)) > 0 and " that" not in said
    if stands_alone or len(topics(said)) > 3 or _HAS_A_VERB.search(said):
        return None
    question = tidy(re.sub(r"(?i)^(?:(?:and|so|okay|ok|now|great|sure)\b,? )+", "", asked))
    return f'Asked "{capitalised(question)}?": {said}'


def leans_back(said: str) -> bool:
    return bool(_PRONOUN.fullmatch(said))


def with_referent(said: str, before: str, all_before: str, classifier: Classifier) -> str | None:
    """After "I have a dog", "his name is Rex" becomes "My dog's name is Rex"."""
    if not (pronoun := _PRONOUN.fullmatch(said)):
        return None
    if pronoun["thing"]:
        thing = _SOMETHING.fullmatch(before)
        noun = thing["noun"] if thing and pronoun["thing"].lower() == "it" else None
    elif len(_SOMEBODY.findall(before)) > 1:
        return None
    else:
        other_sex = WOMEN if said.lower().startswith(("he ", "he'", "his")) else MEN
        fitting = [m for m in _SOMEBODY.finditer(all_before) if m["noun"].lower() not in other_sex]
        # After "a dog" and then "the driver", "he" could be either.
        rivals = _NAMED.findall(all_before, fitting[-1].end()) if fitting else []
        is_clear = fitting and not any(map(classifier.is_a_person, " ".join(rivals).split()))
        noun = " ".join(filter(None, fitting[-1].group("noun", "name"))) if is_clear else None
    if not noun:
        return None
    if pronoun["owner"]:
        return f"My {noun}'s {pronoun['rest']}"
    verb = "has " if pronoun["rest"].startswith(("been", "got")) else "is "
    return f"My {noun} {verb if pronoun['short'] else ''}{pronoun['rest']}"
