"""Schemathesis, from the OpenAPI document: no input gives a 5xx."""

import asyncio
import sys
from pathlib import Path

from tests.support.stack import caller


async def test_no_request_gives_a_server_error(production_stack, tmp_path):
    api = await production_stack.api()
    # Known ids among the random ones, so that requests get past "no such call".
    (memory,) = await api.add("ana", "Has a cat")
    await api.start("ana", call_id="c1")
    await api.say("c1", caller("I own a van."))
    known = {"call_id": "c1", "user_id": "ana", "memory_id": memory["id"]}
    (tmp_path / "schemathesis.toml").write_text(
        "".join(f'[dictionaries.{name}]\nvalues = ["{value}"]\n' for name, value in known.items())
        + "[parameters]\n"
        + "".join(
            f'"path.{name}" = {{ dictionary = "{name}", probability = 0.7 }}\n' for name in known
        )
    )
    process = await asyncio.create_subprocess_exec(
        Path(sys.executable).with_name("schemathesis"),
        *("run", f"{api.url}/openapi.json", "--header", f"Authorization: Bearer {api.key}"),
        *("--exclude-operation-id", "upload_audio"),  # It cannot make audio; the body is opaque.
        *("--checks", "not_a_server_error", "--phases", "fuzzing", "--max-examples", "15"),
        *(
            "--seed",
            "1",
            "--generation-database",
            "none",
            "--suppress-health-check",
            "all",
            "--no-color",
        ),
        cwd=tmp_path,
        stdout=asyncio.subprocess.PIPE,
        stderr=asyncio.subprocess.STDOUT,
    )
    output, _ = await process.communicate()
    assert process.returncode == 0, output.decode()[-4000:]
