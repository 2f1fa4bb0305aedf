"""The client's log, which holds codes and field names, and never content or ids."""

import logging

from callmemory_client._transport import CallMemoryError

logger = logging.getLogger("callmemory_client")


def describe(error: CallMemoryError) -> str:
    return f"{error.code} ({error.field})" if error.field else error.code
