"""Schemathesis, from the OpenAPI document: no input gives a 5xx."""

import asyncio
import os
import sys
from pathlib import Path

from gateway.twilio import ids
from tests.support.receiver import subscribed

EXAMPLES = os.environ.get("FUZZ_EXAMPLES", "6")
# The body of an audio upload is opaque, and Schemathesis cannot make one.
OPTIONS = f"""--checks not_a_server_error --phases fuzzing --max-examples {EXAMPLES} --seed 1
    --exclude-operation-id upload_audio --generation-database none --suppress-health-check all"""


def configuration(key, known):
    """Known ids go among the random ones, so that requests get past "no such call"."""
    return "\n".join(
        [
            f'[auth.openapi.HTTPBearer]\nbearer = "{key}"',
            f'[auth.openapi.HTTPBasic]\nusername = "any"\npassword = "{key}"',
            *(f'[dictionaries.{name}]\nvalues = ["{value}"]' for name, value in known.items()),
            "[parameters]",
            *(f'"path.{name}" = {{ dictionary = "{name}", probability = 0.8 }}' for name in known),
            '"query.user_id" = { dictionary = "user_id", probability = 0.5 }',
        ]
    )


async def fuzz(url, settings, folder, *options):
    (folder / "schemathesis.toml").write_text(settings)
    process = await asyncio.create_subprocess_exec(
        *(Path(sys.executable).with_name("schemathesis"), "run", f"{url}/openapi.json"),
        *OPTIONS.split(),
        *options,
        cwd=folder,
        stdout=asyncio.subprocess.PIPE,
        stderr=asyncio.subprocess.STDOUT,
    )
    output = (await process.communicate())[0].decode()
    print(output)
    assert process.returncode == 0
    return output


async def test_no_request_gives_a_server_error(production_stack, tmp_path):
    api = await production_stack.api()
    async with subscribed(production_stack, api):
        (memory,) = await api.add("ana", "Has a cat")
    await api.start("ana", call_id="c1")
    await api.say("c1", "I own a van.")
    # The hold keeps her there, whatever deletions are asked for.
    await api.request("PUT", "/v1/users/ana/hold")
    profile_id = (await api.get("/v1/audit"))["entries"][-1]["subject"]
    await api.add("old", "Has a dog")
    known = {
        "merge_id": (await api.merge("old", into="ana"))["merge_id"],
        "call_id": "c1",
        "user_id": "ana",
        "memory_id": memory["id"],
        "event_id": (await api.get("/v1/events"))["events"][0]["event_id"],
        "profileId": ids.outer_id(ids.PROFILE, profile_id),
    }
    await fuzz(api.url, configuration(api.key, known), tmp_path)


async def test_no_mcp_message_gives_a_server_error(production_stack, tmp_path):
    """The route refuses an API key, so the other test gets no further than that."""
    api = await production_stack.api()
    call = await api.start("ana", token_grants=["forget", "consent"])
    only_mcp = ("--include-path", "/mcp", "--max-examples", "50")
    settings = f'[auth.openapi.HTTPBearer]\nbearer = "{call["call_token"]}"'
    assert "Authentication failed" not in await fuzz(api.url, settings, tmp_path, *only_mcp)
