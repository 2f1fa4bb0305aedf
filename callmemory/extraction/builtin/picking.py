"""Picks the clauses that are worth keeping, each with as much around it as it needs."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

from callmemory.extraction import tools
from callmemory.extraction.builtin import answers, profile
from callmemory.extraction.builtin.classifier import Classifier, Label
from callmemory.extraction.builtin.clauses import Clause, cleaned
from callmemory.extraction.builtin.timing import HABITUAL
from callmemory.extraction.wording import is_english, topics
from callmemory.language.patterns import pattern

_HEDGE = pattern(r"""\b(?:maybe|perhaps|might|possibly|not sure|thinking (?:of|about)|wondering|
    whether|some ?day|(?:you|they) (?:said|told me) (?:I|we)|supposedly|kidding)\b""")
_ASKS_A_FAVOUR = pattern(r"(?:can|could|would|will|may|why)\b")
_BREAKS_OFF = pattern(r"""\b(?:an?|the|my|our|and|or|(?:allergic|intolerant) to|
    (?:live|work) (?:at|in))$""")
_FOREIGN_HOME = pattern(r"""(?:yo |eu |io )?(?:vivo (?:en|em|a|in)|j'habite|(?:ich )?wohne|abito|
    moro (?:em|na|no)|ik woon) \w""")
_OWN_SUBJECT = pattern(r"(?:I|we|my|our)\b")
_IS_ANCHORED = pattern(r"\b(?:I|we|my|our|me|no|still)\b")
_CHANGING = topics(" ".join(tools.CHANGES))
_LONGEST_JOINED, _LONGEST_NEED = 200, 80
_ANSWER_REACH = 3
"""An answer may follow this many clauses of "yes, well, okay"."""


@dataclass(frozen=True)
class Pick:
    clause: Clause
    label: Label
    text: str
    """The clause as it can stand alone."""
    leans_on: tuple[int, ...] = ()


def picks(said: Sequence[Clause], asked: str, earlier: str, classifier: Classifier) -> list[Pick]:
    """From one utterance. `earlier` is what the caller said before it."""
    found: list[Pick] = []
    for position, clause in enumerate(said):
        before = said[position - 1] if position else None
        taken = found[-1] if found and before and found[-1].clause.end == before.end else None
        is_answer = position <= _ANSWER_REACH and not any(topics(c.text) for c in said[:position])
        question = asked if is_answer else ""
        pick = _filled_out(clause, before, question, earlier, classifier)
        if pick.label in (Label.NONE, Label.MACHINE):
            continue
        if pick.text != pick.clause.text:
            found.append(pick)
        elif taken and _continues(taken, pick):
            whole = _joined(found.pop().clause, clause)
            label = taken.label if pick.label is Label.FACT else pick.label
            found.append(Pick(whole, label, whole.text))
        elif before and not taken and _needs(pick, before):
            whole = _joined(before, clause)
            found.append(Pick(whole, pick.label, whole.text))
        elif answer := answers.with_question(pick.text, question):
            found.append(replace(pick, text=answer))
        elif _is_clear(pick):
            found.append(pick)
    return found


def _filled_out(
    clause: Clause, before: Clause | None, question: str, earlier: str, classifier: Classifier
) -> Pick:
    if not clause.asks and (value := answers.as_a_value(clause.text, question)):
        return Pick(clause, Label.FACT, value)
    so_far = f"{earlier} {clause.utterance.text[max(0, clause.start - 300) : clause.start]}"
    referred = answers.with_referent(clause.text, before.text if before else "", so_far, classifier)
    text = referred or clause.text
    label = _label(replace(clause, text=text), question, classifier)
    return Pick(clause, label, text, before.turns if before and referred else ())


def _label(clause: Clause, question: str, classifier: Classifier) -> Label:
    text = clause.text
    if _FOREIGN_HOME.match(text):
        return Label.FACT
    if (
        not is_english(text)
        or _HEDGE.search(text)
        or _BREAKS_OFF.search(text)
        or not profile.without_spelling(text)
        or (clause.asks and not _ASKS_A_FAVOUR.match(text))
    ):
        return Label.NONE
    label = classifier.label(text, question)
    is_wanted = clause.noted or profile.field_in(profile.with_email_written(text))
    return Label.FACT if label is Label.NONE and is_wanted and len(topics(text)) > 1 else label


def _continues(first: Pick, second: Pick) -> bool:
    """One problem is one memory, and so is a need with its reason."""
    start, text = first.clause.start, second.clause.utterance.text
    if first.text != first.clause.text or second.clause.end - start > _LONGEST_JOINED:
        return False
    if first.label in (Label.ISSUE, Label.RESOLVED) or second.label is Label.RESOLVED:
        return first.label is second.label
    between, labels = text[first.clause.end : second.clause.start], {first.label, second.label}
    runs_on = not between.strip(", ") and second.clause.end - start <= _LONGEST_NEED
    if runs_on and Label.CONSTRAINT in labels and labels.isdisjoint({Label.ISSUE, Label.PLAN}):
        is_of_one = profile.person_in(first.text) == profile.person_in(second.text)
        return is_of_one or answers.leans_back(second.text) or second.text.lower().startswith("we ")
    is_a_consequence = "so" in between.lower().split() and not _OWN_SUBJECT.match(second.text)
    return answers.leans_back(second.text) or bool(is_a_consequence and second.label != Label.ISSUE)


def _needs(pick: Pick, before: Clause) -> bool:
    """Whether it needs the clause before it, as a pronoun does, and the story of a problem."""
    is_of_someone = re.match(r"(?i)s?he\b", pick.text)
    is_near = (is_of_someone or before.sentence == pick.clause.sentence) and topics(before.text)
    is_slight = len(topics(pick.text)) < 2 and pick.label is not Label.RESOLVED
    leans = answers.leans_back(pick.text) or is_slight or pick.label is Label.ISSUE
    fits = pick.clause.end - before.start <= _LONGEST_JOINED
    return bool(is_near) and leans and fits and not before.asks


def _joined(first: Clause, second: Clause) -> Clause:
    said = first.utterance.text[first.start : second.end]
    return replace(second, start=first.start, text=cleaned(re.sub(r"[.,]?\n", ", ", said)))


def _is_clear(pick: Pick) -> bool:
    """Whether it means anything without the words around it."""
    if pick.label is Label.RESOLVED:
        return " " in pick.text or bool(topics(pick.text))
    if answers.leans_back(pick.text) and pick.label is not Label.ISSUE:
        return len(topics(pick.text)) >= 3
    is_anchored = _IS_ANCHORED.search(pick.text) or HABITUAL.search(pick.text)
    # "We have moved" does not say where to.
    said = topics(pick.text)
    return len(said) >= (1 if is_anchored else 2) and not said <= _CHANGING
