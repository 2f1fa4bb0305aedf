from datetime import date

import pytest

from callmemory.language.dates import mentions, resolve

TUESDAY = date(2026, 3, 10)


@pytest.mark.parametrize(
    ("said", "written"),
    [
        ("I'm away tomorrow", "I'm away on 11 March 2026"),
        ("I'm away until tomorrow", "I'm away until 11 March 2026"),
        ("I leave the day after tomorrow", "I leave on 12 March 2026"),
        ("It broke last night", "It broke on the night of 9 March 2026"),
        ("I fly on Friday", "I fly on Friday 13 March 2026"),
        ("I flew on Friday", "I flew on Friday 6 March 2026"),
        ("It's been down since Friday", "It's been down since Friday 6 March 2026"),
        ("I booked it for Friday", "I booked it for Friday 13 March 2026"),
        ("I'm back Tuesday", "I'm back on Tuesday 17 March 2026"),
        ("I'm off Friday next week", "I'm off on Friday 20 March 2026"),
        ("I'm off next Friday", "I'm off on Friday 13 March 2026"),
        ("I'm away next week", "I'm away in the week of 16 March 2026"),
        ("I'm away this weekend", "I'm away on the weekend of 14 March 2026"),
        ("I move in three days", "I move on 13 March 2026"),
        ("I moved two months ago", "I moved in January 2026"),
        ("I start next month", "I start in April 2026"),
        ("I married last June", "I married in June 2025"),
        ("I'm away the twelfth", "I'm away on 12 March 2026"),
        ("I'm being discharged on Friday", "I'm being discharged on Friday 13 March 2026"),
        ("I'm having it serviced on the 5th", "I'm having it serviced on 5 April 2026"),
        ("I was being treated on the 5th", "I was being treated on 5 March 2026"),
        ("I move on the 5th", "I move on 5 April 2026"),
        ("I moved on the 5th", "I moved on 5 March 2026"),
        ("I move on the twenty-first", "I move on 21 March 2026"),
    ],
)
def test_a_relative_date_is_written_out(said, written):
    assert resolve(said, TUESDAY) == written


@pytest.mark.parametrize(
    "said",
    [
        "I swim every Friday",
        "I swim on Fridays",
        "My day off is Friday",
        "My bins are collected on Friday",
        "I live on the 5th floor",
        "I pay on the 1st of every month",
        "I prefer the first",
        "My birthday is March 3rd",
        "I haven't flown in two years",
        "I leave on Friday 20 March",
        "I leave on 30 February",
    ],
)
def test_other_words_are_left_alone(said):
    assert resolve(said, TUESDAY) == said


def test_a_day_that_next_month_lacks_is_in_the_month_after():
    assert resolve("I move on the 30th", date(2026, 1, 31)) == "I move on 30 March 2026"


def test_a_bare_month_or_year_is_a_date_only_on_request():
    text = "in February, or during 2025"
    assert mentions(text, TUESDAY) == []
    found = mentions(text, TUESDAY, months_and_years=True)
    assert [m.reading.last for m in found] == [date(2026, 2, 28), date(2025, 12, 31)]


def test_the_29th_of_february_is_in_a_leap_year():
    (mention,) = mentions("I leave on 29 February", TUESDAY)
    assert mention.reading.first == date(2028, 2, 29)
