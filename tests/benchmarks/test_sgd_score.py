import json

from benchmarks.datasets.harper_valley import read_harper_valley
from benchmarks.datasets.sgd import read_sgd
from benchmarks.quality.sgd_score import Score, score


def turn(speaker, *acts, **frame):
    actions = [
        {"act": act, "slot": "time", "canonical_values": values, "values": values}
        for act, *values in acts
    ]
    return {"speaker": speaker, "utterance": "Words.", "frames": [{"actions": actions, **frame}]}


def booking(outcome, time):
    call = {"method": "ReserveRestaurant", "parameters": {"time": time, "seats": "2"}}
    return turn("SYSTEM", [outcome], service_call=call, service_results=[])


def test_a_dialogue_is_scored_against_its_own_acts(tmp_path):
    turns = [
        turn("SYSTEM", ["CONFIRM", "18:00"]),
        turn("USER", ["NEGATE"], ["INFORM", "19:00"]),
        booking("NOTIFY_FAILURE", "19:00"),
        booking("NOTIFY_SUCCESS", "20:00"),
    ]
    (tmp_path / "dev.jsonl").write_text(json.dumps({"dialogue_id": "1", "turns": turns}))
    (dialogue,) = read_sgd(tmp_path)

    assert [turn["status"] for turn in dialogue.turns if turn["role"] == "tool"] == ["error", "ok"]
    assert [each.reason for each in dialogue.labels.unsettled] == ["corrected", "failed"]
    assert score(["Table for 2 at 8 pm"], dialogue.labels) == Score(1, 1, 2, 0)
    assert score(["Table for 2 at 19:00"], dialogue.labels) == Score(1, 0, 2, 1)
    assert score(["Table for 12 at 20:00"], dialogue.labels) == Score(1, 0, 2, 0)


def test_a_recorded_call_is_read_in_either_transcription(tmp_path):
    segment = {"speaker_role": "caller", "start_timestamp_ms": 0}
    segments = [segment | {"human_transcript": "two", "transcript": said} for said in ("too", "")]
    (tmp_path / "transcript").mkdir()
    (tmp_path / "transcript" / "a.json").write_text(json.dumps(segments))

    assert read_harper_valley(tmp_path)[0].turns == [{"role": "caller", "text": "two"}] * 2
    assert read_harper_valley(tmp_path, "transcript")[0].turns == [
        {"role": "caller", "text": "too"}
    ]
