"""What one tenant's policy adds to redaction, and takes from it."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache

from callmemory.redaction.folding import fold
from callmemory.redaction.markers import markers_of
from callmemory.tenants.policy import Policy
from callmemory.tenants.redaction import Kind, RedactionPolicy


@dataclass(frozen=True)
class Rules:
    kept: frozenset[str]
    markers: re.Pattern[str]
    extra: tuple[tuple[str, re.Pattern[str]], ...]
    """The name of each of the tenant's own secrets, and its cues."""

    @staticmethod
    def of(policy: Policy) -> "Rules":
        return _rules(policy.redaction, policy.keep_health_details)

    def extra_cues(self, folded: str) -> Iterator[tuple[str, re.Match[str]]]:
        return ((name, cue) for name, cues in self.extra for cue in cues.finditer(folded))


@lru_cache(maxsize=256)
def _rules(policy: RedactionPolicy, keeps_health: bool) -> Rules:
    return Rules(
        frozenset([*policy.keep, *([Kind.HEALTH] if keeps_health else [])]),
        markers_of([*Kind, *(secret.name for secret in policy.extra)]),
        tuple((secret.name, _pattern(secret.cues)) for secret in policy.extra),
    )


def _pattern(cues: tuple[str, ...]) -> re.Pattern[str]:
    """However a recogniser spaces them: "MRN", "M R N", "M.R.N.", "record-number"."""
    letters = (re.sub(r"\W", "", fold(cue)) for cue in sorted(cues, key=len, reverse=True))
    choices = "|".join("[ .'-]{0,2}".join(map(re.escape, cue)) for cue in letters if cue)
    return re.compile(rf"(?<![a-z0-9])(?:{choices or '(?!)'})s?(?![a-z])")
