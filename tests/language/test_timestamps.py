from datetime import date

import pytest

from callmemory.language.timestamps import possible_moments


@pytest.mark.parametrize(
    ("text", "order", "days"),
    [
        ("Thu 3rd SEPT. 2026", None, {date(2026, 9, 3)}),
        ("September 3, 2026", "dmy", {date(2026, 9, 3)}),
        ("03/09/2026", None, {date(2026, 9, 3), date(2026, 3, 9)}),
        ("03/09/2026", "mdy", {date(2026, 3, 9)}),
        ("31 September 2026", None, set()),
        ("September 2026", None, set()),
    ],
)
def test_every_day_that_a_cell_may_mean(text, order, days):
    assert {moment.date() for moment in possible_moments(text, order)} == days
