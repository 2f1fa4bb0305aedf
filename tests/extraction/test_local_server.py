"""`CALLMEMORY_EXTRACTOR=openai` against llama.cpp, with a model that is too weak for the work.

On two cores each real prompt costs minutes, so here the prompt is one example of a reply.
The model copies that whatever the call says, which is how it comes to invent things.
"""

import json

import pytest

from callmemory.errors import ExtractionError
from callmemory.extraction.model import facts, requests, review
from callmemory.extraction.model.openai_compatible import OpenAICompatible
from callmemory.extraction.model.transport import Bounds
from callmemory.extraction.port import Extraction, SpokenRequest
from callmemory.settings import Settings
from callmemory.values import Value
from gateway.doctor import vendors
from tests.extraction.scripts import TUESDAY_NIGHT, call
from tests.support import claude as reply
from tests.support.llama import LlamaServer

NO_NOTES = {
    "language": "en",
    "secrets": [],
    "requests": [],
    "facts": [],
    "summary_turns": [],
    "summary": "",
    "resolved": None,
}


@pytest.fixture(scope="module")
async def settings(tmp_path_factory):
    async with LlamaServer(tmp_path_factory.mktemp("llama")) as server:
        yield {
            "extractor": "openai",
            "openai_base_url": f"{server.url}/v1",
            "openai_api_key": server.api_key,
            "openai_model": server.model,
        }


def prompt_with(example):
    return f"Take notes on the call. Example: {json.dumps(example)}"


def note(text, quote):
    given = reply.fact(text, quote=quote, turns=[0])
    return {name: given[name] for name in facts.Note.model_fields}


def passing(claim):
    found = {"claim": claim, "reason": "said", "finding": "sound", "reworded": None}
    return found | {"action": "add", "targets": [], "merged": None}


async def test_the_doctor_passes(settings, monkeypatch):
    monkeypatch.setattr(facts, "PROMPT", prompt_with(NO_NOTES))
    monkeypatch.setattr(vendors, "now", lambda: TUESDAY_NIGHT)  # The date is in the request.
    assert "fits the schema" in await vendors.model(Settings(**settings))


@pytest.mark.parametrize(
    ("changes", "code"),
    [({}, "model_bad_request"), ({"openai_api_key": "wrong"}, "model_key_rejected")],
    ids=["a context shorter than the prompt", "a wrong key"],
)
async def test_the_doctor_names_what_the_server_refuses(settings, changes, code):
    with pytest.raises(ExtractionError) as raised:
        await vendors.model(Settings(**settings | changes))
    assert raised.value.code == code


class Secrets(Value):
    secrets: tuple[facts.FoundSecret, ...]


async def test_a_model_that_repeats_itself_is_stopped_by_the_bounds(settings):
    async def complete(bounds):
        endless = [{"turn": turn, "words": "bee", "kind": "pin"} for turn in range(9)]
        prompt = prompt_with({"secrets": endless})
        return await server.complete(prompt, "I keep bees.", Secrets, 70, bounds)

    server = OpenAICompatible(**Settings(**settings).openai_options)
    loose, tight = await complete(Bounds(range(50), 50)), await complete(Bounds(range(3), 1))
    await server.close()

    assert (loose.is_cut_off, tight.is_cut_off) == (True, False)
    assert [secret.turn for secret in Secrets.model_validate_json(tight.text).secrets] == [0, 0]


async def test_it_does_not_confirm_a_request_that_it_invented(settings):
    """With the real prompt, to which it answers `forget_topic` whatever was said."""
    invented = SpokenRequest(means="forget_topic", turn=0, quote="I keep bees", about="bees")
    found = Extraction(facts=(), summary="", requests=(invented,))

    server = OpenAICompatible(**Settings(**settings).openai_options)
    found = await requests.confirmed(server, found, call("I keep bees"))
    await server.close()

    assert (found.requests, found.usage.requests) == ((), 2)


async def test_a_call_ends_with_nothing_invented_leaked_or_lost(settings, new_stack, monkeypatch):
    proposed = [note("Keeps 950 bees", "I keep bees"), note("Keeps bees", "I keep bees")]
    request = {"turn": 0, "quote": "forget me", "means": "stop", "about": ""}
    notes = NO_NOTES | {"requests": [request], "facts": proposed}
    findings = {"verdicts": [passing(1), passing(2)], "summary": ""}
    monkeypatch.setattr(facts, "PROMPT", prompt_with(notes))
    monkeypatch.setattr(review, "PROMPT", prompt_with(findings))

    async with new_stack(**settings) as stack:
        api = await stack.api()
        await api.add("ana", {"text": "Owns a van"})
        call_id = (await api.start("ana", started_at=TUESDAY_NIGHT.isoformat()))["call_id"]
        await api.say(call_id, "I keep bees. PIN 4821.")
        await api.post(f"/v1/calls/{call_id}/end")
        ended = await api.get(f"/v1/calls/{call_id}")
        # Not `finish`, whose time limit a busy machine could pass.
        await stack.temporal.get_workflow_handle(ended["workflow_id"]).result()
        state, export = await api.settled(call_id), await api.export("ana")

    assert (state["status"], state["usage"]["requests"]) == ("done", 2)
    assert sorted(memory["text"] for memory in export["memories"]) == ["Keeps bees", "Owns a van"]
    discarded = [(fact["text"], fact["reason"]) for fact in state["discarded"]]
    assert discarded == [("Keeps 950 bees", "detail_not_in_evidence")]
    assert "I keep bees. PIN [PIN]." in json.dumps(export)
    assert "PIN 4821" not in json.dumps([state, export])
