"""Extraction and reconciliation. The facts pass between them through the records."""

from collections import Counter

from temporalio import activity

from activities.messages import CallRef, Extracted, Failure, Reconciled, WriteRef
from callmemory.background import Processor
from callmemory.service import Service


class ConsolidationActivities:
    def __init__(self, service: Service) -> None:
        self._service = service
        self._processor = Processor()

    @activity.defn
    async def consolidate_call(self, call: CallRef) -> Reconciled | None:
        """Both of the next steps in one. None for a long call, which is left as it is."""
        if (await self._service.calls.get(call.call_ref)).is_long:
            return None
        return await self.reconcile_facts(call)

    @activity.defn
    async def extract_facts(self, call: CallRef) -> Extracted:
        async with self._processor.in_use():
            _, draft = await self._service.consolidation.extract(call.call_ref)
        return Extracted(len(draft.facts), len(draft.rejected.decisions)) if draft else Extracted()

    @activity.defn
    async def reconcile_facts(self, call: CallRef) -> Reconciled:
        async with self._processor.in_use():
            report = await self._service.consolidation.commit(call.call_ref)
        return Reconciled(dict(Counter(decision.action.value for decision in report.decisions)))

    @activity.defn
    async def write_memories(self, write: WriteRef) -> None:
        await self._service.writes.carry_out(write.write_id)

    @activity.defn
    async def record_failure(self, failure: Failure) -> None:
        await self._service.consolidation.fail(failure.call_ref, failure.code)

    @activity.defn
    async def reopen_call(self, call: CallRef) -> None:
        stored = await self._service.calls.get(call.call_ref)
        await self._service.calls.retry(
            await self._service.access.tenant(stored.tenant_id), stored.ref
        )

    @activity.defn
    async def abandon_call(self, call: CallRef) -> None:
        await self._service.retention.abandon_call(call.call_ref)
