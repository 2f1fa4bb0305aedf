"""YAML read without guessing: every scalar stays text, and every value keeps its line.

The schema then says what is a number or a flag. So NO is Norway where a country is wanted, and a
secret of digits keeps its leading zeros. ruamel.yaml is no substitute: it refuses a tab after a
colon, and quotes values, secrets included, in its errors.
"""

import json
import re
from dataclasses import dataclass
from typing import Any

import yaml
from yaml.reader import ReaderError

from callmemory.errors import InvalidError

Place = tuple[str | int, ...]

_DEEPEST = 20
_MOST_VALUES = 20_000
_NULLS = {"", "~", "null", "Null", "NULL"}
_MERGE = "<<"
_ESCAPE = re.compile(rb"\\\\|(\\ud[89ab][0-9a-f]{2}\\ud[c-f][0-9a-f]{2})", re.IGNORECASE)
_COMMON_MISTAKES = {
    rb"^ *\t": "YAML does not allow a tab here. Indent with spaces",
    rb"^ *```": "this is a Markdown fence. Remove the line",
    rb"^ *//": "a comment begins with #, not //",
    rb":\xc2\xa0": "a no-break space follows the colon. Type a plain space",
}


class Unquoted(str):
    """Text that was written without quotes, and so may have been meant as a number or a flag."""


@dataclass(frozen=True)
class Document:
    content: Any
    lines: dict[Place, int]

    def line_of(self, place: Place) -> int:
        """The line of this value or, if it is missing, of the nearest one around it."""
        while place and place not in self.lines:
            place = place[:-1]
        return self.lines.get(place, 1)


class _RefusalError(Exception):
    def __init__(self, at: yaml.Node | yaml.Event, problem: str) -> None:
        super().__init__(f"line {at.start_mark.line + 1 if at.start_mark else 1}: {problem}.")


def read_yaml(content: bytes, name: str) -> Document:
    """`name` is the file's, for messages."""
    if content.lstrip().startswith(b"{"):
        content = _ESCAPE.sub(_as_one_escape, content)
    try:
        _check_events(content)
        roots = [root for root in yaml.compose_all(content, yaml.CBaseLoader) if not _is_null(root)]
        if len(roots) > 1:
            raise _RefusalError(roots[1], "a second document begins here. Remove the --- before it")
        reader = _Reader()
        return Document(reader.value(roots[0], ()) if roots else None, reader.lines)
    except _RefusalError as error:
        message = f"{name}, {error}"
    except ReaderError as error:
        message = f"{name}, byte {error.position}: {error.reason}. Save the file as UTF-8 text."
    except yaml.MarkedYAMLError as error:
        message = _explained(error, content, name)
    raise InvalidError("bad_yaml", message)


def _as_one_escape(escape: re.Match[bytes]) -> bytes:
    """JSON escapes an emoji as a surrogate pair, which YAML refuses."""
    return b"\\U%08x" % ord(json.loads(b'"%s"' % escape[1].lower())) if escape[1] else escape[0]


def _check_events(content: bytes) -> None:
    """Runs before composing, which can overflow the stack and hides whether a tag was written."""
    depth = 0
    for event in yaml.parse(content, yaml.CBaseLoader):
        depth += isinstance(event, yaml.CollectionStartEvent)
        depth -= isinstance(event, yaml.CollectionEndEvent)
        if depth > _DEEPEST:
            raise _RefusalError(
                event, f"this is nested more than {_DEEPEST} deep. Check the brackets"
            )
        if getattr(event, "tag", None):
            raise _RefusalError(
                event, "tags are not supported. Put a value that begins with ! in quotes"
            )


class _Reader:
    def __init__(self) -> None:
        self.lines: dict[Place, int] = {}
        self._values = 0

    def value(self, node: yaml.Node, place: Place, depth: int = 0) -> Any:
        self._values += 1
        if self._values > _MOST_VALUES or depth > _DEEPEST:
            raise _RefusalError(
                node,
                f"with its aliases written out, the file has over {_MOST_VALUES} values, or is "
                f"nested more than {_DEEPEST} deep. Use fewer",
            )
        self.lines.setdefault(place, node.start_mark.line + 1)
        if isinstance(node, yaml.MappingNode):
            return self._mapping(node, place, depth + 1)
        if isinstance(node, yaml.SequenceNode):
            return [self.value(item, (*place, i), depth + 1) for i, item in enumerate(node.value)]
        if _is_null(node):
            return None
        return Unquoted(node.value) if _is_unquoted(node) else node.value.strip()

    def _mapping(self, node: yaml.MappingNode, place: Place, depth: int) -> dict[str, Any]:
        own: dict[str, Any] = {}
        first_lines: dict[str, int] = {}
        merged: dict[str, Any] = {}
        for key, value in node.value:
            if not isinstance(key, yaml.ScalarNode):
                raise _RefusalError(
                    key, "a name is expected. Put text that begins with { or [ in quotes"
                )
            # Whatever the letter case: `de` and `DE` are one country.
            if first := first_lines.get(key.value.casefold()):
                raise _RefusalError(
                    key, f"{key.value[:80]!r} is given on line {first} too. Keep one"
                )
            first_lines[key.value.casefold()] = key.start_mark.line + 1
            if key.value == _MERGE:
                merged = self._merged(value, place, depth)
            else:
                self.lines[*place, key.value] = key.start_mark.line + 1
                own[key.value] = self.value(value, (*place, key.value), depth)
        return merged | own

    def _merged(self, node: yaml.Node, place: Place, depth: int) -> dict[str, Any]:
        merged: dict[str, Any] = {}
        for source in node.value if isinstance(node, yaml.SequenceNode) else [node]:
            if not isinstance(source, yaml.MappingNode):
                raise _RefusalError(source, "<< takes the alias of a section, as in `<<: *name`")
            merged = self.value(source, place, depth) | merged
        return merged


def _is_null(node: yaml.Node) -> bool:
    return _is_unquoted(node) and node.value in _NULLS


def _is_unquoted(node: yaml.Node) -> bool:
    return isinstance(node, yaml.ScalarNode) and not node.style


def _explained(error: yaml.MarkedYAMLError, content: bytes, name: str) -> str:
    """The message never quotes the line, which may hold a secret."""
    line = error.problem_mark.line + 1 if error.problem_mark else 1
    # The parser may notice a mistake only on the line after it.
    for number, text in reversed(list(enumerate(content.splitlines()[:line], 1))[-2:]):
        for mistake, advice in _COMMON_MISTAKES.items():
            if re.search(mistake, text):
                return f"{name}, line {number}: {advice}."
    began = error.context_mark.line + 1 if error.context_mark else line
    since = f", {error.context} that begins on line {began}" if began != line else ""
    return (
        f"{name}, line {line}: {error.problem}{since}. Check the indentation, brackets and "
        'quotes, and put text that holds ": " or begins with a symbol such as * in quotes.'
    )
