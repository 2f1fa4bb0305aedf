"""The vendor configuration in examples/webhooks. The other tests all run on its policy."""

import json
import re

import pytest
from elevenlabs.types import GetConvAiSettingsResponseModel, WebhookToolConfigInput
from pydantic import TypeAdapter
from retell.types.llm_response import GeneralToolCustomTool

from gateway.webhooks.tools import TOOLS
from tests.webhooks.platforms import EXAMPLES, PhoneCall


def configuration(name):
    return json.loads((EXAMPLES / f"{name}.json").read_text())


def parameters_by_tool(name):
    config = configuration(name)
    if name == "vapi":
        return {t["function"]["name"]: t["function"]["parameters"] for t in config["tools"]}
    if name == "retell":
        return {t["name"]: t["parameters"] for t in config["llm"]["general_tools"]}
    return {t["name"]: t["api_schema"]["request_body_schema"] for t in config["tools"]}


def test_the_tools_are_described_as_they_are(kind):
    described = parameters_by_tool(kind.name)
    assert described.keys() == TOOLS.keys()
    for name, tool in TOOLS.items():
        schema = tool.model_json_schema()
        assert described[name]["properties"].keys() == schema["properties"].keys()
        assert described[name].get("required") == schema.get("required")


async def test_the_urls_are_documented_routes_and_the_prompt_is_filled(platform):
    paths = (await platform.api.get("/openapi.json"))["paths"]
    text = (EXAMPLES / f"{platform.name}.json").read_text()
    urls = re.findall(r'https://memory\.example\.com([^"]+)', text)
    routes = {re.sub(r"callmemory_\w+", "{name}", url).replace("acme", "{tenant}") for url in urls}
    assert routes
    assert routes <= paths.keys()
    wanted = re.findall(r"\{\{(\w+)\}\}", (EXAMPLES / "prompt.txt").read_text())
    assert set(wanted) < (await platform.ring(PhoneCall())).keys()


def test_a_call_with_no_pre_call_request_has_a_value_for_every_variable():
    wanted = set(re.findall(r"\{\{(\w+)\}\}", (EXAMPLES / "prompt.txt").read_text()))
    started = configuration("elevenlabs")["call"]["conversation_initiation_client_data"]
    assert started["dynamic_variables"].keys() == wanted
    assert configuration("vapi")["call"]["assistantOverrides"]["variableValues"].keys() == wanted
    assert configuration("retell")["llm"]["default_dynamic_variables"].keys() == wanted


@pytest.mark.parametrize(
    ("shape", "given"),
    [
        (list[GeneralToolCustomTool], configuration("retell")["llm"]["general_tools"]),
        (list[WebhookToolConfigInput], configuration("elevenlabs")["tools"]),
        (GetConvAiSettingsResponseModel, configuration("elevenlabs")["settings"]),
    ],
)
def test_the_vendors_own_types_accept_it(shape, given):
    adapter = TypeAdapter(shape)
    assert adapter.dump_python(adapter.validate_python(given), exclude_unset=True) == given
