"""How an exception enters Temporal's history: as a code and a retry decision, never its text."""

from datetime import timedelta

from temporalio import activity
from temporalio.api.failure.v1 import Failure
from temporalio.converter import DefaultFailureConverter, PayloadConverter
from temporalio.exceptions import ApplicationError, FailureError

from callmemory.errors import BadReplyError, CallMemoryError, RetryableError, SetupError

_BAD_REPLY_ATTEMPTS = 4


class ContentFreeFailures(DefaultFailureConverter):
    def to_failure(
        self, exception: BaseException, payload_converter: PayloadConverter, failure: Failure
    ) -> None:
        if not isinstance(exception, FailureError):
            exception = _content_free(exception).with_traceback(exception.__traceback__)
        super().to_failure(exception, payload_converter, failure)


def _content_free(error: BaseException) -> ApplicationError:
    if not isinstance(error, CallMemoryError):
        return ApplicationError("Unexpected; its text is withheld.", type=type(error).__name__)
    wait = error.retry_after if isinstance(error, RetryableError) else None
    return ApplicationError(
        str(error),
        type=error.code,
        non_retryable=not _is_worth_retrying(error),
        next_retry_delay=timedelta(seconds=wait) if wait else None,
    )


def _is_worth_retrying(error: CallMemoryError) -> bool:
    if isinstance(error, BadReplyError):
        return activity.in_activity() and activity.info().attempt < _BAD_REPLY_ATTEMPTS
    # Another worker may be set up rightly, as while a master key is being rolled out.
    return isinstance(error, RetryableError | SetupError)
