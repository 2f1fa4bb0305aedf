"""The first request: what does this call establish?"""

from typing import Annotated, Literal

from callmemory.calls.conversation import Conversation
from callmemory.errors import BadReplyError
from callmemory.extraction.evidence import text_of
from callmemory.extraction.model.notes import Wording, fact_fields
from callmemory.extraction.model.requests import confirmed
from callmemory.extraction.model.transcript import parts, setting
from callmemory.extraction.model.transport import ANY_CASE, Bounds, Transport, ask, prompt_of
from callmemory.extraction.port import Extraction, Fact, Meaning, Paraphrase, Secret, SpokenRequest
from callmemory.extraction.wording import is_english
from callmemory.language.words import squash
from callmemory.values import Value

PROMPT = prompt_of("propose", "input", "notes", "propose_reply")
LATER_PART_PROMPT = PROMPT + "\n" + prompt_of("later_part")
_SHORTEST_ITEM = 12
"""In characters: a call cannot hold more facts, secrets or requests than it has room to say."""
_MOST_ITEMS = 50
"""Of each, in one part. So many still fit the room of a second attempt."""


class Citation(Value):
    turns: tuple[int, ...]
    quote: str
    confirmed_by: Annotated[Literal["caller", "system"], ANY_CASE]
    key: str | None


# The citation's fields come first in the schema, so that the text is written from them.
class Note(Wording, Citation):
    pass


class FoundSecret(Secret):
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
    found = Extraction(facts=(), summary="")
    said = " ".join(map(text_of, conversation.turns))
    items = range(min(2 + len(said) // _SHORTEST_ITEM, _MOST_ITEMS) + 1)
    for turns in parts(conversation):
        if all(turn["role"] == "agent" for turn in turns):
            continue
        data = setting(conversation) | {"turns": turns}
        bounds = Bounds(items, max(len(conversation.turns), len(found.facts)))
        notes: Notes
        if found.paraphrase:
            data = {
                "earlier_facts": [{"index": i, "text": f.text} for i, f in enumerate(found.facts)],
                "earlier_summary": found.summary,
                "earlier_summary_turns": found.paraphrase.summary_turns,
            } | data
            notes, usage = await ask(transport, LATER_PART_PROMPT, data, LaterNotes, bounds)
        else:
            notes, usage = await ask(transport, PROMPT, data, Notes, bounds)
        # Only the bound stopped a model that filled the list, and a request would delete data.
        if len(notes.requests) == items[-1]:
            notes = notes.model_copy(update={"requests": ()})
        found = _with(found, notes, conversation).model_copy(update={"usage": found.usage + usage})
    return await confirmed(transport, found, conversation)


def _with(found: Extraction, notes: Notes, conversation: Conversation) -> Extraction:
    withdrawn = notes.withdrawn if isinstance(notes, LaterNotes) else ()
    if not all(0 <= at < len(found.facts) for at in withdrawn):
        raise BadReplyError("model_index_out_of_range", "The model withdrew an unknown fact.")
    kept = [fact for at, fact in enumerate(found.facts) if at not in withdrawn]
    had = {squash(fact.text) for fact in kept}
    new = (Fact(**fact_fields(note)) for note in notes.facts if squash(note.text) not in had)
    requests = (SpokenRequest(**dict(request)) for request in notes.requests)
    summary = notes.summary.strip()
    is_latest = summary or not found.paraphrase
    return Extraction(
        facts=tuple(dict.fromkeys((*kept, *new))),
        summary=summary or found.summary,
        resolved=notes.resolved if is_latest else found.resolved,
        requests=tuple(dict.fromkeys((*found.requests, *requests))),
        secrets=(*found.secrets, *(Secret(**dict(secret)) for secret in notes.secrets)),
        paraphrase=_paraphrase(notes, conversation) if is_latest else found.paraphrase,
    )


def _paraphrase(notes: Notes, conversation: Conversation) -> Paraphrase:
    language = notes.language.strip().lower().partition("-")[0]
    # A weak model gives a name for the code, and numbers go unchecked in an unknown language.
    if len(language) != 2 and is_english(" ".join(map(text_of, conversation.turns))):
        language = "en"
    every = range(len(conversation.turns))
    cited = tuple(at for at in notes.summary_turns if at in every) or tuple(every)
    return Paraphrase(conversation=conversation, language=language, summary_turns=cited)
