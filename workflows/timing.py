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
