"""What import-linter cannot see, since it goes through an attribute and needs no import."""

import ast
from pathlib import Path

ROOT = Path(__file__).parents[1]
OPERATOR_COMMANDS = {"cli", "doctor"}


def test_only_operator_commands_reach_the_database_from_outside_the_core():
    files = [file for name in ("gateway", "activities") for file in (ROOT / name).rglob("*.py")]
    reaching = [
        f"{file.relative_to(ROOT)}:{node.lineno}"
        for file in files
        if file.parent.name not in OPERATOR_COMMANDS
        for node in ast.walk(ast.parse(file.read_text()))
        if isinstance(node, ast.Attribute) and node.attr == "database"
    ]
    assert files
    assert reaching == []
