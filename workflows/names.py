"""The names by which workflows, queues and search attributes are known. Stored, so they stay."""

from dataclasses import dataclass
from enum import StrEnum

from temporalio import workflow
from temporalio.common import SearchAttributeKey

PHASE = SearchAttributeKey.for_keyword("Phase")
TENANT = SearchAttributeKey.for_keyword("Tenant")
SEARCH_ATTRIBUTES = (PHASE.name, TENANT.name)


class Phase(StrEnum):
    """Of a call."""

    CONVERSE = "converse"
    CONSOLIDATE = "consolidate"
    WAITING = "waiting"
    FAILED = "failed"
    DONE = "done"


@dataclass(frozen=True)
class Queues:
    """Separate, so that an import or a slow model never delays a greeting or a deletion."""

    prefix: str

    @property
    def calls(self) -> str:
        return f"{self.prefix}-calls"

    @property
    def model(self) -> str:
        return f"{self.prefix}-model"

    @property
    def long(self) -> str:
        return long_queue(self.model)

    @property
    def deletions(self) -> str:
        return f"{self.prefix}-deletions"

    @property
    def events(self) -> str:
        return f"{self.prefix}-events"

    @property
    def retention_schedule(self) -> str:
        return f"{self.prefix}-retention"


def long_queue(model_queue: str) -> str:
    """For long calls and large writes, so that they take no slot from an ordinary call."""
    return f"{model_queue}-long"


def call_workflow_id(call_ref: str) -> str:
    return f"call-{call_ref}"


def merge_workflow_id(merge_id: str) -> str:
    return f"merge-{merge_id}"


def deletion_workflow_id(deletion_id: str) -> str:
    return f"deletion-{deletion_id}"


def events_workflow_id(tenant_id: str) -> str:
    return f"events-{tenant_id}"


def show_phase(phase: str, details: str = "") -> None:
    """In the Temporal UI's list, and on the workflow's own page."""
    workflow.upsert_search_attributes([PHASE.value_set(phase)])
    workflow.set_current_details(details)
