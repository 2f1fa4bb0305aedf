"""Calls written as scripts. `A:` is the agent, `C:` the caller and `K:` the keypad.

`{4821|PIN}` is a secret and the marker that must replace it. All other text must stay.
"""

import re

from callmemory.calls.conversation import Speech
from callmemory.redaction import redact_turns
from callmemory.tenants.policy import Policy

_SECRET = re.compile(r"\{([^|}]*)\|(\w+)\}")


def speech(script):
    turns = (turn.strip().split(":", 1) for turn in re.split(r"\n| / ", script.strip()))
    return [
        Speech(role="agent" if who == "A" else "caller", text=text.strip(), keypad=who == "K")
        for who, text in turns
    ]


def check(script, **fields):
    policy = Policy(**fields)
    expected = speech(_SECRET.sub(r"[\2]", script))
    redacted = redact_turns(speech(_SECRET.sub(r"\1", script)), policy)
    texts = [turn.text for turn in redacted]
    assert texts == [turn.text for turn in expected], texts
    assert redact_turns(redacted, policy) == redacted
