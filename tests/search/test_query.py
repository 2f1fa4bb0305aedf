from datetime import datetime, timedelta
from zoneinfo import ZoneInfo

import pytest

from callmemory.calls.conversation import Speech, ToolUse
from callmemory.language.words import content_stems
from callmemory.search.dates import periods_in
from callmemory.search.query import Query

ZONE = ZoneInfo("America/Los_Angeles")
TUESDAY_NIGHT = datetime(2026, 3, 10, 23, 30, tzinfo=ZONE)


def caller(text, **options):
    return Speech(role="caller", text=text, **options)


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("The CAFÉS", "cafe"),
        ("Mia’s children bought", "mia child buying"),
        ("I don't fly", "flew"),
        ("ＡＢ-１２", "ab 12"),
        ("Straße", "STRASSE"),
    ],
)
def test_forms_of_a_word_share_a_stem(one, other):
    assert content_stems(one) == content_stems(other) != []


@pytest.mark.parametrize(
    ("word", "sentence"),
    [("寿司", "私は寿司が好き"), ("猫", "我有一只猫"), ("서울", "서울에 살아요"), ("घर", "मेरा घर")],
)
def test_a_word_is_found_in_other_scripts(word, sentence):
    assert set() < set(content_stems(word)) <= set(content_stems(sentence))


@pytest.mark.parametrize(
    ("text", "start", "days"),
    [
        ("on 7 May, 2023", "2023-05-07", 1),
        ("MAY 7TH 2023", "2023-05-07", 1),
        ("the 7th of  May 2023", "2023-05-07", 1),
        ("in 2023-05-07", "2023-05-07", 1),
        ("Sept. 2024", "2024-09-01", 30),
        ("in February", "2026-02-01", 28),
        ("29 February", "2024-02-29", 1),
        ("during 2025", "2025-01-01", 365),
        ("yesterday", "2026-03-09", 1),
        ("last Tuesday", "2026-03-03", 1),
        ("last week", "2026-03-02", 7),
        ("two weeks ago", "2026-02-23", 7),
        ("ten days ago", "2026-02-28", 1),
        ("the twenty-first of May 2023", "2023-05-21", 1),
        ("this morning", "2026-03-10", 1),
        ("three months ago", "2025-12-01", 31),
    ],
)
def test_dates_are_read_in_the_callers_zone(text, start, days):
    period = periods_in(text, TUESDAY_NIGHT)[0]
    assert period.start == datetime.fromisoformat(start).replace(tzinfo=ZONE)
    assert period.end - period.start == timedelta(days=days)


@pytest.mark.parametrize(
    "text",
    [
        "May I ask April?",
        "order 2023",
        "31 June 2023",
        "2023-13-45",
        "9999-12-31",
        "today",
        "tomorrow",
    ],
)
def test_what_is_not_a_date(text):
    assert periods_in(text, TUESDAY_NIGHT) == ()


def test_pleasantries_keys_and_tools_are_nothing_to_search_for():
    turns = [
        Speech(role="agent", text="Good morning, how can I help?"),
        caller("Hello, yes, one moment please."),
        caller("1234", keypad=True),
        ToolUse(name="lookup", status="ok"),
    ]
    assert Query.from_turns(turns, TUESDAY_NIGHT) is None
    assert Query.from_turns([], TUESDAY_NIGHT) is None


def test_only_the_last_ten_turns_count():
    turns = [caller("Where is my parcel?"), *[caller("Okay.")] * 9]
    assert Query.from_turns(turns, TUESDAY_NIGHT) is not None
    assert Query.from_turns([*turns, caller("Okay.")], TUESDAY_NIGHT) is None
