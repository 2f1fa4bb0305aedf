"""The measures of whether memory works."""

from prometheus_client import REGISTRY

from tests.support.stack import agent

MEASURES = ("facts_recalled", "facts_stale", "agent_questions", "agent_questions_repeated")


def totals():
    return [REGISTRY.get_sample_value(f"callmemory_{name}_total") for name in MEASURES]


async def test_a_stale_fact_and_a_needless_question_are_counted(quick_api):
    await quick_api.add("ana", "My locker number is 4471", "I live in York")
    before = totals()
    await quick_api.call(
        "ana",
        agent("Is your locker number still 4471?"),
        "Yes.",
        agent("What is your locker number? And which size of towel?"),
        "I live in Leeds now.",
    )
    assert [after - earlier for after, earlier in zip(totals(), before, strict=True)] == [
        2,
        1,
        2,
        1,
    ]
