"""The failures that lie with the model's provider and not with the call, which waits them out."""

from datetime import timedelta

PROVIDER_FAULTS = frozenset(
    {
        "model_bad_request",  # how some providers report a quota, or a setting that they lack
        "model_billing",
        "model_forbidden",
        "model_key_rejected",
        "model_not_found",
        "model_overloaded",
        "model_rate_limited",
        "model_timed_out",
        "model_unavailable",
        "model_unreachable",
    }
)
LONGEST_WAIT = timedelta(days=45)
"""A spend cap lasts until the month ends, and someone must then have time to notice."""
