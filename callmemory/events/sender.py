"""Posting to a tenant's receiver. Events are signed by the Standard Webhooks convention."""

import asyncio
import socket
import ssl
from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cache, partial
from ipaddress import ip_address

import httpx
from standardwebhooks import Webhook

from callmemory.events.addresses import Network, refusal
from callmemory.events.event import Event
from callmemory.tenants.policy import EventsPolicy
from callmemory.values import now

TENANTS_AT_ONCE = 50
_ANSWER_SECONDS = 10.0
_LOOKUP_SECONDS = 5
_CONNECT_SECONDS = 3

Message = tuple[str, Mapping[str, str]]
"""A body of JSON, and the headers that sign it."""


class Sender:
    def __init__(self, own_networks: Sequence[Network]) -> None:
        self._own_networks = own_networks
        # Threads of its own, so that a name server which hangs holds up no other work.
        self._lookups = ThreadPoolExecutor(TENANTS_AT_ONCE, "event-lookup")

    def close(self) -> None:
        self._lookups.shutdown(wait=False, cancel_futures=True)

    async def send(self, receiver: EventsPolicy, events: Sequence[Event]) -> list[str | None]:
        signer = Webhook(receiver.secret)
        return await self.post(str(receiver.url), [_signed(event, signer) for event in events])

    async def post(self, to: str, messages: Sequence[Message]) -> list[str | None]:
        """All at once. For each, None if the receiver took it, or else a code for why not."""
        try:
            url = httpx.URL(to)
            found = await self._addresses(url.raw_host)
        except (httpx.InvalidURL, OSError):
            return ["unknown_host"] * len(messages)
        refusals = {one: refusal(ip_address(one), url.scheme, self._own_networks) for one in found}
        allowed = [address for address in found if not refusals[address]]
        if not allowed:
            return [refusals[found[0]]] * len(messages)
        # A bare transport follows no redirect, and uses no proxy or cookie.
        async with httpx.AsyncHTTPTransport(verify=_tls()) as transport:
            post = partial(_post, transport, url, allowed)
            return await asyncio.gather(*map(post, messages))

    async def _addresses(self, host: bytes) -> list[str]:
        lookup = partial(socket.getaddrinfo, host, None, type=socket.SOCK_STREAM)
        async with asyncio.timeout(_LOOKUP_SECONDS):
            found = await asyncio.get_running_loop().run_in_executor(self._lookups, lookup)
        return [str(address[0]) for *_, address in found]


async def _post(
    transport: httpx.AsyncHTTPTransport,
    url: httpx.URL,
    addresses: Sequence[str],
    message: Message,
) -> str | None:
    try:
        async with asyncio.timeout(_ANSWER_SECONDS):
            for address in addresses:
                try:
                    answer = await transport.handle_async_request(_request(url, address, message))
                except (httpx.ConnectError, httpx.ConnectTimeout):
                    continue
                await answer.aclose()  # Only the status counts, so the body is never read.
                return None if answer.is_success else f"http_{answer.status_code}"
    except TimeoutError:
        return "timeout"
    except (httpx.TransportError, ssl.SSLError):
        return "bad_answer"
    return "no_connection"


def _signed(event: Event, signer: Webhook) -> Message:
    at = now()
    return event.body, {
        "webhook-id": event.id,
        "webhook-timestamp": str(int(at.timestamp())),
        "webhook-signature": signer.sign(event.id, at, event.body),
    }


def _request(url: httpx.URL, address: str, message: Message) -> httpx.Request:
    """To the address that was checked, since a second lookup of the name could give another."""
    body, signature = message
    return httpx.Request(
        "POST",
        url.copy_with(host=address),
        content=body,
        headers={
            "Host": url.netloc.decode(),
            "User-Agent": "callmemory",
            "Content-Type": "application/json",
            **signature,
        },
        extensions={
            "sni_hostname": url.raw_host.decode(),
            "timeout": {"connect": _CONNECT_SECONDS},
        },
    )


@cache
def _tls() -> ssl.SSLContext:
    return httpx.create_ssl_context()
