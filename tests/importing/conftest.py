import asyncio

import pytest
import typer
from typer.testing import CliRunner

from gateway.cli import importing
from tests.cli.commands import as_client


@pytest.fixture
def run(monkeypatch):
    """In a thread, which can handle no signals, since the stack needs this one."""
    monkeypatch.setattr(importing, "run", asyncio.run)
    app = typer.Typer()
    app.command("import")(importing.import_calls)

    async def run(api, *arguments, **environment):
        env = as_client(api) if api else {}
        return await asyncio.to_thread(
            CliRunner().invoke, app, list(map(str, arguments)), env=env | environment
        )

    return run
