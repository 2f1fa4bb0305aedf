"""The standing refusal that a spoken "stop" leaves, and taking it back if it was misread."""

from callmemory.calls.call import Call
from callmemory.calls.consent import Answers, Stance
from callmemory.deletion.erasure import Scope
from callmemory.deletion.state import Deletion, DeletionStatus
from callmemory.identity import standing_consent
from callmemory.records.database import Records
from callmemory.tenants.tenant import Actor


async def refuse_everything(
    records: Records, actor: Actor, profile_id: str, call: Call
) -> dict[str, Stance]:
    """Gives the answers that stood before. A refusal that already stands is left as it is."""
    standing = await records.consents.of(profile_id)
    before = {
        name: Stance.GRANTED if answer else Stance.UNSET
        for name, answer in standing.answers.model_dump().items()
        if answer is not False
    }
    refusals = Answers(**dict.fromkeys(before, False))
    await standing_consent.record_spoken_refusal(records, actor, call, refusals)
    return before


async def undo_refusal(records: Records, actor: Actor, cancelled: Deletion) -> None:
    """Put back what stood before, except where the caller has refused again since."""
    spoken, profile_id = cancelled.plan.spoken, cancelled.profile_id
    if spoken is None or not spoken.stops:
        return
    refused_again = {
        data_class
        for later in await records.deletions.of_profile(profile_id)
        if later.created_at > cancelled.created_at and _may_be_a_refusal(later)
        for data_class in later.plan.erasure.classes
    }
    refused = (await records.consents.of(profile_id)).named(Stance.REFUSED_IN_SPEECH)
    names = (spoken.consent_before.keys() & refused) - refused_again
    granted = {name: True for name in names if spoken.consent_before[name] is Stance.GRANTED}
    await standing_consent.record_posted(records, actor, profile_id, Answers(**granted))
    await standing_consent.lift(records, actor, profile_id, names)


def _may_be_a_refusal(deletion: Deletion) -> bool:
    return (
        deletion.status is not DeletionStatus.CANCELLED
        and deletion.plan.erasure.scope is Scope.USER
        and (deletion.plan.spoken is None or deletion.plan.spoken.stops)
    )
