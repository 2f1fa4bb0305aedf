"""Twilio's real clients, and plain HTTP, each pointed at a test's own stack and nowhere else."""

import asyncio
import os

os.environ["TAC_ANALYTICS_DISABLED"] = "true"

from tac.context.memory import MemoryClient
from twilio.http.http_client import TwilioHttpClient
from twilio.rest import Client

STORE = "mem_store_01hzzzzzzzzzzzzzzzzzzzzzzz"
PHONE = "+14155550123"
OPEN_LOOKUP = {"identity": {"phone_lookup_opens_verified_profiles": True}}


def kit(api):
    memory = MemoryClient(STORE, "anyone", api.key)
    memory.base_url = api.url
    return memory


async def with_sdk(api, use):
    """`use` is given the SDK's memory API, in a thread, since it blocks."""
    # An environment of its own: with TWILIO_REGION or TWILIO_EDGE it would rewrite the host.
    http = TwilioHttpClient(timeout=60)
    http.session.trust_env = False
    client = Client("anyone", api.key, http_client=http, environment={"TWILIO_LOG_LEVEL": ""})
    client.memory.base_url = api.url
    with http.session:
        return await asyncio.to_thread(use, client.memory.v1)


class Wire:
    """Paths are relative to the store's profiles. Only `send` may fail."""

    def __init__(self, api):
        self.api = api

    async def send(self, method, path="", body=None, **options):
        options = {"auth": ("anyone", self.api.key), **options}
        url = f"/v1/Stores/{STORE}/Profiles{path}"
        return await self.api.http.request(method, url, json=body, **options)

    async def status(self, method, path="", body=None, **options):
        return (await self.send(method, path, body, **options)).status_code

    async def ask(self, method, path="", body=None, **options):
        response = await self.send(method, path, body, **options)
        assert response.is_success, response.text
        return response.json()

    async def create(self, **contact):
        return (await self.ask("POST", "", {"traits": {"Contact": contact}}))["id"]

    async def look_up(self, value, id_type="phone"):
        return (await self.ask("POST", "/Lookup", {"idType": id_type, "value": value}))["profiles"]

    async def observe(self, profile, *texts, **fields):
        observations = [{"content": text, **fields} for text in texts]
        return await self.ask("POST", f"/{profile}/Observations", {"observations": observations})

    async def observations(self, profile):
        return (await self.ask("GET", f"/{profile}/Observations"))["observations"]

    async def recall(self, profile, **body):
        return await self.ask("POST", f"/{profile}/Recall", body)

    async def recalled(self, profile, **body):
        return [one["content"] for one in (await self.recall(profile, **body))["observations"]]
