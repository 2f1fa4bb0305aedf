"""A real OpenAI-compatible server, llama.cpp's, with a very weak model."""

import asyncio

from tests.support.small_model import model_file
from workers.embedded.ports import LOOPBACK
from workers.embedded.process import ChildProcess
from workers.embedded.programs import conda_program
from workers.embedded.server import EmbeddedServer, fetch


class LlamaServer(EmbeddedServer):
    name = "llama-server"
    model = "smollm2"
    context = 2048

    @property
    def url(self):
        return f"http://{LOOPBACK}:{self._port(0)}"

    @property
    def api_key(self):
        return self._secret("api_key")

    async def _prepare(self):
        command = [
            await conda_program("llama.cpp", "llama-server", versions="==9222 cpu*"),
            *("--model", await asyncio.to_thread(model_file), "--alias", self.model),
            *("--host", LOOPBACK, "--port", str(self._port(0)), "--no-webui", "--offline"),
            *("--ctx-size", str(self.context), "--parallel", "1", "--temp", "0"),
            # This build has no instructions for half floats, and is several times slower with them.
            *("--flash-attn", "off", "--cache-type-k", "f32", "--cache-type-v", "f32"),
            *("--threads", "2", "--no-cache-prompt"),
        ]
        environment = {
            "HOME": str(self.folder),
            "LLAMA_API_KEY": self.api_key,
            # With no cached prompts, this gives the same replies in any order and on any x86.
            "MKL_CBWR": "AVX2",
            # Threads that spin while they wait would starve the tests that run alongside.
            "OMP_WAIT_POLICY": "passive",
        }
        return ChildProcess(self.name, command, folder=self.folder, environment=environment)

    async def _is_ready(self):
        return await fetch(f"{self.url}/health") is not None
