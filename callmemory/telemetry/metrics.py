"""Prometheus metrics. Labels come from fixed sets, and name no tenant or person."""

from prometheus_client import Counter, Histogram

_LATENCY_BUCKETS = (0.002, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 10)
_SLOW_BUCKETS = (0.25, 1, 2.5, 10, 60, 600, 3_600, 86_400)

request_seconds = Histogram(
    "callmemory_request_seconds",
    "From a request's arrival to the end of its response",
    ["method", "route", "status"],
    buckets=_LATENCY_BUCKETS,
)
contexts = Counter("callmemory_contexts", "Contexts served", ["request", "degraded"])
degraded_greetings = Counter("callmemory_degraded_greetings", "Why they were degraded", ["cause"])
searches = Counter("callmemory_searches", "Recalls, by the index that answered", ["index"])
calls_finished = Counter("callmemory_calls_finished", "Consolidations that ended", ["status"])
calls_reported = Counter("callmemory_calls_reported", "Outcomes given at the end", ["resolved"])
consolidation_seconds = Histogram(
    "callmemory_consolidation_seconds", "From a call's end to its commit", buckets=_SLOW_BUCKETS
)
facts = Counter("callmemory_facts", "Facts reconciled", ["action"])
facts_rejected = Counter("callmemory_facts_rejected", "Facts without evidence", ["reason"])
model_requests = Counter("callmemory_model_requests", "Requests that the model answered")
model_tokens = Counter("callmemory_model_tokens", "Tokens used by the model", ["direction"])
facts_recalled = Counter("callmemory_facts_recalled", "Facts given to calls that have ended")
facts_stale = Counter("callmemory_facts_stale", "Recalled facts that the same call corrected")
questions = Counter("callmemory_agent_questions", "Questions that agents asked")
questions_repeated = Counter(
    "callmemory_agent_questions_repeated", "Questions whose answer was in the agent's context"
)
deletion_seconds = Histogram(
    "callmemory_deletion_seconds", "From a deletion's request to its receipt", buckets=_SLOW_BUCKETS
)
deletion_rechecks = Counter("callmemory_deletion_rechecks", "Verifications that found something")
event_attempts = Counter("callmemory_event_attempts", "Attempts to deliver an event", ["status"])
read_log_dropped = Counter("callmemory_journal_dropped", "Notes of contexts lost to an outage")
foreign_hits = Counter("callmemory_foreign_hits", "Search hits dropped for a wrong owner")
