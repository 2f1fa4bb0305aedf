"""Callers who now and then ring under a new id, which is then merged with their old one."""

import httpx

from tests.chaos.callers import PATIENCE_SECONDS, Caller
from tests.support.stack import eventually

CALLS_PER_ID = 4


class MergingCaller(Caller):
    """In the end, exactly the same must be held as if they had always had one id."""

    def __init__(self, http, user, *more):
        super().__init__(http, user, *more)
        self._ids, self._merges, self._holder = [user], [], user

    async def ring(self):
        if len(self._calls) % CALLS_PER_ID == 1:
            self._user = f"{self._ids[0]}.{len(self._ids)}"
        await super().ring()
        await self._merge()

    async def _delete(self):
        await self._merge()
        await super()._delete()

    async def _merge(self):
        """Either way round, while the last call may still be consolidating."""
        if self._user not in self._ids:
            self._ids.append(self._user)
            old, self._holder = self._random.sample([self._holder, self._user], 2)
            begun = await self._send(
                "POST", f"/v1/users/{self._holder}/merge", {"from_user_id": old}
            )
            self._merges.append(begun.json()["merge_id"])
            self._tally.counts["merges"] += 1
        self._user = self._random.choice(self._ids)

    async def check(self):
        for merge_id in self._merges:

            async def is_done(path=f"/v1/merges/{merge_id}"):
                return (await self._send("GET", path)).json()["status"] == "done"

            await eventually(is_done, PATIENCE_SECONDS)
        await super().check()

    async def _try(self, *request):
        response = await super()._try(*request)
        is_refused = response and response.status_code == httpx.codes.CONFLICT
        return None if is_refused and response.json()["code"] == "deletion_open" else response
