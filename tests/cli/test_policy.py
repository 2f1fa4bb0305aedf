"""The policy file, and the commands that apply and show it."""

import json
from pathlib import Path

import pytest

from callmemory.errors import CallMemoryError
from callmemory.tenants.policy import Policy
from gateway.policy_file import read_policy, show_policy
from tests.cli.commands import callmemory, data_of

EXAMPLE = Path(__file__).parents[2] / "examples" / "policy.yaml"
SECRET = "00123456789012345678"
BOMB = "a0: &a0 [x, x]\n" + "".join(f"a{i + 1}: &a{i + 1} [*a{i}, *a{i}]\n" for i in range(40))


@pytest.fixture
def read(tmp_path):
    def read(content, current=None):
        file = tmp_path / "policy.yaml"
        file.write_bytes(content if isinstance(content, bytes) else content.encode())
        return read_policy(file, current)

    return read


@pytest.mark.parametrize(
    ("text", "meant"),
    [
        ("{}", {}),
        ("---\nguests:\n---\n", {}),
        ("phone_region: NO", {"phone_region": "NO"}),
        ("consent:\n  jurisdictions:\n    no:\n", {"consent": {"jurisdictions": {"NO": {}}}}),
        ("guests: {enabled: No, hours: 010}", {"guests": {"enabled": False, "hours": 10}}),
        ('{\n\t"idle_minutes":\t1e1\n}', {"idle_minutes": 10}),
        ('authoritative_tools: [" book "]', {"authoritative_tools": ["book"]}),
        (f"platforms: {{vapi: {{secret: {SECRET}}}}}", {"platforms": {"vapi": {"secret": SECRET}}}),
        (
            json.dumps({"consent": {"default": {"disclosure": "Hi 👋 \\ud83d"}}}),
            {"consent": {"default": {"disclosure": "Hi 👋 \\ud83d"}}},
        ),
        (
            "consent: {default: &all {memory: on}, jurisdictions: {US: {<<: *all, audio: on}}}",
            {
                "consent": {
                    "default": {"memory": True},
                    "jurisdictions": {"US": {"memory": True, "audio": True}},
                }
            },
        ),
    ],
)
def test_a_file_is_read_as_it_was_meant(read, text, meant):
    assert read(text) == Policy.model_validate(meant)


def test_a_platforms_variables_keep_their_types(read):
    variables = "{a: 5, b: '5', c: true, d: NO, e: 007}"
    policy = read(f"platforms: {{elevenlabs: {{secret: {SECRET}, variables: {variables}}}}}")
    meant = {"a": 5, "b": "5", "c": True, "d": "NO", "e": "007"}
    assert policy.platforms.elevenlabs.variables == meant
    assert read(show_policy(policy), policy) == policy


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_the_example_reads_the_same_as_windows_saves_it(read, encoding):
    policy = read(EXAMPLE.read_text().replace("\n", "\r\n").encode(encoding))
    assert policy == read_policy(EXAMPLE, None)
    assert policy.consent.rule_for("NO").disclosure.startswith("Vi ")


@pytest.mark.parametrize(
    ("content", "told"),
    [
        ("# nothing\n", "is empty"),
        ("guests:\n  hours: 1\n  hours: 2", "line 3: 'hours' is given on line 2 too"),
        ("consent:\n jurisdictions:\n  de: {}\n  DE: {}", "line 4: 'DE' is given on line 3 too"),
        ("guests:\n\thours: 1", "line 2: YAML does not allow a tab"),
        ("guests:\n  hours:\xa01\n  enabled: no", "line 2: a no-break space"),
        ("\nretention-days: {}", "line 2: retention-days: is not a field. Did you mean retention_"),
        ("retention_days:\n  audio: 30d", "line 2: retention_days.audio: must be a plain number"),
        ("retention_days:\n  audio: true", "line 2: retention_days.audio: must be a plain number"),
        ("retention_days:\n  memory: 1.095", "1.095 is ambiguous. Write 1095"),
        ("authoritative_tools:\n", "authoritative_tools: has no value"),
        ("authoritative_tools:\n- a, b", "line 2: authoritative_tools.0: holds a comma"),
        ("identity: {methods: [caller_id]}", "caller_id can be forged"),
        ("platforms: {vapi: {secret: '${VAPI_WEBHOOK_SECRET}'}}", "not expanded"),
        ("platforms: {vapi: {secret: !env VAPI_WEBHOOK_SECRET}}", "tags are not supported"),
        ("guests: {}\n---\nguests: {}", "line 3: a second document"),
        ("timezone: Zürich".encode("cp1252"), "Save the file as UTF-8"),
        ("a: &a [*a]", "nested more than 20 deep"),
        pytest.param(BOMB, "over 20000 values", id="alias bomb"),
        pytest.param("- " * 100_000, "nested more than 20 deep", id="deep"),
        pytest.param("#" * 300_000, "over the limit of 256 KiB", id="huge"),
    ],
)
def test_a_refusal_names_the_file_and_the_cause(read, content, told):
    with pytest.raises(CallMemoryError) as refusal:
        read(content)
    assert "policy.yaml" in str(refusal.value)
    assert told in str(refusal.value)


@pytest.mark.parametrize("slip", ["secret: hunter2", "secret: hunter2: x", 'secret: "hunter2'])
def test_a_refusal_never_quotes_a_secret(read, slip):
    with pytest.raises(CallMemoryError) as refusal:
        read(f"platforms:\n  vapi:\n    {slip}\n")
    assert "hunter2" not in str(refusal.value)


async def test_a_shown_policy_is_applied_again_with_its_secrets(
    embedded_stack, quick_api, tmp_path
):
    where = ("--tenant", quick_api.tenant, *data_of(embedded_stack))
    file = tmp_path / "policy.yaml"
    file.write_text(f"{EXAMPLE.read_text()}platforms:\n  vapi:\n    secret: {SECRET}\n")
    assert "platforms.vapi.secret" in await callmemory("policy", "apply", file, *where)

    shown = await callmemory("policy", "show", *where)
    assert SECRET not in shown
    file.write_text(shown.replace("audio: 14", "audio: 7"))
    assert await callmemory("policy", "apply", file, "--dry-run") == file.read_text()
    applied = await callmemory("policy", "apply", file, *where)
    assert applied.splitlines()[1:] == ["  retention_days.audio"]
    policy = (await embedded_stack.gateway.access.tenant_named(quick_api.tenant)).policy
    assert (policy.platforms.vapi.secret, policy.retention_days.audio) == (SECRET, 7)

    other = ("--tenant", (await embedded_stack.api()).tenant, *data_of(embedded_stack))
    assert "has none to keep" in await callmemory("policy", "apply", file, *other, status=1)
