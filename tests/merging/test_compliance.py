"""Refusals, holds and what was forgotten outlast a merge, and a merge outlasts a restore."""

import asyncio

import pytest

from tests.cli.commands import callmemory
from tests.cli.test_replay import copy_database, workflows_end
from tests.support.stack import EVERYTHING, Api, caller
from workflows.names import merge_workflow_id

CABIN, VAN = "I have a cabin in Tahoe", "I own a van"
either_way = pytest.mark.parametrize(("old", "new"), ["ab", "ba"])


async def refuse(api, user, **answers):
    changed = await api.request("PUT", f"/v1/users/{user}/consent", answers)
    return await api.deletion(changed["deletion_id"])


@either_way
async def test_a_refusal_carries_over_and_deletes_what_the_other_kept(quick_api, old, new):
    api = quick_api
    await refuse(api, "a", transcript=False, memory=True)
    await api.request("PUT", "/v1/users/b/consent", {"transcript": True})
    await api.call("b", f"{VAN}.")
    (deletion_id,) = (await api.merge(old, into=new))["deletion_ids"]

    assert (await api.deletion(deletion_id))["receipt"]["destroyed"]["transcripts"] == 1
    export = await api.export(new)
    assert (export["consent"]["transcript"], export["consent"]["memory"]) == (False, True)
    assert (export["calls"][0]["transcript"], await api.texts(new)) == (None, [VAN])


@either_way
@pytest.mark.parametrize("cause", ["refusal", "topic"])
async def test_a_data_key_cannot_delete_by_merging(embedded_stack, quick_api, old, new, cause):
    api, data = quick_api, await embedded_stack.api(quick_api.tenant, roles=["data"])
    for user in "ab":
        await api.add(user, CABIN)
    if cause == "refusal":
        await refuse(api, "a", memory=False)
    else:
        await api.delete("a", "topic", about="the cabin")

    answer = await data.http.post(f"/v1/users/{new}/merge", json={"from_user_id": old})

    assert (answer.status_code, answer.json().get("code")) == (403, "role_missing")
    assert (await api.texts("a"), await api.texts("b")) == ([], [CABIN])
    assert (await data.merge("b", into="c"))["deletion_ids"] == []


async def test_a_hold_carries_over_and_keeps_what_a_refusal_would_take(quick_api):
    api = quick_api
    await api.add("old", VAN)
    await api.request("PUT", "/v1/users/old/hold")
    since = (await api.export("old"))["held_since"]
    await refuse(api, "new", memory=False)
    (deletion_id,) = (await api.merge("old", into="new"))["deletion_ids"]

    assert (await api.export("new"))["held_since"] == since
    await api.deletion(deletion_id, "held")
    assert await api.texts("new") == []
    await api.request("DELETE", "/v1/users/new/hold")
    assert (await api.deletion(deletion_id))["receipt"]["destroyed"]["memories"] == 1


@either_way
async def test_what_one_had_forgotten_goes_from_the_other_too(quick_api, old, new):
    api = quick_api
    await api.add("a", CABIN)
    earlier = (await api.export("a"))["exported_at"]
    await api.call("b", f"{CABIN}.", f"{VAN}.")
    await api.delete("a", "topic", about="the cabin")
    begun = await api.post(f"/v1/users/{new}/merge", {"from_user_id": old})
    assert "Tahoe" not in str(await api.export(new))

    (deletion_id,) = begun["deletion_ids"]
    assert (await api.deletion(deletion_id))["receipt"]["destroyed"]["memories"] == 1
    late = {"call_id": "late", "started_at": earlier, "turns": [caller(f"{CABIN}.")]}
    identity = {"user_id": "b", "method": "login"}
    await api.post("/v1/imports", {**late, "identity": identity, "consent": EVERYTHING})
    await api.settled("late")
    assert "Tahoe" not in str(await api.export(new))
    assert await api.texts(new) == [VAN]


async def test_what_was_told_again_since_stays(quick_api):
    await quick_api.add("a", CABIN)
    await quick_api.delete("a", "topic", about="the cabin")
    await quick_api.add("b", CABIN)
    assert (await quick_api.merge("a", into="b"))["deletion_ids"] == []
    assert await quick_api.texts("b") == [CABIN]


async def test_an_earlier_erasure_of_one_leaves_the_others_call_in_progress(quick_api):
    await quick_api.start("new", call_id="c1")
    await quick_api.say("c1", f"{VAN}.")
    await quick_api.add("old", CABIN)
    await quick_api.delete("old")
    await quick_api.merge("old", into="new")
    await quick_api.finish("c1")
    assert await quick_api.texts("new") == [VAN]


async def test_a_replay_merges_again_and_each_deletion_takes_what_it_took(new_stack, tmp_path):
    data, backup = tmp_path / "data", tmp_path / "backup.db"
    replay = ("deletions", "replay", "--data", data)
    pairs = ("erased", "forgot", "old-erased-first", "new-erased-first", "held")
    kept = [[], [VAN], [CABIN, VAN], [CABIN], [CABIN, VAN]]
    async with new_stack(data=data) as stack:
        api = await stack.api()
        for pair in pairs:
            await api.add(f"{pair}-new", CABIN, VAN)
        await asyncio.gather(*(api.call(f"{pair}-old", f"{CABIN}.") for pair in pairs))
        await refuse(api, "held-old", audio=False)
        copy_database(data / "records.db", backup)

        deletions = await asyncio.gather(
            *(api.delete(f"{side}-erased-first-{side}") for side in ("old", "new"))
        )
        await api.request("PUT", "/v1/users/held-old/hold")
        for pair in pairs:
            merge = await api.merge(f"{pair}-old", into=f"{pair}-new")
            await stack.temporal.get_workflow_handle(merge_workflow_id(merge["merge_id"])).result()
        await api.request("PUT", "/v1/users/held-new/consent", {"audio": True})
        deletions.append(await api.delete("erased-old"))
        cabin = [m["id"] for m in await api.memories("forgot-new") if m["text"] == CABIN]
        deletions.append(await api.delete("forgot-new", "memories", memory_ids=cabin))
        assert deletions[-1]["memory_ids"] == cabin
        await workflows_end(stack, deletions)
    copy_database(backup, data / "records.db")
    assert "Made again: 5" in await callmemory(*replay)
    assert "Made again: 0" in await callmemory(*replay)

    async with new_stack(data=data) as stack:
        api = Api(stack.url, api.key, api.tenant)
        assert (await api.texts("erased-new"), await api.texts("forgot-old")) == ([], [VAN])
        for before in deletions:
            receipt = (await api.deletion(before["deletion_id"]))["receipt"]
            assert receipt["profile_id"] == before["receipt"]["profile_id"]
        await api.merged(merge)
        held = await api.export("held-old")
        assert (bool(held["held_since"]), held["consent"]["audio"]) == (True, None)
        assert (await api.export("erased-new"))["on_record_since"] is None

        await workflows_end(stack, deletions)
        await callmemory(*replay, "--all")
        for before in deletions:
            await api.deletion(before["deletion_id"])
        assert [await api.texts(f"{pair}-old") for pair in pairs] == kept
        assert len((await api.export("new-erased-first-new"))["calls"]) == 1
        await api.http.aclose()
