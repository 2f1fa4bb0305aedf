"""What each release stored and promised still holds."""

import copy
import json
import shutil

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from temporalio.client import WorkflowHistory
from temporalio.worker import Replayer

from callmemory.deletion import receipt
from callmemory.records.tables import metadata
from gateway.app import Gateway
from tests.compatibility.record import RELEASES
from tests.compatibility.surface import ApiComparison, command_line
from tests.support.stack import Api
from workers.connection import DATA_CONVERTER
from workflows.call import CallWorkflow
from workflows.deletion import DeletionWorkflow
from workflows.merge import MergeWorkflow
from workflows.retention import RetentionWorkflow


@pytest.fixture(params=sorted(RELEASES.iterdir()), ids=lambda folder: folder.name)
def release(request):
    return request.param


def saved(release, name):
    return json.loads((release / f"{name}.json").read_text())


def only_as_in(found, expected):
    """`found` without the fields that have been added since."""
    if isinstance(expected, dict) and isinstance(found, dict):
        return {
            name: only_as_in(found[name], inner)
            for name, inner in expected.items()
            if name in found
        }
    if isinstance(expected, list) and isinstance(found, list) and len(found) == len(expected):
        return list(map(only_as_in, found, expected))
    return found


async def test_its_workflow_histories_replay(release):
    workflows = [CallWorkflow, DeletionWorkflow, MergeWorkflow, RetentionWorkflow]
    replayer = Replayer(workflows=workflows, data_converter=DATA_CONVERTER)
    for workflow_id, history in saved(release, "histories").items():
        result = await replayer.replay_workflow(WorkflowHistory.from_json(workflow_id, history))
        assert result.replay_failure is None


async def test_its_records_open_whole_and_its_unfinished_work_finishes(
    release, new_stack, tmp_path
):
    expected = saved(release, "expected")
    async with new_stack(data=shutil.copytree(release / "records", tmp_path / "data")) as stack:
        api = Api(stack.url, expected["key"], "acme")
        async with api.http:
            for user, export in expected["exports"].items():
                del export["exported_at"]
                assert only_as_in(await api.export(user), export) == export
            for start, found in {"AN": ["ana"], "l": ["live"], "held": [], "erased": []}.items():
                users = (await api.get("/v1/users", q=start))["users"]
                assert [user["user_id"] for user in users] == found
            calls = (await api.get("/v1/calls", user_id="ana"))["calls"]
            assert "first" in {call["call_id"] for call in calls}
            assert (await api.http.get("/v1/calls/first/audio")).content == b"a recording"
            assert (await api.recall("ana", "where does she live?"))["memories"][0][
                "text"
            ] == "Lives in Leeds"
            key = receipt.load_public_key((await api.http.get("/v1/receipt-key")).content)
            receipt.verify(expected["exports"]["erased"]["deletions"][0]["receipt"], key)

            await api.finish("live")
            await api.post("/v1/calls/failed/retry")
            await api.settled("failed")
            assert await api.texts("live") + await api.texts("failed") == [
                "I own a van",
                "I own a boat",
            ]
            await api.request("DELETE", "/v1/users/held/hold")
            await api.deletion(expected["held_deletion"])
        replayed = await stack.gateway.ledger.replay()
        assert (replayed.deletions, replayed.fenced, replayed.restored) == (3, [], 0)
        async with stack.gateway.database.read() as records:
            assert (await records.audit.verify((await records.tenants.named("acme")).id))[1] == []


def test_its_api_is_not_broken(release):
    assert list(ApiComparison(saved(release, "openapi"), Gateway().openapi()).breaks()) == []


def test_its_commands_and_flags_are_still_there(release):
    assert set(saved(release, "commands")) <= set(command_line())


@pytest.mark.parametrize(
    "edit",
    [
        lambda api, _: api["paths"].pop("/v1/imports"),
        lambda _, schemas: schemas["StartCall"]["properties"].pop("phone"),
        lambda _, schemas: schemas["StartCall"].update(required=["phone"]),
        lambda _, schemas: schemas["SpeechTurn"]["properties"]["text"].update(maxLength=5),
        lambda _, schemas: schemas["Scope"]["enum"].remove("topic"),
        lambda _, schemas: schemas["Context"]["properties"]["tokens"].update(type="string"),
        lambda _, schemas: schemas["RecalledItem"]["required"].remove("text"),
    ],
)
def test_the_comparison_notices_a_break(release, edit):
    old = saved(release, "openapi")
    edit(new := copy.deepcopy(old), new["components"]["schemas"])
    assert list(ApiComparison(old, new).breaks())


async def test_the_migrations_give_the_schema_that_the_code_expects(stack):
    async with stack.gateway.database.engine.reading() as connection:
        differences = await connection.run_sync(
            lambda sync: compare_metadata(MigrationContext.configure(sync), metadata)
        )
    assert differences == []
