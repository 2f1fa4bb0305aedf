"""A scripted stand-in for the Messages API, served over HTTP on loopback.

    async with ClaudeStandIn() as claude:
        claude.extract.queue(rate_limited(), facts(fact("Sold the van", quote="I sold the van")))
        claude.judge.queue(verdicts(verdict("retire", "Owns a van")))
        extractor = ModelExtractor(Claude(api_key=API_KEY, base_url=claude.url, model=MODEL))

Wherever a reply is taken, so is a function, plain or async, from the `Request` to a reply.
Unscripted, it finds no facts and adds every claim. It runs on the test's own event loop.
"""

import asyncio
import inspect
import json
from collections import deque
from contextlib import asynccontextmanager
from dataclasses import dataclass, field
from typing import get_args

from aiohttp import web
from anthropic.types import Model

from callmemory.extraction.model.claude import Claude
from callmemory.extraction.model.extractor import ModelExtractor

API_KEY = "sk-ant-test"
MODEL = "claude-haiku-5-5"

# What the real API accepts.
MODELS = {name for option in get_args(Model) for name in get_args(option)}
REQUIRED = {"model", "max_tokens", "messages"}
SAMPLING = {"temperature", "top_p", "top_k"}
EFFORTS = {None, "low", "medium", "high", "xhigh", "max"}
FORMATS = {
    *("date", "date-time", "duration", "time"),
    *("email", "hostname", "ipv4", "ipv6", "uri", "uuid"),
}
KEYWORDS = {
    *("type", "enum", "const", "anyOf", "allOf", "$ref", "$defs", "title", "description"),
    *("properties", "required", "additionalProperties", "items", "minItems", "format", "default"),
}


@dataclass(frozen=True)
class Request:
    body: dict

    @property
    def data(self):
        """The document sent: `call` and `turns` to extract, `known` and `incoming` to judge."""
        return json.loads(self.body["messages"][0]["content"])

    @property
    def text(self):
        """The whole body, to search for words that must not reach the model."""
        return json.dumps(self.body, ensure_ascii=False)

    @property
    def reply_fields(self):
        return set(self.body["output_config"]["format"]["schema"]["properties"])


@dataclass(frozen=True)
class Response:
    body: dict | str
    status: int = 200
    headers: dict = field(default_factory=dict)


def message(text, *, stop_reason="end_turn"):
    """A reply with this text, after a thinking block. It counts 100 tokens in and 20 out."""
    thinking = {"type": "thinking", "thinking": "Reading the input.", "signature": "c2ln"}
    return Response(
        {
            "id": "msg_standin",
            "type": "message",
            "role": "assistant",
            "model": MODEL,
            "content": [thinking, {"type": "text", "text": text}],
            "stop_reason": stop_reason,
            "stop_sequence": None,
            "usage": {"input_tokens": 60, "cache_read_input_tokens": 40, "output_tokens": 20},
        }
    )


def wording(text, *, kind="fact", status="open", **state):
    unset = dict.fromkeys(("about", "field", "value", "starts_on", "expires_on", "due_at"))
    given = {name: value and str(value) for name, value in state.items()}
    return {"text": text, "kind": kind, "status": status} | unset | given


def fact(text, *, quote, turns=None, confirmed_by="caller", key=None, **state):
    """Without `turns`, it cites the first turn that holds the quote, or else the first of all."""
    citation = {"turns": turns, "quote": quote, "confirmed_by": confirmed_by, "key": key}
    return citation | wording(text, **state)


def facts(*found, summary="", withdrawn=(), **more):
    def reply(request):
        answer = {
            "language": "en",
            "secrets": (),
            "requests": (),
            "facts": [_cited(one, request) for one in found],
            "summary_turns": [turn["turn"] for turn in request.data["turns"]],
            "summary": summary,
            "resolved": None,
        } | more
        if "withdrawn" in request.reply_fields:
            answer["withdrawn"] = withdrawn
        return message(json.dumps(answer))

    return reply


def means(meaning):
    """The second reading of a request to forget."""
    return message(json.dumps({"means": meaning}))


def _cited(found, request):
    if found["turns"] is not None:
        return found
    turns = request.data["turns"]
    holding = (turn for turn in turns if found["quote"] in turn.get("text", turn.get("name")))
    return found | {"turns": [next(holding, turns[0])["turn"]]}


def verdict(action, *targets, text=None, reason="scripted", claim=None, reworded=None):
    """A target is an index, or some words of the known memory that is meant."""
    return {
        "claim": claim,
        "reason": reason,
        "finding": "reworded" if reworded else "sound",
        "reworded": reworded,
        "action": action,
        "targets": targets,
        "merged": text,
    }


def dropped(finding):
    return verdict("discard") | {"finding": finding}


def verdicts(*given, summary=None):
    """One for each incoming claim, in order, unless a verdict names its own `claim`.

    Without `summary`, the one that was sent is found sound.
    """

    def reply(request):
        known = request.data["known"]
        rulings = [
            one
            | {"claim": index if one["claim"] is None else one["claim"]}
            | {"targets": [_index(target, known) for target in one["targets"]]}
            for index, one in enumerate(given, start=len(known))
        ]
        sent = request.data.get("summary", {}).get("text", "")
        answer = {"verdicts": rulings, "summary": sent if summary is None else summary}
        return message(json.dumps(answer))

    return reply


def _index(target, known):
    if isinstance(target, int):
        return target
    matches = [claim["index"] for claim in known if target in claim["text"]]
    assert matches, f"no known memory holds {target!r}"
    return matches[0]


def add_everything(request):
    return verdicts(*(verdict("add") for _ in request.data["incoming"]))


def confirm_repeats(request):
    """Confirm each claim whose very text is known already, and add the others."""
    known = {claim["text"]: claim["index"] for claim in request.data["known"]}
    texts = (claim["text"] for claim in request.data["incoming"])
    return verdicts(
        *(verdict("confirm", known[text]) if text in known else verdict("add") for text in texts)
    )


def cut_off(text='{"facts": [{"turns": [0], "quote": "I'):
    return message(text, stop_reason="max_tokens")


def refusal(text="I can't help with that."):
    return message(text, stop_reason="refusal")


def error(status, kind="api_error", text="Scripted.", *, code=None, retry_after=None):
    details = {"details": {"error_code": code}} if code else {}
    headers = {} if retry_after is None else {"retry-after": str(retry_after)}
    body = {"type": "error", "error": {"type": kind, "message": text, **details}}
    return Response(body, status, headers)


def rate_limited(retry_after=1):
    return error(429, "rate_limit_error", retry_after=retry_after)


def overloaded():
    return error(529, "overloaded_error")


def held(reply, *, until):
    """Give `reply` once the asyncio.Event `until` is set."""

    async def wait(_request):
        await until.wait()
        return reply

    return wait


class Script:
    """The replies to one kind of request: those queued, in order, and then `default`."""

    def __init__(self, default):
        self.default = default
        self.requests = []
        self._queued = deque()
        self._arrival = asyncio.Condition()

    def queue(self, *replies):
        self._queued.extend(replies)

    async def received(self, count=1):
        """Wait until this many requests have arrived, answered or not."""
        async with asyncio.timeout(30), self._arrival:
            await self._arrival.wait_for(lambda: len(self.requests) >= count)

    async def answer(self, request):
        reply = self._queued.popleft() if self._queued else self.default
        async with self._arrival:
            self.requests.append(request)
            self._arrival.notify_all()
        while not isinstance(reply, Response):
            reply = await reply if inspect.isawaitable(reply) else reply(request)
        return reply


class ClaudeStandIn:
    def __init__(self):
        self.reset()

    def reset(self):
        """Forget the scripts and the requests, for tests that share one server."""
        self.extract = Script(facts())
        self.judge = Script(add_everything)
        self.confirm = Script(means("nothing"))
        self.requests = []

    @asynccontextmanager
    async def extractor(self, **options):
        """The real extractor, pointed at this server."""
        extractor = ModelExtractor(
            Claude(**{"api_key": API_KEY, "base_url": self.url, "model": MODEL, **options})
        )
        try:
            yield extractor
        finally:
            await extractor.close()

    async def __aenter__(self):
        app = web.Application(client_max_size=32 * 1024**2)
        app.router.add_post("/v1/messages", self._serve)
        self._runner = web.AppRunner(
            app, access_log=None, handler_cancellation=True, shutdown_timeout=0.1
        )
        await self._runner.setup()
        await web.TCPSite(self._runner, "127.0.0.1", 0).start()
        self.url = f"http://127.0.0.1:{self._runner.addresses[0][1]}"
        return self

    async def __aexit__(self, *_):
        await self._runner.cleanup()

    async def _serve(self, http):
        request = Request(await http.json())
        self.requests.append(request)
        if rejected := _objection(http.headers, request.body):
            reply = error(*rejected)
        else:
            script = self.judge if "verdicts" in request.reply_fields else self.extract
            script = self.confirm if "means" in request.reply_fields else script
            reply = await script.answer(request)
        text = reply.body if isinstance(reply.body, str) else json.dumps(reply.body)
        headers = {"content-type": "application/json", **reply.headers}
        return web.Response(text=text, status=reply.status, headers=headers)


def _objection(headers, body):
    """The status, error type and message with which the request is refused, if it is."""
    bearer = headers.get("authorization", "").removeprefix("Bearer").strip()
    if not (bearer or headers.get("x-api-key")):
        return 401, "authentication_error", "An API key is required."
    if fault := next(_faults(headers, body), None):
        return 400, "invalid_request_error", fault
    if body["model"] not in MODELS:
        return 404, "not_found_error", f"model: {body['model']}"
    return None


def _faults(headers, body):
    if "anthropic-version" not in headers:
        yield "anthropic-version: header is required"
    yield from (f"{name}: field required" for name in REQUIRED - body.keys())
    yield from (f"{name}: not supported" for name in SAMPLING & body.keys())
    if not body["messages"] or body["messages"][-1]["role"] != "user":
        yield "messages: must end with a user message"
    config = body.get("output_config", {})
    if config.get("effort") not in EFFORTS:
        yield "output_config.effort: unknown level"
    if "format" in config:
        schema = config["format"]["schema"]
        yield from _schema_faults(schema, schema.get("$defs", {}), within=())


def _schema_faults(schema, definitions, within):
    yield from (f"schema: {keyword} is not supported" for keyword in schema.keys() - KEYWORDS)
    if schema.get("type") == "object" and schema.get("additionalProperties") is not False:
        yield "schema: additionalProperties must be false"
    if schema.get("minItems", 0) > 1:
        yield "schema: minItems must be 0 or 1"
    if "format" in schema and schema["format"] not in FORMATS:
        yield "schema: this format is not supported"
    if "$ref" in schema:
        name = schema["$ref"].removeprefix("#/$defs/")
        if name in within or name not in definitions:
            yield "schema: $ref must be local and not recursive"
        else:
            yield from _schema_faults(definitions[name], definitions, (*within, name))
    children = [
        *schema.get("properties", {}).values(),
        *schema.get("anyOf", ()),
        *schema.get("allOf", ()),
        *([schema["items"]] if "items" in schema else ()),
    ]
    for child in children:
        yield from _schema_faults(child, definitions, within)
