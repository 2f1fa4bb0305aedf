"""The packed client, installed outside the checkout, against the real stack."""

import asyncio
import json
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from aiohttp import web
from aiohttp.test_utils import RawTestServer

import callmemory_client
from tests.client_ts.node import node_environment

pytestmark = pytest.mark.servers

ROOT = Path(__file__).parents[2]
SOURCE = ROOT / "client-ts"
# What the examples and the tests import, apart from the client.
OTHER_PACKAGES = ["@types", "openai", "ws"]


async def run(*command, folder, **variables):
    done = await asyncio.to_thread(
        subprocess.run,
        command,
        cwd=folder,
        env=await node_environment() | variables,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        timeout=240,
    )
    assert done.returncode == 0, done.stdout
    return done.stdout


@pytest.fixture(scope="module")
async def project(tmp_path_factory):
    """A user's project. Its programs are compiled against the package's own types."""
    folder = tmp_path_factory.mktemp("project")
    this_python = [f"BIN={Path(sys.executable).parent}", "--assume-old=.venv/service.stamp"]
    await run("make", "client-ts", *this_python, folder=ROOT)

    version = json.loads((SOURCE / "package.json").read_text())["version"]
    (folder / "package.json").write_text('{"type": "module"}')
    package = ROOT / f"dist/callmemory-client-{version}.tgz"
    await run("npm", "install", "--offline", package, folder=folder)
    assert [path.name for path in folder.glob("node_modules/[!.]*")] == ["callmemory-client"]

    for name in OTHER_PACKAGES:
        (folder / "node_modules" / name).symlink_to(SOURCE / "node_modules" / name)
    for name in "examples", "test":
        shutil.copytree(SOURCE / name, folder / name)
    shutil.copy(SOURCE / "tsconfig.json", folder)
    await run(SOURCE / "node_modules/.bin/tsc", "--noEmit", "false", folder=folder)
    return folder


def service(api):
    return {"CALLMEMORY_URL": api.url, "CALLMEMORY_API_KEY": api.key}


async def test_the_second_call_is_greeted_with_the_first_calls_fact(project, api):
    printed = await run("node", "examples/two-calls.js", folder=project, **service(api))
    assert "allergic to peanuts" in printed


@pytest.mark.parametrize("suite", ["call", "client", "helpers"])
async def test_the_guarantees_hold(project, embedded_stack, suite):
    """Node has to exit by itself too, so the client leaves no timer or request behind."""
    codes = []

    async def take_or_tell_code(request):
        if request.method == "POST":
            codes.append((await request.json())["code"])
        return web.Response(text=codes[-1])

    async with RawTestServer(take_or_tell_code) as webhook:
        url = str(webhook.make_url("/"))
        policy = {"identity": {"one_time_code": {"webhook_url": url, "secret": "s" * 32}}}
        variables = service(await embedded_stack.api(policy=policy)) | {"CODE_WEBHOOK_URL": url}
        command = ["node", "--test-reporter=tap", f"test/{suite}.js"]
        assert "\n# fail 0\n" in await run(*command, folder=project, **variables)


async def test_commonjs_gets_the_same_tools_as_python_has(project):
    script = "console.log(JSON.stringify(require('callmemory-client')))"
    exported = json.loads(await run("node", "--no-warnings", "--eval", script, folder=project))
    names = ["CONSENT_TOOL", "FORGET_TOOL", "RECALL_TOOL"]
    assert exported == {name: getattr(callmemory_client, name) for name in names}
