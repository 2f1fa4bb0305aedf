"""Console sessions. A cookie names a key by its id, and any gateway can check its signature."""

import hmac
import re
from datetime import timedelta

from callmemory.errors import UnauthenticatedError
from callmemory.records.database import Database
from callmemory.tenants.access import Access
from callmemory.tenants.tenant import Actor
from callmemory.values import new_id, now

LIFE = timedelta(hours=8)
_SESSION = re.compile(r"(\w{1,64})\.([0-9a-f]{32})\.([0-9]{1,12})\.[0-9a-f]{32}", re.ASCII)
_SIGNED_OUT = "signed_out"


class Sessions:
    def __init__(self, database: Database, access: Access) -> None:
        self._access = access
        self._database = database
        self._tokens = database.keyring.tokens

    async def begin(self, actor: Actor) -> str:
        async with self._database.write() as records:
            await records.audit.record(actor, "console.signed_in")
        return self._signed(actor.name, new_id(), str(int((now() + LIFE).timestamp())))

    async def actor(self, cookie: str) -> Actor:
        """The key is read afresh each time, so that revoking it ends the session at once."""
        session = _SESSION.fullmatch(cookie)
        if not session or not hmac.compare_digest(cookie, self._signed(*session.groups())):
            raise UnauthenticatedError("not_signed_in", "Sign in to continue.")
        key_id, _, expiry = session.groups()
        async with self._database.read() as records:
            key = await records.api_keys.get(key_id)
            sign_out = await records.requests.result(self._sign_out_id(cookie), _SIGNED_OUT)
        if sign_out is not None or int(expiry) <= now().timestamp():
            raise UnauthenticatedError("session_ended", "Your session has ended. Sign in again.")
        return await self._access.actor_for(key)

    async def end(self, cookie: str) -> None:
        """Noted among the served requests, which outlast a session, so that no copy of it works."""
        request_id = self._sign_out_id(cookie)
        async with self._database.write(lock=request_id) as records:
            if await records.requests.result(request_id, _SIGNED_OUT) is None:
                await records.requests.add(request_id, _SIGNED_OUT, [])

    def form_token(self, cookie: str) -> str:
        """What a form must send back. Another site can neither read nor compute it."""
        return self._tokens.hash("console_form", cookie)

    def seal(self, cookie: str, text: str, page: str) -> str:
        """For an address. Without the cookie, which is stored nowhere, not even we can open it."""
        return self._tokens.derive(f"console_address {cookie}").seal_for_url(text, page)

    def open(self, cookie: str, token: str, page: str) -> str | None:
        return self._tokens.derive(f"console_address {cookie}").open_from_url(token, page)

    def _signed(self, *parts: str) -> str:
        return ".".join([*parts, self._tokens.hash("console_session", *parts)])

    def _sign_out_id(self, cookie: str) -> str:
        return self._tokens.hash("console_sign_out", cookie)
