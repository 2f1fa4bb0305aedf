"""JavaScript can cut a text in the middle of an emoji, and then writes JSON that is refused."""

import re

_ESCAPE = re.compile(
    rb"(\\\\|\\ud[89ab][0-9a-f]{2}\\ud[c-f][0-9a-f]{2})|\\ud[89a-f][0-9a-f]{2}", re.IGNORECASE
)


def without_lone_surrogates(json: bytes) -> bytes:
    """Escaped backslashes and whole pairs stay as they are."""
    return _ESCAPE.sub(rb"\1", json)
