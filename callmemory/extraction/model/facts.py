"""The first request: what does this call establish?"""

from typing import Annotated, Literal

from callmemory.calls.conversation import Conversation
from callmemory.errors import BadReplyError
from callmemory.extraction.model.notes import Wording, fact_fields
from callmemory.extraction.model.transcript import parts, setting
from callmemory.extraction.model.transport import ANY_CASE, Transport, ask, prompt_of
from callmemory.extraction.port import Extraction, Fact, Meaning, Paraphrase, Secret, SpokenRequest
from callmemory.values import Value

PROMPT = prompt_of("propose", "input", "notes", "propose_reply")
LATER_PART_PROMPT = PROMPT + "\n" + prompt_of("later_part")


class Citation(Value):
    turns: tuple[int, ...]
    quote: str
    confirmed_by: Annotated[Literal["caller", "system"], ANY_CASE]
    key: str | None


# The citation's fields come first in the schema, so that the text is written from them.
class Note(Wording, Citation):
    pass


class FoundSecret(Value):
    turn: int
    words: str
    kind: Annotated[
        Literal[
            "card",
            "security_code",
            "expiry",
            "bank_account",
            "national_id",
            "pin",
            "password",
            "one_time_code",
            "verification",
        ],
        ANY_CASE,
    ]


class Request(Value):
    turn: int
    quote: str
    means: Annotated[Meaning, ANY_CASE]
    about: str


class Notes(Value):
    language: str
    secrets: tuple[FoundSecret, ...]
    requests: tuple[Request, ...]
    facts: tuple[Note, ...]
    summary_turns: tuple[int, ...]
    summary: str
    resolved: bool | None


class LaterNotes(Notes):
    withdrawn: tuple[int, ...]


async def find_facts(transport: Transport, conversation: Conversation) -> Extraction:
    """Facts come back as the model cited them: judging the evidence is left to code."""
    found: Extraction | None = None
    for turns in parts(conversation):
        if all(turn["role"] == "agent" for turn in turns):
            continue
        data = setting(conversation) | {"turns": turns}
        if found is None:
            notes, usage = await ask(transport, PROMPT, data, Notes)
            found = _extraction(notes, conversation).model_copy(update={"usage": usage})
        else:
            found = await _read_later_part(transport, conversation, data, found)
    return found or Extraction(facts=(), summary="")


def _extraction(notes: Notes, conversation: Conversation) -> Extraction:
    language = notes.language.strip().lower().partition("-")[0]
    every = range(len(conversation.turns))
    cited = tuple(at for at in notes.summary_turns if at in every) or tuple(every)
    return Extraction(
        facts=tuple(Fact(**fact_fields(note)) for note in notes.facts),
        summary=notes.summary.strip(),
        resolved=notes.resolved,
        requests=tuple(SpokenRequest(**dict(request)) for request in notes.requests),
        secrets=tuple(Secret(turn=s.turn, words=s.words, kind=s.kind) for s in notes.secrets),
        paraphrase=Paraphrase(conversation=conversation, language=language, summary_turns=cited),
    )


async def _read_later_part(
    transport: Transport, conversation: Conversation, data: dict[str, object], earlier: Extraction
) -> Extraction:
    so_far = {
        "earlier_facts": [
            {"index": index, "text": fact.text} for index, fact in enumerate(earlier.facts)
        ],
        "earlier_summary": earlier.summary,
        "earlier_summary_turns": earlier.paraphrase.summary_turns if earlier.paraphrase else (),
    }
    notes, usage = await ask(transport, LATER_PART_PROMPT, so_far | data, LaterNotes)
    if not all(0 <= index < len(earlier.facts) for index in notes.withdrawn):
        raise BadReplyError("model_index_out_of_range", "The model withdrew an unknown fact.")
    later = _extraction(notes, conversation)
    kept = [fact for index, fact in enumerate(earlier.facts) if index not in notes.withdrawn]
    wordings = {_wording(fact) for fact in kept}
    summarised = later if later.summary else earlier
    return Extraction(
        facts=(*kept, *(fact for fact in later.facts if _wording(fact) not in wordings)),
        summary=summarised.summary,
        resolved=summarised.resolved,
        requests=tuple(dict.fromkeys(earlier.requests + later.requests)),
        secrets=earlier.secrets + later.secrets,
        paraphrase=summarised.paraphrase,
        usage=earlier.usage + usage,
    )


def _wording(fact: Fact) -> str:
    return " ".join(fact.text.casefold().split()).rstrip(".")
