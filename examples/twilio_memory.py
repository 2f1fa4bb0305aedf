"""Twilio's SDK writes a caller's memory, and Twilio Agent Connect recalls it, from callmemory.

Set CALLMEMORY_URL, and CALLMEMORY_API_KEY to a key with the role `data`.
"""

import asyncio
import os

os.environ["TAC_ANALYTICS_DISABLED"] = "true"  # Otherwise the agent kit reports its use.

from tac.context.memory import MemoryClient
from twilio.rest import Client

URL, KEY = os.environ["CALLMEMORY_URL"], os.environ["CALLMEMORY_API_KEY"]
STORE = "mem_store_00000000000000000000000000"  # Any id will do: the key decides the tenant.
PHONE = "+14155550123"


def remember() -> None:
    twilio = Client("callmemory", KEY)
    twilio.memory.base_url = URL

    profiles = twilio.memory.v1.profiles(STORE)
    profile = profiles.create(profiles.ProfileData({"traits": {"Contact": {"phone": PHONE}}}))
    observations = twilio.memory.v1.observations(STORE, profile.id)
    observation = {"content": "Prefers a window seat.", "source": "booking"}
    observations.create(observations.CreateObservationsRequest({"observations": [observation]}))


async def recall() -> None:
    memory = MemoryClient(STORE, "callmemory", KEY)
    memory.base_url = URL

    found = await memory.lookup_profile("phone", PHONE)
    recalled = await memory.retrieve_memory(found.profiles[0], query="Which seat do they like?")
    for observation in recalled.observations:
        print(observation.content)


if __name__ == "__main__":
    remember()
    asyncio.run(recall())
