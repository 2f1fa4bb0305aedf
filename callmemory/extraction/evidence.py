"""The check that stands between every extractor and the records.

It asks only what has an exact answer in any language: who said the quoted words, and whether a
cited tool counts and succeeded. Whether they bear the fact out is for a model to judge.
"""

import json
from collections.abc import Callable, Iterable
from enum import StrEnum
from functools import cache

from callmemory.calls.conversation import Conversation, Speech, ToolUse, Turn
from callmemory.extraction import screening, tools
from callmemory.extraction.port import Fact
from callmemory.language.sentences import sentence_spans
from callmemory.language.words import squash

_REACH = 3
"""A quote may run this many turns beyond those that are cited."""
_FAILURE_FLAGS = {"isError": True, "is_error": True, "success": False, "ok": False}


class Rejection(StrEnum):
    """Why a fact was not kept. The values are stored and counted, so they never change."""

    NO_SUCH_TURN = "no_such_turn"
    WRONG_ROLE = "wrong_role"
    QUOTE_NOT_FOUND = "quote_not_found"
    UNSUPPORTED = "unsupported"
    DETAIL_NOT_IN_EVIDENCE = "detail_not_in_evidence"
    NOT_AGREED = "not_agreed"
    TOOL_FAILED = "tool_failed"
    TOOL_NOT_AUTHORITATIVE = "tool_not_authoritative"
    SUPERSEDED = "superseded"
    CORRECTED = "corrected"
    INSTRUCTION = "instruction"
    NEEDS_LIVE_ANSWER = "needs_live_answer"
    FORGET_REQUEST = "forget_request"
    REDACTED = "redacted"
    EXCLUDED = "excluded"


def text_of(turn: Turn) -> str:
    if isinstance(turn, Speech):
        return turn.text
    return json.dumps([turn.name, turn.arguments, turn.result], ensure_ascii=False)


def is_authoritative(tool: ToolUse, conversation: Conversation) -> bool:
    """Never a tool such as `recall_memory`, or a memory would confirm itself."""
    return conversation.is_authoritative(tool) and tools.is_task(tool)


def with_neighbours(cited: Iterable[int], conversation: Conversation) -> list[int]:
    near = {number + offset for number in cited for offset in range(-_REACH, _REACH + 1)}
    return sorted(number for number in near if 0 <= number < len(conversation.turns))


def screen(text: str) -> Rejection | None:
    """Why the text may not be stored, whatever its evidence."""
    if screening.is_instruction(text):
        return Rejection.INSTRUCTION
    if screening.claims_access(text):
        return Rejection.NEEDS_LIVE_ANSWER
    return Rejection.REDACTED if screening.is_redacted_away(text) else None


def screen_fact(fact: Fact) -> Rejection | None:
    return screen(fact.text) or screen(fact.about or "")


def screened_summary(summary: str, is_borne_out: Callable[[str], bool] = bool) -> str:
    """Without the sentences that are unfit to keep."""
    said = (summary[start:end] for start, end in sentence_spans(summary, at_semicolons=False))
    return "".join(
        sentence
        for sentence in said
        if screen(sentence.strip()) in (None, Rejection.REDACTED) and is_borne_out(sentence)
    ).strip()


class Citations:
    """Checks facts against one call, reading each of its turns once."""

    def __init__(self, conversation: Conversation) -> None:
        self._conversation = conversation
        self._turns = turns = conversation.turns
        self._letters = cache(lambda number: squash(text_of(turns[number])))

    def check(self, fact: Fact) -> Fact | Rejection:
        """The fact, citing every turn that holds its quote, or the reason not to keep it."""
        if not fact.turns or not all(0 <= number < len(self._turns) for number in fact.turns):
            return Rejection.NO_SUCH_TURN
        checked = self._by_tool(fact) if fact.confirmed_by == "system" else self._by_caller(fact)
        if isinstance(checked, Fact) and not self._gives_key(checked):
            return checked.model_copy(update={"key": None})
        return checked

    def _by_tool(self, fact: Fact) -> Fact | Rejection:
        cited = {at: turn for at in fact.turns if isinstance(turn := self._turns[at], ToolUse)}
        if not cited:
            return Rejection.WRONG_ROLE
        quote = squash(fact.quote)
        quoted = [at for at in cited if quote and quote in self._letters(at)]
        faults = {at: self._fault(cited[at]) for at in quoted or cited}
        sound = [at for at, fault in faults.items() if not fault]
        if not sound:
            return faults[max(faults)] or Rejection.TOOL_FAILED
        # The citation is the evidence here, so a loose quote gives way to the tool's name.
        return fact if quoted else fact.model_copy(update={"quote": cited[sound[-1]].name})

    def _fault(self, tool: ToolUse) -> Rejection | None:
        flags = tool.result if isinstance(tool.result, dict) else {}
        is_error = any(flags.get(flag) is value for flag, value in _FAILURE_FLAGS.items())
        if tool.status != "ok" or is_error:
            return Rejection.TOOL_FAILED
        counts = is_authoritative(tool, self._conversation)
        return None if counts else Rejection.TOOL_NOT_AUTHORITATIVE

    def _by_caller(self, fact: Fact) -> Fact | Rejection:
        callers = [at for at in fact.turns if self._turns[at].role == "caller"]
        if not callers:
            return Rejection.WRONG_ROLE
        # A paraphrase can make an instruction sound like a preference.
        if screening.is_instruction(fact.quote, spoken=True):
            return Rejection.INSTRUCTION
        quoted = self._locate(fact, "caller")
        if not quoted:
            quoted = self._locate(fact, "agent")
            if not quoted:
                return Rejection.QUOTE_NOT_FOUND
            if max(callers) < quoted[0]:
                return Rejection.NOT_AGREED
        return fact.model_copy(update={"turns": tuple(sorted({*fact.turns, *quoted}))})

    def _locate(self, fact: Fact, role: str) -> list[int]:
        """That speaker's turns which hold the quote: a cited one, or else a run of them nearby."""
        if not (quote := squash(fact.quote)):
            return []
        for at in fact.turns:
            if self._turns[at].role == role and quote in self._letters(at):
                return [at]
        near = with_neighbours(fact.turns, self._conversation)
        run = [at for at in near if self._turns[at].role == role]
        start = "".join(map(self._letters, run)).find(quote)
        owners = [at for at in run for _ in self._letters(at)]
        return sorted(set(owners[start : start + len(quote)])) if start >= 0 else []

    def _gives_key(self, fact: Fact) -> bool:
        """A key overwrites the memory that has it, so only a tool that counts can give one."""
        reference = squash((fact.key or "").split(":", 1)[-1])
        return bool(reference) and any(
            isinstance(tool := self._turns[at], ToolUse)
            and not self._fault(tool)
            and reference in self._letters(at)
            for at in fact.turns
        )
