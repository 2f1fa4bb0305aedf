"""Sending each user's memories to the service, which decides what becomes of them."""

import asyncio
from collections.abc import Iterator, Sequence

from callmemory import errors, limits
from callmemory.memories.import_plan import Destination, Foreign, Plan, Result
from callmemory.tenants.policy import Policy
from callmemory.values import now
from gateway.api.import_bodies import ImportedMemory, ImportOutcome, UserImport, UserImported
from gateway.cli.api_request import path_segment
from gateway.cli.remote import Remote
from gateway.importing.memories.batch import Batch, User
from gateway.importing.memories.report import Report
from gateway.importing.sending import parsed, stops_everything
from gateway.importing.source import Place

_Memories = list[tuple[Place, ImportedMemory]]
_USERS_AT_ONCE = 4
_MEMORIES_AT_ONCE = 200


async def send(remote: Remote, batch: Batch, report: Report, *, dry_run: bool) -> None:
    """An error that would fail every user is raised."""
    users = iter(batch.users.items())

    async def send_users() -> None:
        for user_id, user in users:
            await _send_user(remote, user_id, user, report, dry_run)

    try:
        async with asyncio.TaskGroup() as tasks:
            for _ in range(_USERS_AT_ONCE):
                tasks.create_task(send_users())
    except* errors.CallMemoryError as stopped:
        raise stopped.exceptions[0] from None


def rehearse(batch: Batch, report: Report) -> None:
    """What a new tenant with the default policy would answer."""
    policy = Policy()
    for user_id, user in batch.users.items():
        for place, _ in user.refusals.values():
            report.finished(user_id, place, ImportOutcome(result=Result.IMPORTED, reason=""))
        plan = Plan(Destination(), policy, now())
        for place, given in _oldest_first(user):
            foreign = Foreign.of(given.memory(), policy, lambda *parts: " ".join(parts))
            report.finished(user_id, place, ImportOutcome(**vars(plan.take(foreign))), given)


async def _send_user(
    remote: Remote, user_id: str, user: User, report: Report, dry_run: bool
) -> None:
    path, refusals = f"/v1/users/{path_segment(user_id)}/import", user.refusals
    for memories in _requests(_oldest_first(user)):
        body = UserImport(
            memories=[memory for _, memory in memories],
            refusals={name: refusal for name, (_, refusal) in refusals.items()},
            dry_run=dry_run,
        )
        try:
            sent = body.model_dump(mode="json", exclude_defaults=True)
            answer = parsed(UserImported, await remote.request("POST", path, sent))
        except errors.NotFoundError:
            message = "CALLMEMORY_URL is not the address of a callmemory that can import memories."
            raise errors.SetupError("wrong_service", message) from None
        except errors.CallMemoryError as error:
            if stops_everything(error):
                raise
            for place, _ in (*refusals.values(), *memories):
                report.failed(place, str(error))
        else:
            for name, (place, _) in refusals.items():
                report.finished(user_id, place, answer.refusals[name])
            for (place, given), outcome in zip(memories, answer.memories, strict=True):
                report.finished(user_id, place, outcome, given)
        refusals = {}


def _oldest_first(user: User) -> _Memories:
    return sorted(user.memories, key=lambda placed: max(e.said_at for e in placed[1].evidence))


def _requests(memories: Sequence[tuple[Place, ImportedMemory]]) -> Iterator[_Memories]:
    """At least one, since a user may have only refusals."""
    request: _Memories = []
    size = 0
    for placed in memories:
        added = len(placed[1].model_dump_json().encode())
        if request and (len(request) == _MEMORIES_AT_ONCE or size + added > limits.BODY_BYTES // 2):
            yield request
            request, size = [], 0
        request.append(placed)
        size += added
    yield request
