"""A call's turns as an extractor should read them: the two parties' own words, and no markup."""

from collections import Counter
from collections.abc import Sequence

from callmemory.calls.conversation import Speech, Turn
from callmemory.language.markup import BACKGROUND, by_speaker, plain


def own_words(turns: Sequence[Turn]) -> tuple[Turn, ...]:
    """Every turn keeps its position, even one that only a bystander spoke in."""
    caller = _label_of_caller(turns)
    return tuple(_own(turn, caller) if isinstance(turn, Speech) else turn for turn in turns)


def _label_of_caller(turns: Sequence[Turn]) -> str | None:
    """The tagged speaker who most often answers the agent first. A tie goes to the earlier."""
    answers: Counter[str] = Counter()
    is_awaited = True
    for turn in turns:
        if isinstance(turn, Speech) and turn.role == "caller" and is_awaited:
            labels = (
                label for label, _ in by_speaker(turn.text) if label not in (None, BACKGROUND)
            )
            if label := next(labels, None):
                answers[label] += 1
                is_awaited = False
        is_awaited |= turn.role == "agent"
    return max(answers, key=answers.__getitem__, default=None)


def _own(turn: Speech, caller: str | None) -> Speech:
    stretches = by_speaker(turn.text)
    own = (said for label, said in stretches if turn.role == "agent" or label in (None, caller))
    text = plain(" ".join(own), keep_lines=True).text
    return turn if text == turn.text else turn.model_copy(update={"text": text})
