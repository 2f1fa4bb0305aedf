import math
from datetime import UTC, datetime

import pytest

from benchmarks.datasets.folders import require
from benchmarks.datasets.locomo import BLAND, Question
from benchmarks.datasets.longmemeval import Session, Update
from benchmarks.harness.api import RefusedError
from benchmarks.page import with_tables
from benchmarks.quality import longmemeval, reconciliation
from benchmarks.quality.spending import spending
from benchmarks.results import Result, Row, record
from benchmarks.speed.timing import SPOILED, alternate, ratio, timed
from callmemory.errors import SetupError
from callmemory.extraction.port import Action


async def test_a_degraded_or_refused_answer_is_never_timed_as_good():
    async def answer(is_good):
        return is_good

    async def refusal():
        raise RefusedError

    assert math.isfinite(await timed(answer(True)))
    assert await timed(answer(False)) == await timed(refusal()) == SPOILED

    ours, theirs = [0.001] * 9 + [SPOILED], [0.004] * 10
    median, tail = (ratio("Recall", ours, theirs, rank, at_most=0.5) for rank in (50, 95))
    assert (median.figure, median.verdict) == (0.25, "met")
    assert "1 of 20 degraded or failed" in median.detail
    assert (tail.figure, tail.verdict) == (None, "missed")
    assert ratio("Recall", theirs, ours, 95, at_most=0.5).verdict == "missed"


async def test_sides_alternate_and_the_first_round_is_dropped():
    clock = iter(range(6))

    async def side():
        return [next(clock)]

    assert await alternate(2, side, side) == [[2, 5], [3, 4]]


def test_a_question_is_put_three_turns_back_and_hit_by_any_cited_turn():
    question = Question("Where does Ana live?", frozenset({"D1:2", "D3:4"}))

    assert question.dialogue(BLAND)[-4] == {"role": "caller", "text": question.text}
    assert question.is_hit([{"turns": ["D1:1"]}, {"turns": ["D3:4"]}])
    assert not question.is_hit([{"turns": ["D1:22"]}])


@pytest.mark.parametrize(
    ("change", "action"),
    [
        ({}, Action.CONFIRM),
        ({"id": "other"}, Action.ADD),
        ({"retired_by": {"quote": "I sold it"}}, Action.RETIRE),
        ({"revisions": [{"reason": "updated"}]}, Action.UPDATE),
        ({"revisions": [{"reason": "replaced"}]}, Action.REPLACE),
    ],
)
def test_the_action_is_read_from_what_became_of_the_known_fact(change, action):
    memory = {"id": "known", "retired_by": None, "revisions": []} | change
    assert reconciliation.action_taken("known", {"memories": [memory], "discarded": []}) is action


def test_only_a_fact_that_is_still_true_can_be_wrongly_retired():
    labels = [Action.ADD, Action.ADD, Action.RETIRE, Action.DISCARD]
    taken = [Action.ADD, Action.REPLACE, Action.REPLACE, Action.DISCARD]
    right, lost, adds, *_ = reconciliation.score(labels, taken)

    assert (right.detail, lost.detail, adds.detail) == ("2 of 4", "1 of 3", "add 1, replace 1")


def test_an_update_counts_by_date_evidence_and_subject():
    def session(name, month):
        return Session(name, datetime(2023, month, 1, tzinfo=UTC), [], frozenset({2}))

    def memory(call_id, text):
        return {"id": text, "text": text, "evidence": [{"call_id": call_id, "turns": [2]}]}

    update = Update("1", "How many bikes do I ride?", "4", [session("new", 9), session("old", 2)])
    old, new = memory("old", "Rides 3 bikes"), memory("new", "Rides 4 bikes")
    aside = memory("new", "Likes tea")

    assert longmemeval.judge(update, [new], {new["id"]}) == (True, False)
    assert longmemeval.judge(update, [old, new], {new["id"]}) == (True, True)
    assert longmemeval.judge(update, [new, aside], {aside["id"]}) == (False, False)


def test_tokens_are_priced_and_failed_calls_shown():
    usage = {"requests": 2, "input_tokens": 3_000, "output_tokens": 400}
    states = [{"status": "done", "usage": usage}, {"status": "failed", "usage": {}}]
    failed, tokens, cost = spending("SGD", states, "claude-haiku-5-5")

    assert (failed.detail, tokens.figure, cost.figure) == ("1 of 2", 1_700, pytest.approx(0.25))
    assert spending("SGD", states, "another-model")[-1].figure is None


def test_a_measure_taken_alone_replaces_only_its_own_rows_of_the_page(tmp_path):
    for measure, figure in (("second", 2), ("first", 9), ("first", 1)):
        rows = [Row(name=measure, figure=figure, unit="ratio", at_most=1.5)]
        result = Result(rows=rows, seconds=1, quick=False)
        record(tmp_path / "speed.json", measure, result, ["first", "second"])
    page = with_tables("Before\n<!-- results: speed -->\nStale\n<!-- end -->\nAfter", tmp_path)

    assert page.splitlines()[4:6] == [
        "| first | at most 1.50x | 1.00x | met |  | `first` |",
        "| second | at most 1.50x | 2.00x | missed |  | `second` |",
    ]
    assert "Stale" not in page
    assert with_tables(page, tmp_path) == page


def test_missing_data_is_named_with_where_it_is_published(tmp_path):
    (tmp_path / "evi").mkdir()
    (tmp_path / "evi" / "turns.tsv").touch()

    with pytest.raises(SetupError, match="snap-research/locomo") as refusal:
        require(tmp_path, {"locomo", "evi"})
    assert "PolyAI" not in str(refusal.value)
