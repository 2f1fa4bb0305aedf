"""Ways to write word lists and long patterns readably."""

import re


def vocabulary(listing: str) -> frozenset[str]:
    return frozenset(listing.split())


def pattern(source: str) -> re.Pattern[str]:
    """Compile a case-blind pattern that may be wrapped and indented after any `|` or group."""
    return re.compile(re.sub(r"\n\s*", "", source), re.IGNORECASE)
