"""Why a call could not be consolidated, and what to do about it, for each code."""

_OUTAGE = "Check the provider's status, and the workers' way to it."
_BAD_REPLY = "The model's reply could not be used. Retry; if it recurs, try another model."
_DOCTOR = "Run callmemory doctor, and retry."

_EXPLANATIONS = {
    "model_billing": "The model's account is out of credit or past its spend limit. Raise it.",
    "model_key_missing": "A worker has no key for the model. Give it one.",
    "model_key_rejected": "The model's provider rejected the key. Give the workers a valid one.",
    "model_forbidden": "The key may not use this model. Change its permissions, or the model.",
    "model_not_found": "The provider has no such model. Check its name and the provider's address.",
    "model_bad_request": "The provider rejected the request. Check the model's settings and quota.",
    "model_rate_limited": "The model's rate limit was reached. If that recurs, have it raised.",
    "model_overloaded": f"The model is overloaded. {_OUTAGE}",
    "model_unavailable": f"The model's provider is failing. {_OUTAGE}",
    "model_unreachable": f"The model could not be reached. {_OUTAGE}",
    "model_timed_out": f"The model did not answer in time. {_OUTAGE}",
    "model_refused": "The model declined to read this call. Another model may not.",
    "model_request_too_large": "The call is too large for the model. Use one that takes more.",
    "model_reply_cut_off": "The model's reply was cut off. Retry, or use a model that takes more.",
    "model_reply_malformed": _BAD_REPLY,
    "model_verdicts_mismatched": _BAD_REPLY,
    "model_index_out_of_range": _BAD_REPLY,
    "model_target_missing": _BAD_REPLY,
    "legal_hold": "A held deletion covers the call. It goes on when that is released or cancelled.",
    "turns_expired": "It failed for so long that its turns were destroyed. Import it again.",
    "changed_meanwhile": "The caller's records kept changing while it was being stored. Retry.",
    "timed_out": "No worker finished it in time. Check that one is running, and retry.",
    "database_unavailable": f"The database was down. {_DOCTOR}",
    "database_busy": f"The database was busy. {_DOCTOR}",
    "statement_failed": "The database refused a statement. The worker's log says which.",
    "index_unavailable": f"The search index was down. {_DOCTOR}",
    "object_store_unavailable": f"The store of recordings was down. {_DOCTOR}",
    "wrong_master_key": "A worker lacks the master key that the records need. Give it that key.",
}
UNEXPECTED = "Something unexpected failed. The worker's log has it, under the call's ref."


def explanation(code: str | None) -> str:
    return _EXPLANATIONS.get(code or "", UNEXPECTED)
