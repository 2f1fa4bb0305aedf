"""Sealing with AES-GCM, keyed hashes, and the master keys that wrap every other key."""

import base64
import hashlib
import hmac
import json
import secrets
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property

from cryptography.exceptions import InvalidTag
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey
from cryptography.hazmat.primitives.ciphers.aead import AESGCM

from callmemory.errors import SetupError

KEY_BYTES = 32
_NONCE_BYTES = 12
_KEY_ID_BYTES = 4
SEALING_BYTES = _NONCE_BYTES + 16
"""What sealing adds: the nonce and the tag."""
_SEARCHED_CHARACTERS = 64
_BYTES_PER_CHARACTER = 4
AFTER_ANY_SEARCH_KEY = b"\xff" * (_SEARCHED_CHARACTERS * _BYTES_PER_CHARACTER + 1)


@dataclass(frozen=True)
class Key:
    secret: bytes = field(default_factory=lambda: secrets.token_bytes(KEY_BYTES), repr=False)

    @cached_property
    def _cipher(self) -> AESGCM:
        return AESGCM(self.secret)

    def seal(self, plain: bytes, place: str) -> bytes:
        """`place` is authenticated too, so a ciphertext moved to another row does not open."""
        nonce = secrets.token_bytes(_NONCE_BYTES)
        return nonce + self._cipher.encrypt(nonce, plain, place.encode())

    def open(self, sealed: bytes, place: str) -> bytes:
        return self._cipher.decrypt(sealed[:_NONCE_BYTES], sealed[_NONCE_BYTES:], place.encode())

    def seal_for_url(self, text: str, place: str) -> str:
        return base64.urlsafe_b64encode(self.seal(text.encode(), place)).decode().rstrip("=")

    def open_from_url(self, token: str, place: str) -> str | None:
        """None for anything that this key did not seal for this place."""
        try:
            return self.open(base64.urlsafe_b64decode(f"{token}=="), place).decode()
        except (ValueError, InvalidTag):
            return None

    def hash(self, *parts: str) -> str:
        """128 bits that only a holder of this key can compute."""
        return hmac.digest(self.secret, json.dumps(parts).encode(), "sha256")[:16].hex()

    def derive(self, purpose: str) -> "Key":
        return Key(hmac.digest(self.secret, purpose.encode(), "sha256"))


class MasterKeys:
    """The first key wraps; the others only unwrap, until a rotation has finished."""

    def __init__(self, keys: Sequence[Key]) -> None:
        self._keys = {hashlib.sha256(key.secret).digest()[:_KEY_ID_BYTES]: key for key in keys}
        self._current_id = next(iter(self._keys))

    @classmethod
    def parse(cls, text: str) -> "MasterKeys":
        try:
            keys = [
                base64.b64decode(word, validate=True) for word in text.replace(",", " ").split()
            ]
        except ValueError:
            keys = []
        if not keys or any(len(key) != KEY_BYTES for key in keys):
            raise SetupError(
                "bad_master_key",
                "A master key is 32 bytes in base64; `callmemory master-key generate` makes one.",
            )
        return cls([Key(key) for key in keys])

    @staticmethod
    def generate() -> str:
        return base64.b64encode(Key().secret).decode()

    def wrap(self, key: Key, owner: str) -> bytes:
        return self._current_id + self._keys[self._current_id].seal(key.secret, owner)

    def unwrap(self, wrapped: bytes, owner: str) -> Key:
        master = self._keys.get(wrapped[:_KEY_ID_BYTES])
        if master is None:
            raise SetupError(
                "wrong_master_key",
                "The records were written under a master key that this process was not given. "
                "Add it to CALLMEMORY_MASTER_KEY, after a comma.",
            )
        return Key(master.open(wrapped[_KEY_ID_BYTES:], owner))

    def is_current(self, wrapped: bytes) -> bool:
        return wrapped.startswith(self._current_id)


class Keyring:
    """The installation's lasting secrets. They derive from one root, which rotation rewraps."""

    def __init__(self, master: MasterKeys, root: Key) -> None:
        self.master = master
        self.records = root.derive("records")
        self.tokens = root.derive("tokens")
        self.audit = root.derive("audit")
        self.receipts = Ed25519PrivateKey.from_private_bytes(root.derive("receipts").secret)
        self._lookup = root.derive("lookup")

    def user_profile(self, tenant_id: str, user_id: str) -> str:
        return self._lookup.hash("user", tenant_id, user_id)

    def guest_profile(self, tenant_id: str, guest_token: str) -> str:
        return self._lookup.hash("guest", tenant_id, guest_token)

    def call_ref(self, tenant_id: str, call_id: str) -> str:
        return self._lookup.hash("call", tenant_id, call_id)

    def search_key(self, tenant_id: str, user_id: str) -> bytes:
        """A short keyed hash of each start of the id. So a start's key is a start of the id's."""
        folded = user_id.casefold()[:_SEARCHED_CHARACTERS]
        hashes = (
            self._lookup.hash("start", tenant_id, folded[: n + 1]) for n in range(len(folded))
        )
        return b"".join(bytes.fromhex(one)[:_BYTES_PER_CHARACTER] for one in hashes)

    def fingerprint(self, purpose: str, *parts: str) -> str:
        """For recognising a value again without keeping it."""
        return self._lookup.hash("fingerprint", purpose, *parts)
