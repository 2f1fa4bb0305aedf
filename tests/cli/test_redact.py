import json

from tests.cli.commands import callmemory

CALL = """speaker,text
Agent,What's your PIN?
Customer,12:34
Agent,How can I help?
Customer,My record number is 447122. \x1b[2J Mine is 536221234.
"""


async def test_it_shows_each_removal_with_its_rule(tmp_path):
    call, policy = tmp_path / "call.csv", tmp_path / "policy.yaml"
    call.write_text(CALL)
    policy.write_text("redaction:\n  extra:\n    - {name: RECORD, cues: [record number]}\n")
    shown = await callmemory("redact", call, "--policy", policy)
    assert 'Turn 2, caller: [PIN]\n    [PIN] "12:34", by the question that it answers' in shown
    assert '[RECORD] "447122", by the words before it' in shown
    assert '"536221234", by a number that nothing explains' in shown
    assert "\x1b" not in shown


async def test_it_reads_tools_and_goes_on_after_a_faulty_call(tmp_path):
    tool = {"role": "tool", "name": "pay", "status": "ok", "arguments": {"cvv": 737}}
    calls = tmp_path / "calls.jsonl"
    lines = [{"turns": [tool]}, [], {"turns": [{"role": "caller", "text": "Hello."}]}]
    calls.write_text("\n".join(map(json.dumps, lines)))
    shown = await callmemory("redact", calls, status=1)
    assert '[SECURITY_CODE] "737", by the name of its field' in shown
    assert f"{calls}:2: failed." in shown
    assert f"{calls}:3: nothing to remove." in shown
