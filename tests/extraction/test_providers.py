"""Claude on Bedrock and Vertex AI, and OpenAI-compatible servers, each through its real SDK."""

import json
import logging
import os
import traceback

import pytest
from aiohttp import web
from cryptography.hazmat.primitives.asymmetric import rsa
from cryptography.hazmat.primitives.serialization import Encoding, NoEncryption, PrivateFormat

from callmemory.errors import BadReplyError, ExtractionError, SetupError, UnavailableError
from callmemory.extraction.model import facts
from callmemory.service import _extractor
from callmemory.settings import Settings
from gateway.doctor import vendors
from tests.extraction.scripts import call
from tests.support import claude as reply

MARKER = "zanzibar"
CALL = call(f"I live in {MARKER}.")
NOTES = json.dumps(
    {
        "language": "en",
        "secrets": [],
        "requests": [],
        "facts": [reply.fact("Lives abroad", quote="I live", turns=[0])],
        "summary_turns": [],
        "summary": "",
        "resolved": None,
    }
)


def chat(content, finish_reason="stop", **message):
    choice = {"message": {"role": "assistant", "content": content, **message}}
    usage = {"prompt_tokens": 100, "completion_tokens": 20}
    return reply.Response({"choices": [choice | {"finish_reason": finish_reason}], "usage": usage})


class Provider:
    """Gives its replies in order, and the last one from then on."""

    def __init__(self):
        self.replies, self.requests = [], []

    async def serve(self, request):
        if request.path == "/token":
            return web.json_response({"access_token": "minted", "expires_in": 3600})
        if request.path == "/refusing":
            return web.json_response({"error": "invalid_grant"}, status=400)
        self.requests.append((request.path, request.headers, await request.json()))
        answer = self.replies.pop(0) if len(self.replies) > 1 else self.replies[0]
        return web.json_response(answer.body, status=answer.status)


@pytest.fixture
async def provider(monkeypatch, tmp_path):
    """No SDK may find real credentials, or ask a metadata server for some."""
    for name in [name for name in os.environ if name.startswith(("AWS_", "GOOGLE_", "CLOUD"))]:
        monkeypatch.delenv(name)
    for name in (
        "AWS_CONFIG_FILE",
        "AWS_SHARED_CREDENTIALS_FILE",
        "BOTO_CONFIG",
        "CLOUDSDK_CONFIG",
    ):
        monkeypatch.setenv(name, str(tmp_path / "none"))
    monkeypatch.setenv("AWS_EC2_METADATA_DISABLED", "true")
    monkeypatch.setenv("NO_GCE_CHECK", "true")
    stand_in, app = Provider(), web.Application()
    app.router.add_post("/{path:.*}", stand_in.serve)
    runner = web.AppRunner(app, access_log=None)
    await runner.setup()
    await web.TCPSite(runner, "127.0.0.1", 0).start()
    stand_in.url = f"http://127.0.0.1:{runner.addresses[0][1]}"
    yield stand_in
    await runner.cleanup()


@pytest.fixture
def use(provider, monkeypatch, tmp_path):
    """Sets the variables that the docs give for a provider."""

    def setting(name, *, token_path="token", **changes):
        account = tmp_path / "account.json"
        if name == "vertex":
            account.write_text(json.dumps(service_account(f"{provider.url}/{token_path}")))
        variables = {
            "bedrock": {
                "CALLMEMORY_CLAUDE_PROVIDER": "Bedrock",
                "CALLMEMORY_CLAUDE_MODEL": "eu.anthropic.claude-haiku-5-5",
                "ANTHROPIC_BEDROCK_BASE_URL": provider.url,
                "AWS_REGION": "eu-west-1",
                "AWS_ACCESS_KEY_ID": "made-up-id",
                "AWS_SECRET_ACCESS_KEY": "made-up-secret",
            },
            "vertex": {
                "CALLMEMORY_CLAUDE_PROVIDER": "vertex",
                "ANTHROPIC_VERTEX_BASE_URL": provider.url,
                "ANTHROPIC_VERTEX_PROJECT_ID": "acme",
                "CLOUD_ML_REGION": "eu",
                "GOOGLE_APPLICATION_CREDENTIALS": str(account),
            },
            "openai": {
                "CALLMEMORY_EXTRACTOR": "openai",
                "CALLMEMORY_OPENAI_MODEL": "local",
                "OPENAI_BASE_URL": f"{provider.url}/v1",
            },
        }
        for variable, value in (variables[name] | changes).items():
            if value:
                monkeypatch.setenv(variable, value)
        provider.replies = [chat(NOTES) if name == "openai" else reply.message(NOTES)]
        return Settings.load()

    return setting


def service_account(token_uri):
    key = rsa.generate_private_key(65537, 2048)
    pem = key.private_bytes(Encoding.PEM, PrivateFormat.PKCS8, NoEncryption())
    return {
        "type": "service_account",
        "project_id": "acme",
        "client_email": "agent@acme.example",
        "private_key": pem.decode(),
        "token_uri": token_uri,
    }


async def extract(settings):
    extractor = _extractor(settings, embedder=None)
    try:
        return await extractor.extract(CALL)
    finally:
        await extractor.close()


@pytest.mark.parametrize(
    ("name", "path", "credential"),
    [
        ("bedrock", "/model/eu.anthropic.claude-haiku-5-5/invoke", "Credential=made-up-id/"),
        (
            "vertex",
            "/projects/acme/locations/eu/publishers/anthropic/models/claude-haiku-5-5:rawPredict",
            "Bearer minted",
        ),
        ("openai", "/v1/chat/completions", "Bearer"),
    ],
)
async def test_each_gets_the_same_prompt_and_schema(provider, use, caplog, name, path, credential):
    caplog.set_level(logging.DEBUG)

    found = await extract(use(name))

    ((asked, headers, body),) = provider.requests
    assert ([fact.text for fact in found.facts], found.usage.input_tokens) == (
        ["Lives abroad"],
        100,
    )
    assert asked == path
    assert credential in headers["Authorization"]
    assert json.dumps(facts.PROMPT) in json.dumps(body)
    assert '"required": ["language", "secrets", "requests", "facts"' in json.dumps(body)
    assert MARKER not in caplog.text


@pytest.mark.parametrize("name", ["bedrock", "vertex", "openai"])
async def test_the_doctor_has_each_read_a_call(provider, use, name):
    settings = use(name)
    assert "fits the schema" in await vendors.model(settings)

    provider.replies = [reply.Response({"message": MARKER}, 403)]
    with pytest.raises(ExtractionError, match="may not use this model"):
        await vendors.model(settings)


@pytest.mark.parametrize(
    ("name", "changes", "named"),
    [
        ("bedrock", {"CALLMEMORY_CLAUDE_MODEL": None}, "CALLMEMORY_CLAUDE_MODEL"),
        ("bedrock", {"AWS_REGION": None}, "AWS_REGION"),
        ("vertex", {"CLOUD_ML_REGION": None}, "CLOUD_ML_REGION"),
        ("vertex", {"ANTHROPIC_VERTEX_PROJECT_ID": None}, "ANTHROPIC_VERTEX_PROJECT_ID"),
        ("openai", {"OPENAI_BASE_URL": None, "OPENAI_API_KEY": "made-up"}, "OPENAI_BASE_URL"),
        ("openai", {"CALLMEMORY_OPENAI_MODEL": None}, "CALLMEMORY_OPENAI_MODEL"),
    ],
)
async def test_a_missing_setting_is_named_before_anything_is_sent(use, name, changes, named):
    with pytest.raises(SetupError, match=named):
        _extractor(use(name, **changes), embedder=None)


@pytest.mark.parametrize(
    ("name", "changes"),
    [
        ("bedrock", {"AWS_SECRET_ACCESS_KEY": None}),
        ("vertex", {"token_path": "refusing"}),
    ],
)
async def test_unusable_cloud_credentials_count_as_a_rejected_key(provider, use, name, changes):
    # The SDK keeps a session, with its credentials, for each region.
    settings = use(name, AWS_REGION="eu-west-2", **changes)

    with pytest.raises(ExtractionError) as raised:
        await extract(settings)

    assert (raised.value.code, provider.requests) == ("model_key_rejected", [])


def problem(status, kind):
    return reply.Response({"error": {"type": kind, "message": MARKER}}, status)


@pytest.mark.parametrize(
    ("answer", "kind", "code"),
    [
        (problem(429, "insufficient_quota"), ExtractionError, "model_billing"),
        (problem(429, "requests"), UnavailableError, "model_rate_limited"),
        (problem(503, "unavailable_error"), UnavailableError, "model_unavailable"),
        (problem(400, "exceed_context_size_error"), ExtractionError, "model_bad_request"),
        (chat(None, refusal=MARKER), ExtractionError, "model_refused"),
        (chat(f"Sure! {MARKER}"), BadReplyError, "model_reply_malformed"),
        (chat(MARKER, "length"), BadReplyError, "model_reply_cut_off"),
        (reply.Response({"choices": []}), BadReplyError, "model_reply_malformed"),
        (reply.Response({"choices": [{"text": MARKER}]}), BadReplyError, "model_reply_malformed"),
        (reply.Response({"answer": MARKER}), BadReplyError, "model_reply_malformed"),
        (chat([MARKER]), BadReplyError, "model_reply_malformed"),
    ],
)
async def test_a_servers_failure_is_named_and_silent(provider, use, answer, kind, code):
    settings = use("openai")
    provider.replies = [answer]

    with pytest.raises(kind) as raised:
        await extract(settings)

    assert raised.value.code == code
    assert MARKER not in "".join(traceback.format_exception(raised.value))


def notes(**changes):
    return chat(json.dumps(json.loads(NOTES) | changes))


async def test_a_server_is_told_how_much_the_call_can_hold(provider, use):
    await extract(use("openai"))

    schema = provider.requests[0][2]["response_format"]["json_schema"]["schema"]
    lists = {name: part.get("maxItems") for name, part in schema["properties"].items()}
    assert (lists["facts"], lists["secrets"], lists["summary_turns"]) == (3, 3, 1)
    assert schema["$defs"]["Request"]["properties"]["turn"]["maximum"] == 0
    assert schema["properties"]["summary"]["maxLength"] == 600


@pytest.mark.parametrize(("repeats", "honoured"), [(1, 1), (2, 1), (3, 0)])
async def test_requests_that_only_the_bound_stopped_delete_nothing(
    provider, use, repeats, honoured
):
    settings = use("openai")
    request = {"turn": 0, "quote": "I live", "means": "stop", "about": ""}
    provider.replies = [notes(requests=[request] * repeats)]
    provider.replies += [chat('{"means": "stop"}'), chat('{"means": "nothing"}')]

    assert len((await extract(settings)).requests) == honoured


@pytest.mark.parametrize(("given", "taken"), [("English", "en"), ("", "en"), ("pt-BR", "pt")])
async def test_a_language_that_is_no_code_does_not_switch_checks_off(provider, use, given, taken):
    settings = use("openai")
    provider.replies = [notes(language=given)]

    assert (await extract(settings)).paraphrase.language == taken
