"""The spine: a caller who rings twice is remembered, and can be forgotten."""


async def test_a_caller_is_remembered_and_then_forgotten(api):
    first = await api.call("ana", "I'm vegetarian.", "Call me in the mornings.")
    assert first["status"] == "done"
    assert len(first["added"]) == 2

    second = await api.start("ana")
    assert second["caller"]["status"] == "verified"
    assert not second["context"]["degraded"]
    assert "vegetarian" in second["context"]["text"]
    await api.request("PUT", f"/v1/calls/{second['call_id']}/audio", content=b"RIFF" * 200_000)
    assert (await api.http.get(f"/v1/calls/{second['call_id']}/audio")).content == b"RIFF" * 200_000
    await api.say(second["call_id"], "Only call me in the evenings from now on.")
    await api.finish(second["call_id"])
    assert "evenings" in (await api.recall("ana", "when should we call?"))["memories"][0]["text"]

    await api.delete("ana", "topic", about="vegetarian")
    assert "vegetarian" not in str(await api.export("ana"))

    receipt = (await api.delete("ana"))["receipt"]
    assert receipt["destroyed"]["audio"] == 1
    assert (await api.start("ana"))["context"]["text"] == ""
