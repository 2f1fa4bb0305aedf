"""Caller memory for voice agents. Start with `CallMemory`."""

from callmemory_client._call import Call
from callmemory_client._client import CallMemory
from callmemory_client._requests import Consent, Identity, NewMemory
from callmemory_client._responses import (
    Caller,
    CallState,
    Context,
    Decision,
    Deletion,
    DeletionPreview,
    EarlierValue,
    Evidence,
    ListedCall,
    MemoriesAdded,
    Memory,
    Merge,
    Outcome,
    Person,
    Profile,
    StandingConsent,
    StoredMemory,
    User,
)
from callmemory_client._tool import CONSENT_TOOL, FORGET_TOOL, RECALL_TOOL
from callmemory_client._transport import CallMemoryError

__all__ = [
    "CONSENT_TOOL",
    "FORGET_TOOL",
    "RECALL_TOOL",
    "Call",
    "CallMemory",
    "CallMemoryError",
    "CallState",
    "Caller",
    "Consent",
    "Context",
    "Decision",
    "Deletion",
    "DeletionPreview",
    "EarlierValue",
    "Evidence",
    "Identity",
    "ListedCall",
    "MemoriesAdded",
    "Memory",
    "Merge",
    "NewMemory",
    "Outcome",
    "Person",
    "Profile",
    "StandingConsent",
    "StoredMemory",
    "User",
]
