"""Expected failures. Their messages reach logs and workflow history, so they hold no content."""


class CallMemoryError(Exception):
    """A failure with a stable `code`, and the request `field` at fault if there is one."""

    def __init__(self, code: str, message: str, *, field: str | None = None) -> None:
        super().__init__(message)
        self.code = code
        self.field = field


class InvalidError(CallMemoryError):
    """The request cannot be carried out as written."""


class UnauthenticatedError(CallMemoryError):
    """The key, token or signature is missing or wrong."""


class ForbiddenError(CallMemoryError):
    """A role, a consent or the tenant's policy does not allow it."""


class NotFoundError(CallMemoryError):
    """No such thing, in this tenant."""


class ConflictError(CallMemoryError):
    """The request does not fit the current state."""


class StaleError(ConflictError):
    """What the request would change is no longer as its sender read it."""


class TooLargeError(CallMemoryError):
    """The input is past a stated size."""


class SetupError(CallMemoryError):
    """The service is set up wrongly. The message names the remedy; retrying cannot help."""


class StatementError(CallMemoryError):
    """The database is up and refused a statement: a bug, or a schema that was changed by hand."""


class ExtractionError(CallMemoryError):
    """The model's provider refused the request; the same request would be refused again."""


class RetryableError(CallMemoryError):
    """Trying again may work, at the earliest after `retry_after` seconds."""

    def __init__(self, code: str, message: str, *, retry_after: float | None = None) -> None:
        super().__init__(code, message)
        self.retry_after = retry_after


class UnavailableError(RetryableError):
    """A store or the model's provider is down, overloaded or late."""


class BadReplyError(RetryableError):
    """The model's reply was cut off or malformed. Worth a few more attempts, not many."""


class RateLimitedError(RetryableError):
    """The sender is past a stated rate."""


def changed_meanwhile() -> UnavailableError:
    message = "The caller's records changed meanwhile, so the write was refused."
    return UnavailableError("changed_meanwhile", message, retry_after=0.1)
