import re
from pathlib import Path

import pytest

from callmemory.errors import SetupError
from callmemory.settings import Settings

ROOT = Path(__file__).parents[1]
OF_COMMANDS = {f"CALLMEMORY_{name}" for name in ("HOST", "PORT", "URL", "API_KEY")}
FIELDS = {
    field.validation_alias or f"CALLMEMORY_{name.upper()}": field
    for name, field in Settings.model_fields.items()
}


def test_the_page_gives_every_variable_with_its_default():
    page = (ROOT / "docs/configuration.md").read_text()
    documented = dict(
        re.findall(r"^\| `((?:CALLMEMORY|ANTHROPIC|OPENAI)_\w+)` \|([^|]*)\|", page, re.MULTILINE)
    )

    assert documented.keys() == FIELDS.keys() | OF_COMMANDS
    for variable, field in FIELDS.items():
        default = "" if field.default is None else str(field.default)
        assert documented[variable].strip(" `").lower() == default.lower(), variable


@pytest.mark.parametrize("file", ["docker-compose.yml", "Dockerfile", "docs/operations.md"])
def test_no_other_variable_is_named(file):
    named = set(re.findall(r"CALLMEMORY_\w+", (ROOT / file).read_text()))

    assert named <= FIELDS.keys() | OF_COMMANDS


def test_choices_are_read_in_any_case(monkeypatch):
    monkeypatch.setenv("CALLMEMORY_INDEX", "Weaviate ")
    monkeypatch.setenv("CALLMEMORY_LOG_LEVEL", "debug")

    settings = Settings.load()

    assert (settings.index, settings.log_level) == ("weaviate", "DEBUG")


def test_every_bad_variable_is_named_and_no_value_is(monkeypatch):
    monkeypatch.setenv("CALLMEMORY_METRICS_PORT", "zqx")
    monkeypatch.setenv("CALLMEMORY_INDEX", "zqx")

    with pytest.raises(SetupError, match=r"CALLMEMORY_INDEX.*CALLMEMORY_METRICS_PORT") as failure:
        Settings.load()

    assert "zqx" not in str(failure.value)
