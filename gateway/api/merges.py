"""The routes that make two users one."""

from datetime import datetime
from typing import Literal, Self

from pydantic import BaseModel, Field

from callmemory.merging.merge import Merge
from gateway.api import fields
from gateway.api.fields import IdInPath
from gateway.api.routing import api_router
from gateway.auth import DataOrCompliance
from workflows.names import merge_workflow_id

router = api_router("/v1", "Merging")


class MergeRequest(fields.Body):
    from_user_id: fields.Id = Field(description="From now on, this id leads to the other.")


class MergeState(BaseModel):
    merge_id: str
    status: Literal["running", "done"] = Field(description="`done` once memories are reconciled.")
    requested_at: datetime
    finished_at: datetime | None
    deletion_ids: list[str] = Field(
        description="Of what one user had, and the other had refused or asked to have forgotten."
    )
    workflow_id: str

    @classmethod
    def of(cls, merge: Merge) -> Self:
        return cls(
            merge_id=merge.id,
            status="done" if merge.finished_at else "running",
            requested_at=merge.created_at,
            finished_at=merge.finished_at,
            deletion_ids=list(merge.deletion_ids),
            workflow_id=merge_workflow_id(merge.id),
        )


@router.post("/users/{user_id:path}/merge", status_code=202)
async def merge_users(asker: DataOrCompliance, user_id: IdInPath, body: MergeRequest) -> MergeState:
    """Move another user into this one, for good. From this answer on, both ids name one user."""
    return MergeState.of(await asker.service.merges.begin(asker.actor, user_id, body.from_user_id))


@router.get("/merges/{merge_id}")
async def get_merge(asker: DataOrCompliance, merge_id: IdInPath) -> MergeState:
    """Whether the two users' memories have been reconciled."""
    return MergeState.of(await asker.service.merges.get(asker.actor, merge_id))
