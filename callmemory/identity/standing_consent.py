"""Consent that belongs to the caller and not to one call: every rule of it is here.

Whatever keeps anything of a caller asks `permitted`, directly or through `require_memory`.
Whatever changes it runs in a transaction that holds the profile's lock.
"""

from collections.abc import Iterable, Mapping
from datetime import datetime

from callmemory.calls.call import Call, CallStatus, Recording
from callmemory.calls.consent import Answers, Consent, Stance, StandingAnswer
from callmemory.errors import ForbiddenError
from callmemory.events.event import EventType
from callmemory.records.database import Records
from callmemory.records.ledger_queue import StandingChange
from callmemory.tenants.tenant import Actor
from callmemory.values import now

_REFUSALS = (Stance.REFUSED, Stance.REFUSED_IN_SPEECH)
_STRICTEST_FIRST = (Stance.REFUSED_IN_SPEECH, Stance.REFUSED, Stance.GRANTED)


async def permitted(records: Records, profile_id: str, consent: Consent) -> Consent:
    """What is left of `consent` after the caller's standing refusals."""
    return consent.after((await records.consents.of(profile_id)).answers.refusals)


async def require_memory(records: Records, profile_id: str) -> None:
    """For a write that comes with no call, and so with no consent of its own."""
    if not (await permitted(records, profile_id, Consent(memory=True))).memory:
        message = "This user has refused memory. PUT /v1/users/ID/consent lifts the refusal."
        raise ForbiddenError("no_consent", message)


async def record_posted(records: Records, actor: Actor, profile_id: str, answers: Answers) -> None:
    """Answers for all of the caller's calls, from a consent route."""
    spoken = (await records.consents.of(profile_id)).named(Stance.REFUSED_IN_SPEECH)
    # A platform's agent passes on what it heard, and the backend knows nothing of that.
    refused = Stance.REFUSED_IN_SPEECH if actor.is_platform or actor.call_ref else Stance.REFUSED
    stances = {
        name: Stance.GRANTED if agreed else refused
        for name, agreed in answers.given.items()
        if agreed or name not in spoken
    }
    await _set(records, actor, profile_id, stances)


async def record_spoken_refusal(
    records: Records, actor: Actor, call: Call, answers: Answers
) -> None:
    """The classes that `answers` refuses were refused aloud in `call`. Safe to repeat.

    Only a consent route lifts these, since the backend may know nothing of them.
    No deletion is started. An answer that was posted after the call is left as it is.
    """
    if call.profile_id is None:
        return
    standing = await records.consents.of(call.profile_id)
    said_by = call.began_at if call.imported else call.ended_at or now()
    agreed = standing.named(Stance.GRANTED, Stance.UNSET)
    newer = {name for name in agreed if standing.by_name[name].since > said_by}
    names = answers.refusals.given.keys() - newer
    await _set(records, actor, call.profile_id, dict.fromkeys(names, Stance.REFUSED_IN_SPEECH))


async def record_imported(
    records: Records, actor: Actor, profile_id: str, refusals: Mapping[str, StandingAnswer]
) -> None:
    """Refusals from another installation keep their dates, and how they were made."""
    for name, refusal in refusals.items():
        await _set(records, actor, profile_id, {name: refusal.stance}, min(refusal.since, now()))


async def lift(records: Records, actor: Actor, profile_id: str, names: Iterable[str]) -> None:
    """End these refusals, however they were made. Each call then decides for itself again."""
    refused = set((await records.consents.of(profile_id)).named(*_REFUSALS))
    await _set(records, actor, profile_id, dict.fromkeys(refused & set(names), Stance.UNSET))


async def apply_to_call(records: Records, actor: Actor, call: Call) -> Call:
    """The call with its caller's standing consent, once it is known whose it is."""
    if call.profile_id is None or call.details is None:
        return call
    profile_id, details = call.profile_id, call.details
    if details.answers_for_user.given:
        await record_posted(records, actor, profile_id, details.answers_for_user)
    standing = await records.consents.of(profile_id)
    if lifted := standing.lifted_by(details.answers, call.began_at):
        await lift(records, actor, profile_id, lifted)
        standing = await records.consents.of(profile_id)
    call = _decided(call, standing.deciding(details.answers))
    if details.consent.audio and not call.consent.audio:
        await records.parts.remove(call.ref, Recording)  # It may have been stored for a guest.
    return call


async def inherit(records: Records, tenant_id: str, profile_id: str, keys: Iterable[str]) -> None:
    """Give a new guest the refusals that stand under their earlier token, or their number."""
    for key in keys:
        standing = await records.consents.of(key)
        for name in standing.named(*_REFUSALS):
            await _save(records, tenant_id, profile_id, name, standing.by_name[name])


async def combine(records: Records, actor: Actor, from_id: str, profile_id: str) -> None:
    """Give a user the stricter of their own answer and that of one who is merged into them."""
    theirs, own = await records.consents.of(from_id), await records.consents.of(profile_id)
    stricter = {
        name: stance
        for rank, stance in enumerate(_STRICTEST_FIRST, 1)
        for name in theirs.named(stance)
        if name not in own.named(*_STRICTEST_FIRST[:rank])
    }
    await _set(records, actor, profile_id, stricter)
    # Or a replay of the ledger would bring back a refusal that is lifted after the merge.
    for name in theirs.by_name:
        await _save(records, actor.tenant.id, from_id, name, StandingAnswer(Stance.UNSET, now()))


async def _set(
    records: Records,
    actor: Actor,
    profile_id: str,
    stances: Mapping[str, Stance],
    at: datetime | None = None,
) -> None:
    before = await records.consents.of(profile_id)
    # A repeated refusal is dated anew, so that no yes from before it can lift it.
    changed = {n: s for n, s in stances.items() if s is Stance.REFUSED or n not in before.named(s)}
    if not changed:
        return
    profile = await records.profiles.get(profile_id)
    # A guest's profile id does not come again, so their answers are kept under their number too.
    is_guest = profile is not None and profile.expires_at is not None
    numbers = await records.identifiers.fingerprints_of(profile_id) if is_guest else []
    at = at or now()
    for name, stance in sorted(changed.items()):
        for key in (profile_id, *numbers):
            await _save(records, actor.tenant.id, key, name, StandingAnswer(stance, at))
    await records.profiles.advance(profile_id)
    if refused := {name: False for name, stance in changed.items() if stance in _REFUSALS}:
        await _tell_live_calls(records, profile_id, Answers(**refused))
    if any(name not in before.named(stance) for name, stance in changed.items()):
        await records.events.add(actor.tenant, EventType.CONSENT_CHANGED, profile_id)
    for name, stance in sorted(changed.items()):
        await records.audit.record(actor, f"consent.{stance}", profile_id, name)


async def _tell_live_calls(records: Records, profile_id: str, refusals: Answers) -> None:
    """So that the consent and the disclosure which they report stay true."""
    for call in await records.calls.of_profile(profile_id):
        if call.status is CallStatus.LIVE:
            await records.calls.save(_decided(await records.calls.lock(call.ref), refusals))


def _decided(call: Call, standing: Answers) -> Call:
    if call.details is None:
        return call
    every = call.details.standing_answers.model_copy(update=standing.given)
    return call.with_details(consent=call.consent.after(standing), standing_answers=every)


async def _save(
    records: Records, tenant_id: str, profile_id: str, name: str, answer: StandingAnswer
) -> None:
    await records.consents.save(tenant_id, profile_id, name, answer)
    await records.ledger_queue.add(
        StandingChange(
            tenant_id=tenant_id,
            profile_id=profile_id,
            name=name,
            state=answer.stance,
            at=answer.since,
        )
    )
