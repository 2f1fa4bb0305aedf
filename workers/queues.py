"""The task queues that a worker can be given, apart from the code that takes seconds to load."""

from enum import StrEnum


class Queue(StrEnum):
    CALLS = "calls"
    MODEL = "model"
    LONG = "model-long"
    DELETIONS = "deletions"
    EVENTS = "events"
