import json
import shutil
import socket
from pathlib import Path

from callmemory.errors import CallMemoryError
from tests.support.stack import caller, eventually

SAMPLES = Path(__file__).parent / "samples"
EXAMPLE = Path(__file__).parents[2] / "examples" / "import"


def call(call_id, text, user="ana", day=10, **fields):
    identity = {"identity": {"user_id": user, "method": "login"}} if user else {}
    return {
        "call_id": call_id,
        "started_at": f"2026-03-{day}T10:00:00Z",
        "consent": {"memory": True},
        "turns": [caller(text)],
        **identity,
        **fields,
    }


def write(folder, *calls):
    (folder / "calls.jsonl").write_text("".join(json.dumps(c) + "\n" for c in calls))
    return folder / "calls.jsonl"


async def remembered(api, user):
    return " ".join(await api.texts(user))


async def test_the_example_is_imported_once_and_a_correction_replaces_it(run, quick_api, tmp_path):
    first = await run(quick_api, EXAMPLE)
    memories = await quick_api.memories("ana")
    second = await run(quick_api, EXAMPLE)

    assert (first.exit_code, second.exit_code) == (0, 0)
    assert "2 imported, 0 replaced, 0 unchanged, 1 kept nothing, 0 failed." in first.stdout
    assert "0 imported, 0 replaced, 2 unchanged, 1 kept nothing, 0 failed." in second.stdout
    assert "vegetarian" in await remembered(quick_api, "ana")
    assert await quick_api.memories("ana") == memories
    assert await quick_api.memories("cho") == []

    booking = shutil.copytree(EXAMPLE, tmp_path / "copy") / "booking.vtt"
    booking.write_text(booking.read_text().replace("I'm vegetarian", "I live in Porto"))
    third = await run(quick_api, booking)

    assert "0 imported, 1 replaced" in third.stdout
    assert "Porto" in await remembered(quick_api, "ana")
    assert "vegetarian" not in await remembered(quick_api, "ana")


async def test_every_format_teaches_its_user(run, quick_api):
    result = await run(quick_api, SAMPLES)

    assert "9 imported" in result.stdout
    for user in ("captions", "rows", "native", "lens", "analytics", "deepgram", "assemblyai"):
        assert "vegetarian" in await remembered(quick_api, f"u-{user}")


async def test_calls_go_by_date_and_a_refused_one_stops_no_other(run, quick_api, tmp_path):
    file = write(
        tmp_path,
        call("late ?#%é", "I live in Porto.", day=20),
        call("spoofed", "I live in Rome.", identity={"user_id": "ana", "method": "caller_id"}),
        call("early", "I live in Leeds."),
        call("withheld", "I live in Oslo.", user=None, phone="anonymous"),
    )

    result = await run(quick_api, file)

    assert result.exit_code == 1
    assert "calls.jsonl:2: failed." in result.stderr
    assert "calls.jsonl:4: kept nothing. The caller is anonymous." in result.stdout
    assert "2 imported" in result.stdout
    (home,) = await quick_api.texts("ana")
    assert "Porto" in home


async def test_a_deleted_user_is_not_brought_back(run, quick_api, tmp_path):
    await run(quick_api, write(tmp_path, call("1", "I live in Leeds.")))
    await quick_api.delete("ana")

    result = await run(
        quick_api, write(tmp_path, call("1", "I live in York."), call("2", "I'm vegan."))
    )

    assert result.exit_code == 0
    assert result.stdout.count("A deletion covers this call.") == 2
    assert await quick_api.memories("ana") == []


async def test_a_correction_that_withdraws_consent_takes_the_memory_away(run, quick_api, tmp_path):
    await run(quick_api, write(tmp_path, call("1", "I live in Leeds.")))

    result = await run(
        quick_api, write(tmp_path, call("1", "I live in Leeds.", consent={"memory": False}))
    )

    async def forgotten():
        return not await quick_api.memories("ana")

    assert "There is no consent." in result.stdout
    await eventually(forgotten, seconds=20)


async def test_another_call_cannot_take_over_an_id(run, quick_api, tmp_path):
    await run(quick_api, write(tmp_path, call("1", "I live in Leeds.")))

    for other in ({"user": "ben"}, {"user": None}, {"day": 20}):
        result = await run(quick_api, write(tmp_path, call("1", "I'm vegan.", **other)))
        assert result.exit_code == 1
        assert "Leeds" in await remembered(quick_api, "ana")

    assert "1 replaced" in (await run(quick_api, tmp_path, "--redate")).stdout


async def test_without_a_worker_it_says_so_and_can_be_run_again(run, new_stack, tmp_path):
    file = write(tmp_path, call("1", "I live in Leeds."), call("2", "I'm vegan.", day=11))
    async with new_stack() as stack:
        api = await stack.api()
        await stack.stop_worker()
        stalled = await run(api, file, "--wait", "0.3")
        await stack.start_worker()
        resumed = await run(api, file)

        assert "Is a worker running" in str(stalled.exception)
        assert "2 unfinished" in stalled.stdout
        assert resumed.exit_code == 0
        assert len(await api.texts("ana")) == 2


async def test_a_wrong_key_or_address_stops_it_with_the_remedy(run, embedded_stack):
    api = await embedded_stack.api(roles=["data"])
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        for environment, remedy in (
            ({}, "role voice"),
            ({"CALLMEMORY_API_KEY": "wrong"}, "CALLMEMORY_API_KEY"),
            ({"CALLMEMORY_API_KEY": ""}, "keys create"),
            ({"CALLMEMORY_URL": "nowhere"}, "CALLMEMORY_URL"),
            ({"CALLMEMORY_URL": f"http://127.0.0.1:{deaf.getsockname()[1]}"}, "Start the service"),
        ):
            result = await run(api, EXAMPLE, **environment)
            assert isinstance(result.exception, CallMemoryError)
            assert remedy in str(result.exception)


async def test_a_dry_run_needs_no_service_and_shows_text_as_text(run, tmp_path):
    write(tmp_path, call("1", "[red]Hi\x1b[2J", identity={"token": "a.secret.jwt"}))
    (tmp_path / "\x1b[1m.vtt").write_text("nonsense")

    result = await run(None, tmp_path, "--dry-run")

    assert result.exit_code == 1
    assert r"caller> [red]Hi\x1b[2J" in result.stdout
    assert r"\x1b[1m.vtt:1: failed." in result.stderr
    assert "secret" not in result.output
    assert "1 to send, 1 failed" in result.stdout
