"""`python -m tests.client_ts.node COMMAND...` runs a command with a recent Node on PATH."""

import asyncio
import os
import re
import shutil
import subprocess
import sys

from workers.embedded.programs import conda_program

OLDEST_NODE = (20, 19)
NPM_SETTINGS = {
    "npm_config_audit": "false",
    "npm_config_fund": "false",
    "npm_config_update_notifier": "false",
}


async def node_environment():
    """With the machine's own Node if it will do, or else conda-forge's."""
    environment = os.environ | NPM_SETTINGS
    if not _has_recent_node():
        node = await conda_program("nodejs", "node", versions=">=22")
        environment["PATH"] = f"{node.parent}{os.pathsep}{environment['PATH']}"
    return environment


def _has_recent_node():
    if not (shutil.which("node") and shutil.which("npm")):
        return False
    version = subprocess.run(["node", "--version"], capture_output=True, text=True).stdout
    return tuple(map(int, re.findall(r"\d+", version))) >= OLDEST_NODE


if __name__ == "__main__":
    os.execvpe(sys.argv[1], sys.argv[1:], asyncio.run(node_environment()))
