"""Nothing is kept without consent, and withdrawing it deletes."""

import os

import pytest

AUDIO = os.urandom(600_000)


async def upload(api, call_id, content=AUDIO):
    return await api.http.put(
        f"/v1/calls/{call_id}/audio", content=content, headers={"Content-Type": "audio/wav"}
    )


async def change(api, call_id, scope="call", **consent):
    changed = await api.post(f"/v1/calls/{call_id}/consent", {"consent": consent, "scope": scope})
    if changed["deletion_id"]:
        await api.deletion(changed["deletion_id"])
    return changed


@pytest.mark.parametrize("consent", [{}, {"memory": True}, {"transcript": True}, {"audio": True}])
async def test_each_class_needs_its_own_consent(quick_api, consent):
    call_id = (await quick_api.start("ana", consent=consent))["call_id"]
    await quick_api.say(call_id, "I have a cat.")
    assert (await upload(quick_api, call_id)).status_code == (200 if "audio" in consent else 403)
    await quick_api.finish(call_id)
    export = await quick_api.export("ana")
    (call,) = export["calls"]
    kept = {"memory": export["memories"], "transcript": call["transcript"], "audio": call["audio"]}
    assert {name for name, content in kept.items() if content} == set(consent)


async def test_the_jurisdiction_decides_only_what_the_call_leaves_open(embedded_stack):
    rules = {
        "US": {"memory": True, "audio": True},
        "US-CA": {"memory": True, "disclosure": "We take notes."},
    }
    api = await embedded_stack.api(policy={"consent": {"jurisdictions": rules}})
    texas = await api.start("ana", jurisdiction="us-tx", consent={"memory": False})
    assert texas["consent"] == {"memory": False, "transcript": False, "audio": True}
    assert "record this call" in texas["disclosure"]
    california = await api.start("ana", jurisdiction="US-CA", consent=None)
    assert (california["consent"]["audio"], california["disclosure"]) == (False, "We take notes.")
    assert not any((await api.start("ana", jurisdiction="DE", consent=None))["consent"].values())


async def test_consent_given_in_mid_call_covers_the_call(quick_api):
    call_id = (await quick_api.start("ana", consent={}))["call_id"]
    await quick_api.say(call_id, "I have a cat.")
    assert (await change(quick_api, call_id, memory=True))["deletion_id"] is None
    await quick_api.finish(call_id)
    assert await quick_api.texts("ana") == ["I have a cat"]


async def test_withdrawing_in_a_call_deletes_that_class_and_leaves_the_others(api):
    call_id = (await api.start("ana"))["call_id"]
    await api.say(call_id, "I have a cat.")
    await upload(api, call_id)
    await change(api, call_id, audio=False, transcript=False)
    assert (await upload(api, call_id)).status_code == 403
    await api.finish(call_id)
    (call,) = (await api.export("ana"))["calls"]
    assert (call["audio"], call["transcript"], await api.texts("ana")) == (
        None,
        None,
        ["I have a cat"],
    )


async def test_withdrawing_after_a_call_reaches_that_call_or_the_whole_user(api):
    await api.call("ana", "I live in Leeds.")
    call_id = (await api.call("ana", "I have a cat."))["call_id"]
    await change(api, call_id, memory=False)
    assert await api.texts("ana") == ["I live in Leeds"]
    await change(api, call_id, "user", memory=False)
    export = await api.export("ana")
    assert (export["memories"], export["summaries"]) == ([], [])
    assert all(call["transcript"] for call in export["calls"])


async def test_audio_is_streamed_both_ways_and_stored_sealed(stack, api):
    async def in_pieces():
        for start in range(0, len(AUDIO), 70_000):
            yield AUDIO[start : start + 70_000]

    call_id = (await api.start("ana"))["call_id"]
    before = set(await stack.gateway.audio.objects.list())
    await upload(api, call_id, b"an earlier take")
    assert (await upload(api, call_id, in_pieces())).json()["size"] == len(AUDIO)
    download = await api.http.get(f"/v1/calls/{call_id}/audio")
    assert (download.content, download.headers["content-type"]) == (AUDIO, "audio/wav")
    (path,) = set(await stack.gateway.audio.objects.list()) - before
    assert AUDIO[:32] not in await stack.gateway.audio.objects.get(path)


async def test_audio_past_the_limit_is_refused_and_nothing_stays(stack, api, monkeypatch):
    async def endless():
        for _ in range(4):
            yield AUDIO

    monkeypatch.setattr("callmemory.limits.AUDIO_BYTES", 2**20)
    call_id = (await api.start("ana"))["call_id"]
    before = await stack.gateway.audio.objects.list()
    for content in (AUDIO * 2, endless()):
        assert (await upload(api, call_id, content)).json()["code"] == "audio_too_large"
    assert (await upload(api, call_id, b"")).json()["code"] == "empty_audio"
    assert await stack.gateway.audio.objects.list() == before


async def test_a_chat_that_consents_after_the_greeting_becomes_a_guest(quick_api):
    for phone, status in ((None, "guest"), ("anonymous", "anonymous")):
        started = await quick_api.start(consent={}, phone=phone)
        assert started["caller"]["status"] == "anonymous"
        assert (await change(quick_api, started["call_id"], memory=True))["caller"][
            "status"
        ] == status
