"""Which speaker is the caller. Only a caller's words become memories, so it is never inferred."""

import re
import unicodedata

from callmemory import limits
from gateway.importing.calls import Details, Transcript, Utterance
from gateway.importing.source import InputError, quoted

_ROLE_OF_LABEL = {
    **dict.fromkeys(("caller", "customer", "client", "user"), "caller"),
    **dict.fromkeys(("agent", "assistant", "advisor", "operator", "representative"), "agent"),
    **dict.fromkeys(("bot", "custombot", "ivr", "rep", "supervisor", "system"), "agent"),
}


def speaker_key(label: str) -> str:
    """The same for `Speaker 1`, `spk_1`, `ch_1` and `1`."""
    bare = re.sub(r"[\W_]", "", unicodedata.normalize("NFKC", label).casefold())
    return re.sub(r"^(?:(?:speaker|spk|channel)(?=.)|ch(?=\d))", "", bare)


def turns_of(transcript: Transcript, details: Details) -> list[dict[str, str]]:
    spoken = [utterance for utterance in transcript.utterances if utterance.text.strip()]
    if not spoken:
        raise InputError(transcript.place, "Nothing is said in this call.")
    roles = _roles({speaker_key(u.speaker): u for u in reversed(spoken)}, details)
    turns: list[dict[str, str]] = []
    previous = None
    for utterance in spoken:
        speaker, text = speaker_key(utterance.speaker), " ".join(utterance.text.split())
        if len(text) > limits.TURN_CHARACTERS:
            reason = f"A turn holds at most {limits.TURN_CHARACTERS:,} characters."
            raise InputError(utterance.place, reason)
        continues = transcript.in_fragments and speaker == previous
        if continues and len(turns[-1]["text"]) + len(text) < limits.TURN_CHARACTERS:
            turns[-1]["text"] += f" {text}"
        else:
            turns.append({"role": roles[speaker], "text": text})
        previous = speaker
    if len(turns) > limits.TURNS_PER_CALL:
        raise InputError(transcript.place, f"A call holds at most {limits.TURNS_PER_CALL:,} turns.")
    return turns


def _roles(first_words: dict[str, Utterance], details: Details) -> dict[str, str]:
    callers, agents = _named("caller", details), _named("agent", details)
    if callers & agents:
        reason = "The same speaker is named as the caller and as the agent."
        raise InputError(details["caller"].place, reason)
    known = _ROLE_OF_LABEL | dict.fromkeys(callers, "caller") | dict.fromkeys(agents, "agent")
    roles = {speaker: known[speaker] for speaker in first_words if speaker in known}
    if callers & roles.keys():
        # The caller was named, so another speaker with a label like "customer" is unknown.
        roles = {s: role for s, role in roles.items() if role == "agent" or s in callers}
    unknown = [speaker for speaker in reversed(first_words) if speaker not in roles]
    is_other_party = len(unknown) == 1 and set(roles.values()) == {"caller"}
    if is_other_party and unknown[0] not in _ROLE_OF_LABEL:
        return roles | {unknown[0]: "agent"}
    if unknown:
        names = ", ".join(quoted(first_words[speaker].speaker) for speaker in unknown[:5])
        reason = (
            f"It is not known which speaker is the caller and which the agent: {names}. "
            "Name them in the manifest's caller and agent columns, or with --caller and --agent."
        )
        raise InputError(first_words[unknown[0]].place, reason)
    return roles


def _named(role: str, details: Details) -> set[str]:
    return set(map(speaker_key, details[role].value.split("|"))) if role in details else set()
