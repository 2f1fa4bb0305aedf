"""The demo from start to end: the stack, the stories, and what is left running."""

from pathlib import Path

import httpx

from callmemory.settings import Settings
from callmemory.tenants.tenant import Role
from gateway.cli.processes import LOOPBACK
from gateway.cli.running import forever
from gateway.demo import erased_caller, missed_callback, samples, screen
from gateway.demo.backend import Backend
from gateway.dev import DevStack, dev_stack

_TENANT = "harbour-hotels"
_REQUEST_SECONDS = 60


class DemoRunner:
    def __init__(self, folder: Path, port: int, *, keep: bool) -> None:
        self._folder = folder
        self._port = port
        self._keep = keep
        self.is_over = False
        """Once it is true, Ctrl-C exits with status 0."""

    async def run(self) -> None:
        async with dev_stack(self._folder, LOOPBACK, self._port) as stack:
            key = await stack.service.access.create_key(_TENANT, [Role.ADMIN])
            async with httpx.AsyncClient(
                base_url=stack.url,
                headers={"Authorization": f"Bearer {key}"},
                timeout=_REQUEST_SECONDS,
                trust_env=False,
            ) as http:
                backend = Backend(http)
                _describe(stack)
                await missed_callback.tell(backend)
                await erased_caller.tell(backend)
                if self._keep:
                    await self._show_how_to_explore(stack, backend, key)
            self.is_over = True
            if self._keep:
                await forever()
        screen.gap()
        screen.note("To look around in the console and the Temporal UI: callmemory demo --keep")

    async def _show_how_to_explore(self, stack: DevStack, backend: Backend, key: str) -> None:
        screen.heading("Sample callers, by user id")
        for user_id, description in (await samples.add_callers(backend)).items():
            screen.row(user_id, description, "bold")
        screen.row("guest token", await samples.add_guest(backend))
        screen.heading("The stack is still running")
        screen.row("Console", f"{stack.url}/console")
        screen.row("Temporal UI", str(stack.service.settings.temporal_ui_url))
        screen.row("API", f"{stack.url}/docs")
        screen.row("Tenant", _TENANT)
        screen.row("Data", str(self._folder))
        screen.gap()
        screen.note(f"Sign in: {key}")
        screen.gap()
        screen.note("Ctrl-C stops everything, and removes the folder.")


def _describe(stack: DevStack) -> None:
    settings = stack.service.settings
    screen.gap()
    screen.row("Gateway", stack.url)
    screen.row("Temporal", str(settings.temporal_address))
    screen.row("Index", _index(settings))
    screen.row("Extractor", _extractor(settings))


def _index(settings: Settings) -> str:
    if settings.index == "weaviate":
        return f"weaviate, at {settings.weaviate_url}"
    return "local (CALLMEMORY_INDEX=weaviate runs this on Weaviate)"


def _extractor(settings: Settings) -> str:
    if settings.model_name:
        return f"{settings.chosen_extractor}, {settings.model_name}"
    return "builtin (rules, with no key and no network)"
