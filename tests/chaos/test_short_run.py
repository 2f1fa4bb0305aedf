from tests.chaos.run import run


async def test_nothing_is_lost_doubled_foreign_or_back_after_each_process_is_killed(tmp_path):
    tally = await run(tmp_path, calls=30, faults=6, seed=1)
    assert tally.violations == []
    assert tally.counts["events"] > 30
    assert (tally.counts["calls"], tally.counts["deletions"] > 0) == (30, True)
    assert tally.counts["merges"] == 3
    assert sum(count for name, count in tally.counts.items() if name.startswith("kills")) == 6
