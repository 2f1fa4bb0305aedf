"""A signed statement that a deletion was verified. It names no person and quotes nothing."""

import base64
import hashlib
import json
from collections.abc import Mapping

from cryptography.exceptions import InvalidSignature
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey, Ed25519PublicKey
from pydantic import JsonValue

from callmemory.deletion.state import NOTHING_MATCHED, Counts, Deletion
from callmemory.errors import InvalidError
from callmemory.records.audit import AuditEntry

FORMAT = "callmemory-receipt/1"


def issue(
    deletion: Deletion, tenant: str, entry: AuditEntry, key: Ed25519PrivateKey
) -> dict[str, JsonValue]:
    erasure = deletion.plan.erasure
    statement: dict[str, JsonValue] = {
        "format": FORMAT,
        "deletion_id": deletion.id,
        "tenant": tenant,
        "profile_id": deletion.made_for,
        "scope": erasure.scope.value,
        "classes": [data_class.value for data_class in sorted(erasure.classes)],
        "requested_at": deletion.created_at.isoformat(),
        "completed_at": entry.event.at.isoformat(),
        "matched": deletion.matched,
        "destroyed": deletion.plan.found.model_dump(),
        # The saga reaches this step only by way of a verification that found nothing.
        "remaining": Counts().model_dump(),
        "retrievable": {"voice": 0, "text": 0},
        "audit": {"entry": entry.number, "hash": entry.hash},
        "key_id": key_id(key.public_key()),
    }
    if not deletion.matched:
        statement["message"] = NOTHING_MATCHED
    if deletion.plan.reference:
        statement["reference"] = deletion.plan.reference
    return {**statement, "signature": base64.b64encode(key.sign(_canonical(statement))).decode()}


def verify(receipt: Mapping[str, JsonValue], key: Ed25519PublicKey) -> None:
    statement = dict(receipt)
    signature = statement.pop("signature", None)
    if statement.get("format") != FORMAT or not isinstance(signature, str):
        raise InvalidError("not_a_receipt", "This is not a callmemory receipt.")
    if statement.get("key_id") != key_id(key):
        raise InvalidError("wrong_key", "The receipt was not signed with this key.")
    try:
        key.verify(base64.b64decode(signature, validate=True), _canonical(statement))
    except (InvalidSignature, ValueError):
        raise InvalidError(
            "bad_signature", "The receipt was changed after it was signed."
        ) from None


def public_key_pem(key: Ed25519PublicKey) -> str:
    return key.public_bytes(
        serialization.Encoding.PEM, serialization.PublicFormat.SubjectPublicKeyInfo
    ).decode()


def load_public_key(pem: bytes) -> Ed25519PublicKey:
    try:
        key = serialization.load_pem_public_key(pem)
    except ValueError:
        key = None
    if not isinstance(key, Ed25519PublicKey):
        raise InvalidError("not_a_key", "This is not an Ed25519 public key in PEM form.")
    return key


def key_id(key: Ed25519PublicKey) -> str:
    return hashlib.sha256(key.public_bytes_raw()).hexdigest()[:16]


def _canonical(statement: Mapping[str, JsonValue]) -> bytes:
    return json.dumps(statement, sort_keys=True, separators=(",", ":")).encode()
