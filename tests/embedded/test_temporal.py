import socket
from datetime import timedelta

import httpx
from temporalio.api.workflowservice.v1 import DescribeNamespaceRequest
from temporalio.client import Client, WorkflowExecutionStatus
from temporalio.common import SearchAttributeKey, SearchAttributePair, TypedSearchAttributes

from workers.embedded.temporal import TemporalServer


async def start_workflow(server, workflow_id, attribute):
    client = await Client.connect(server.address)
    pair = SearchAttributePair(SearchAttributeKey.for_keyword(attribute), "value")
    await client.start_workflow(
        "Any", id=workflow_id, task_queue="none", search_attributes=TypedSearchAttributes([pair])
    )


async def is_running(server, workflow_id):
    client = await Client.connect(server.address)
    description = await client.get_workflow_handle(workflow_id).describe()
    return description.status == WorkflowExecutionStatus.RUNNING


async def test_last_weeks_workflows_are_kept(temporal_server):
    client = await Client.connect(temporal_server.address)
    request = DescribeNamespaceRequest(namespace="default")
    config = (await client.workflow_service.describe_namespace(request)).config
    assert config.workflow_execution_retention_ttl.ToTimedelta() >= timedelta(days=14)


async def test_the_ui_serves_its_page_and_checks_for_no_new_version(temporal_server):
    async with httpx.AsyncClient(base_url=temporal_server.ui_url, trust_env=False) as ui:
        assert "<html" in (await ui.get("/")).text
        assert not (await ui.get("/api/v1/settings")).json().get("NotifyOnNewVersion")


async def test_workflows_survive_a_kill_a_taken_port_and_a_new_attribute(tmp_path):
    async with TemporalServer(tmp_path, keyword_attributes=["Phase"]) as server:
        address = server.address
        await start_workflow(server, "first", "Phase")
        await server.kill()
        assert (tmp_path / "temporal.db-wal").exists()
        await server.start()
        assert server.address == address
        assert await is_running(server, "first")

    host, port = address.split(":")
    with socket.create_server((host, int(port))):
        async with TemporalServer(tmp_path, keyword_attributes=["Phase", "Tenant"]) as server:
            assert server.address != address
            assert await is_running(server, "first")
            await start_workflow(server, "second", "Tenant")
