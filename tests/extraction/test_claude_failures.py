"""How the Claude extractor fails, and that it gives nothing away when it does."""

import asyncio
import logging
import traceback
from datetime import UTC, datetime

import httpx
import pytest
from opentelemetry import trace
from opentelemetry.sdk.trace import TracerProvider
from opentelemetry.sdk.trace.export import SimpleSpanProcessor
from opentelemetry.sdk.trace.export.in_memory_span_exporter import InMemorySpanExporter

from callmemory.calls.conversation import Conversation, Speech
from callmemory.errors import BadReplyError, ExtractionError, SetupError, UnavailableError
from callmemory.extraction.model.claude import Claude
from callmemory.extraction.model.failures import MAX_RETRY_AFTER
from tests.support.claude import (
    API_KEY,
    MODEL,
    ClaudeStandIn,
    Response,
    cut_off,
    error,
    fact,
    facts,
    held,
    message,
    overloaded,
    rate_limited,
    refusal,
)

MARKER = "zanzibar"
CALL = Conversation(
    turns=(Speech(role="caller", text=f"I live in {MARKER}."),),
    started_at=datetime(2026, 3, 10, tzinfo=UTC),
)
SPENT = error(429, "rate_limit_error", code="enforced_spend_limit_reached")
OWN_LIMIT = "You have reached your specified workspace API usage limits."
WEB_PAGE = Response(f"<p>{MARKER}</p>", headers={"content-type": "text/html"})


@pytest.fixture
async def claude():
    async with ClaudeStandIn() as stand_in:
        yield stand_in


async def failure(claude, kind, **options):
    async with claude.extractor(**options) as extractor:
        with pytest.raises(kind) as raised:
            await extractor.extract(CALL)
    return raised.value


@pytest.mark.parametrize(
    ("reply", "kind", "code"),
    [
        (rate_limited(), UnavailableError, "model_rate_limited"),
        (overloaded(), UnavailableError, "model_overloaded"),
        (error(408, text=MARKER), UnavailableError, "model_timed_out"),
        (error(409, text=MARKER), UnavailableError, "model_unavailable"),
        (error(500, text=MARKER), UnavailableError, "model_unavailable"),
        (Response(MARKER, 502), UnavailableError, "model_unavailable"),
        (message("{}", stop_reason="pause_turn"), BadReplyError, "model_reply_malformed"),
        (message(MARKER), BadReplyError, "model_reply_malformed"),
        (facts(fact(MARKER, quote="I", kind="summary")), BadReplyError, "model_reply_malformed"),
        (Response(MARKER), BadReplyError, "model_reply_malformed"),
        (Response({"answer": MARKER}), BadReplyError, "model_reply_malformed"),
        (WEB_PAGE, BadReplyError, "model_reply_malformed"),
        (refusal(MARKER), ExtractionError, "model_refused"),
        (error(400, "invalid_request_error", MARKER), ExtractionError, "model_bad_request"),
        (error(401, "authentication_error", MARKER), ExtractionError, "model_key_rejected"),
        (error(402, "billing_error", MARKER), ExtractionError, "model_billing"),
        (SPENT, ExtractionError, "model_billing"),
        (error(400, "invalid_request_error", OWN_LIMIT), ExtractionError, "model_billing"),
        (error(403, "permission_error", MARKER), ExtractionError, "model_forbidden"),
        (error(413, "request_too_large", MARKER), ExtractionError, "model_request_too_large"),
    ],
)
async def test_a_failure_is_named_silent_and_not_retried(claude, caplog, reply, kind, code):
    caplog.set_level(logging.DEBUG)
    claude.extract.queue(reply)

    raised = await failure(claude, kind)

    assert raised.code == code
    assert len(claude.requests) == 1
    assert MARKER not in "".join(traceback.format_exception(raised)) + caplog.text


async def test_a_reply_that_was_cut_off_is_asked_for_again_with_more_room(claude):
    claude.extract.queue(cut_off(), facts(summary="Whole."))

    async with claude.extractor() as extractor:
        found = await extractor.extract(CALL)

    first, second = (request.body["max_tokens"] for request in claude.requests)
    assert second >= 2 * first
    assert (found.summary, found.usage.requests) == ("Whole.", 2)


async def test_a_reply_that_is_cut_off_twice_is_a_bad_reply(claude):
    claude.extract.default = cut_off(MARKER)

    assert (await failure(claude, BadReplyError)).code == "model_reply_cut_off"
    assert len(claude.requests) == 2


@pytest.mark.parametrize(
    ("header", "seconds"),
    [(7, 7), (86_400, MAX_RETRY_AFTER), (None, None), (-1, None), ("nan", None), ("soon", None)],
)
async def test_retry_after_is_passed_on_within_bounds(claude, header, seconds):
    claude.extract.queue(rate_limited(header))

    assert (await failure(claude, UnavailableError)).retry_after == seconds


async def test_a_late_reply_times_out(claude):
    claude.extract.queue(held(facts(), until=asyncio.Event()))

    assert (await failure(claude, UnavailableError, timeout=0.05)).code == "model_timed_out"


async def test_a_dropped_connection_is_unavailable(claude):
    def hang_up(_reader, writer):
        writer.close()

    async with await asyncio.start_server(hang_up, "127.0.0.1", 0) as server:
        url = f"http://127.0.0.1:{server.sockets[0].getsockname()[1]}"
        raised = await failure(claude, UnavailableError, base_url=url)

    assert raised.code == "model_unreachable"


async def test_an_unknown_model_is_named_as_the_cause(claude):
    assert (await failure(claude, ExtractionError, model="claude-nil")).code == "model_not_found"


def test_a_blank_key_is_refused_at_once(claude):
    with pytest.raises(SetupError):
        Claude(api_key=" ", base_url=claude.url, model=MODEL)


@pytest.mark.parametrize(("effort", "sent"), [(None, "absent"), ("low", "low")])
async def test_effort_is_sent_only_when_set(claude, effort, sent):
    async with claude.extractor(effort=effort) as extractor:
        await extractor.extract(CALL)

    assert claude.requests[0].body["output_config"].get("effort", "absent") == sent


async def test_a_held_reply_leaves_the_loop_free(claude):
    release = asyncio.Event()
    claude.extract.queue(held(facts(summary="Released."), until=release))

    async with claude.extractor() as extractor:
        pending = asyncio.create_task(extractor.extract(CALL))
        await claude.extract.received()
        assert not pending.done()
        release.set()
        assert (await pending).summary == "Released."


async def test_the_sdks_own_switches_reveal_no_content(claude, caplog, monkeypatch):
    spans = InMemorySpanExporter()
    provider = TracerProvider()
    provider.add_span_processor(SimpleSpanProcessor(spans))
    monkeypatch.setattr(trace, "_TRACER_PROVIDER", provider)
    monkeypatch.setenv("ANTHROPIC_OPEN_TELEMETRY_TRACES_CONTENT_MODE", "content")
    caplog.set_level(logging.DEBUG, "anthropic")
    claude.extract.queue(facts(summary=MARKER))

    async with claude.extractor() as extractor:
        await extractor.extract(CALL)

    (span,) = spans.get_finished_spans()
    assert MARKER not in span.to_json() + caplog.text


def with_schema(schema):
    return {"output_config": {"format": {"type": "json_schema", "schema": schema}}}


@pytest.mark.parametrize(
    ("without", "extra", "status"),
    [
        ("x-api-key", {}, 401),
        ("anthropic-version", {}, 400),
        (None, {"temperature": 0}, 400),
        (None, with_schema({"type": "object"}), 400),
        (None, with_schema({"type": "array", "items": {"type": "integer", "minimum": 0}}), 400),
        (None, with_schema({"$ref": "#/$defs/A", "$defs": {"A": {"$ref": "#/$defs/A"}}}), 400),
    ],
)
async def test_the_stand_in_refuses_what_the_api_would(claude, without, extra, status):
    headers = {"x-api-key": API_KEY, "anthropic-version": "2026-10-21"}
    headers.pop(without, None)
    body = {"model": MODEL, "max_tokens": 9, "messages": [{"role": "user", "content": "Hi"}]}

    async with httpx.AsyncClient(base_url=claude.url, trust_env=False) as client:
        response = await client.post("/v1/messages", headers=headers, json=body | extra)

    assert response.status_code == status
