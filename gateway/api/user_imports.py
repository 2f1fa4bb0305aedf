"""The route by which a user's memories and refusals come from elsewhere."""

from callmemory.tenants.tenant import Role
from gateway.api.fields import IdInPath
from gateway.api.import_bodies import ImportOutcome, UserImport, UserImported
from gateway.api.routing import api_router
from gateway.auth import Data, require_role

router = api_router("/v1/users/{user_id:path}", "Memories")


@router.post("/import")
async def import_user(asker: Data, user_id: IdInPath, body: UserImport) -> UserImported:
    """Take memories and refusals that were kept elsewhere, with their dates. Safe to repeat."""
    if body.refusals:
        require_role(asker.actor, Role.VOICE, Role.COMPLIANCE)
    refusals = await asker.service.consents.import_refusals(
        asker.actor,
        asker.profile_id(user_id),
        {name: refusal.answer() for name, refusal in body.refusals.items()},
        dry_run=body.dry_run,
    )
    memories = await asker.service.writes.take_import(
        asker.actor, user_id, [one.memory() for one in body.memories], dry_run=body.dry_run
    )
    return UserImported(
        memories=[ImportOutcome(**vars(outcome)) for outcome in memories],
        refusals={name: ImportOutcome(**vars(outcome)) for name, outcome in refusals.items()},
    )
