"""The step that finishes a merge of two users."""

from temporalio import activity

from activities.messages import MergeRef
from callmemory.service import Service


class MergeActivities:
    def __init__(self, service: Service) -> None:
        self._service = service

    @activity.defn
    async def reconcile_merged(self, merge: MergeRef) -> None:
        await self._service.merge_reconciler.finish(merge.merge_id)
