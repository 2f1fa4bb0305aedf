"""Timeouts and retries that the workflows share."""

from datetime import timedelta

from temporalio.common import RetryPolicy

QUICK_STEP = timedelta(seconds=30)
SLOW_STEP = timedelta(hours=1)
HEARTBEAT = timedelta(seconds=10)
"""How long a dead worker goes unnoticed in a slow step."""

UNTIL_IT_WORKS = RetryPolicy(
    initial_interval=timedelta(milliseconds=500), maximum_interval=timedelta(seconds=10)
)
LONGEST_LOCAL_BACKOFF = timedelta(seconds=2)
"""A longer wait between a local activity's attempts becomes a timer, which frees the worker."""

RETRY_AFTER = (
    timedelta(minutes=1),
    timedelta(minutes=5),
    timedelta(minutes=30),
    timedelta(hours=3),
    timedelta(hours=12),
)
"""The waits before a failed consolidation is tried again."""
ABANDON_AFTER = timedelta(days=7)
"""How long the unredacted turns are kept after the last of those attempts."""

SHORTEST_PROVIDER_WAIT = timedelta(minutes=1)
LONGEST_PROVIDER_WAIT = timedelta(hours=3)
"""Between attempts while the model's provider fails. It keeps the history to some 400 rounds."""
