import json
import re
import shutil
from datetime import UTC, datetime
from pathlib import Path

import pytest

from gateway.api.requests import WholeCall
from gateway.importing.calls import Cell, DateOrder, Options
from gateway.importing.dates import moment_in
from gateway.importing.reading import read_batch
from gateway.importing.source import FILE_BYTES, InputError, Place

SAMPLES = Path(__file__).parent / "samples"
TURNS = [
    {"role": "agent", "text": "Thanks for calling. How can I help?"},
    {"role": "caller", "text": "Hello, it's Zoë. I'm vegetarian, and I prefer a window seat."},
    {"role": "agent", "text": "Noted. Anything else?"},
    {"role": "caller", "text": "No, that's all."},
]
KNOWN = {"user_id": "ana", "method": "login", "started_at": "2026-03-10", "consent": "yes"}
CUE = "WEBVTT\n\n00:01.000 --> 00:02.000\n"
ROWS = "call_id,speaker,text\n"


@pytest.fixture
def read(tmp_path):
    def read(files, columns=None, known=KNOWN, **defaults):
        for name, content in files.items():
            (tmp_path / name).parent.mkdir(exist_ok=True)
            (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return read_batch([tmp_path], None, Options(known | defaults, columns or {}))

    return read


def said(batch):
    assert [fault.reason for fault in batch.faults] == []
    return [(turn["role"], turn["text"]) for call in batch.calls for turn in call.body["turns"]]


def only_fault(batch):
    (fault,) = batch.faults
    return f"{fault.place.path.name}:{fault.place.line}: {fault.reason}"


def native(text="Hello", **fields):
    return json.dumps({"turns": [{"role": "caller", "text": text}], **fields}) + "\n"


def test_every_format_gives_the_same_turns_oldest_first_in_a_body_that_the_api_takes():
    batch = read_batch([SAMPLES], None, Options())

    assert batch.faults == []
    assert [call.owner.removeprefix("u-") for call in batch.calls] == (
        [
            "captions",
            "rows",
            "native",
            "native",
            "lens",
            "analytics",
            "deepgram",
            "assemblyai",
            "other",
        ]
    )
    for call in batch.calls:
        assert call.body["turns"] == TURNS
        assert WholeCall.model_validate(call.body).consent.memory


def test_derived_ids_never_change():
    ids = {call.place.path.name: call.id for call in read_batch([SAMPLES], None, Options()).calls}

    assert ids["captions.vtt"] == "import-ce993622c3e80897c5c284de"
    assert ids["native.jsonl"] == "import-9bef8f582c4e8cfc65456b5a"
    assert ids["lens.json"] == "contact-77"


def test_an_id_survives_a_move_a_new_name_a_correction_and_a_spreadsheet(tmp_path):
    shutil.copy(SAMPLES / "captions.vtt", tmp_path / "fixed.vtt")
    with (tmp_path / "fixed.vtt").open("a") as file:
        file.write("Goodbye.\n")
    (tmp_path / "manifest.csv").write_text(
        "File;User;Method;Date;Time;TZ;Consent;Caller\n"
        "FIXED.vtt;u-captions;Login;2 March 2026;2:05 PM;europe/london;TRUE;zoë\n"
    )

    (call,) = read_batch([tmp_path], None, Options()).calls

    assert call.id == "import-ce993622c3e80897c5c284de"


@pytest.mark.parametrize(
    "content",
    [
        '\ufeffsep=;\r\nCalls\r\n\r\nSPEAKER;Text\r\nCustomer;"Hi, you"\r\n;\r\nBot;Yes\r\nEnd',
        "Participant Role\tUtterance\rcaller \tHi,\u00a0you\ragent\tYes\r",
        'turn,who,message\n10,Sam,Yes\n9,client, "Hi,\nyou"\n',
        'role,who,text,time\nagent,Sam,Yes,2026-03-10T10:01Z\nuser,Al,"Hi, you",2026-03-10T10:00Z',
    ],
)
def test_a_csv_is_read_however_it_was_saved(read, content):
    assert said(read({"a.csv": content})) == [("caller", "Hi, you"), ("agent", "Yes")]


def test_a_column_with_another_heading_is_named_by_an_option(read):
    batch = read(
        {"a.csv": "Wer,Was,text\nKunde,Hallo,x\n"},
        {"speaker": "wer", "text": "Was"},
        caller="Kunde",
    )

    assert said(batch) == [("caller", "Hallo")]


@pytest.mark.parametrize(
    ("row", "reason"),
    [
        ("1,caller,Yes, please", "more cells"),
        ("5 Elm Road", "fewer cells"),
        (",caller,Yes", "call_id is empty"),
        ("1,,Yes", "speaker is empty"),
        ("1,Custmer,Yes", '"Custmer"'),
        ("1,caller," + "a" * 10_001, "at most 10,000"),
    ],
    ids=lambda value: value[:20],
)
def test_a_bad_row_leaves_out_its_whole_call_and_no_other(read, row, reason):
    batch = read({"a.csv": f"{ROWS}1,caller,Hi\n1,agent,Hi\n{row}\n2,caller,Hi\n"})

    assert only_fault(batch).startswith("a.csv:4:")
    assert reason in only_fault(batch)
    assert [call.id for call in batch.calls] == ["2"]


@pytest.mark.parametrize(
    ("name", "content", "reason"),
    [
        ("a.csv", f'{ROWS}1,caller,"Hi\n2,caller,Hi\n', "2: The row has an unmatched quote"),
        ("a.csv", "speaker,message,body\ncaller,a,b\n", "--column text="),
        ("a.csv", "user,speaker,text\nana,caller,a\nben,caller,b\n", '3: The user_id is "ben"'),
        ("a.csv", "date,speaker,text\n2026-01-01,caller,a\n2026-01-05,caller,b\n", "3: The date"),
        ("a.csv", "user,speaker,text\n1.23E+11,caller,a\n", "rounded"),
        ("a.csv", "consent,speaker,text\nmaybe,caller,a\n", "yes or no"),
        ("a.csv", "date,speaker,text\n2026-01-01 10:00,caller,a\n", "no time zone"),
        ("a.csv", "date,speaker,text\n2126-01-01,caller,a\n", "past call"),
        ("a.csv", f"{ROWS}1,caller,Zoë\n".encode("cp1252"), "2: The encoding is not UTF-8"),
        ("a.vtt", f"{CUE}<v Agent>Hi\n<v Ana>Hi\n", "5: It is not known which speaker"),
        ("a.vtt", f"{CUE}Hello\n", "4: The cue names no speaker"),
        ("a.vtt", f"{CUE}Caller: Hi\n\nand more\n", "6: This text is in no cue"),
        ("a.json", '{"audio_url": "x", "status": "error"}', 'status is "error"'),
        ("a.json", '{"results": {"utterances": [{"transcript": "a", "start": 0}]}}', "diarize"),
        ("a.json", "[" * 100_000, "not JSON"),
        ("a.json", "{}", "not from Contact Lens"),
        ("a.jsonl", "[\n" + native() + "]\n", "1: Each line must be one whole call"),
        ("a.jsonl", native(consnet={}), "1: consnet"),
        ("a.jsonl", native(started_at="2026-03-10T10:00"), "needs an offset"),
    ],
    ids=lambda value: value[-20:],
)
def test_what_cannot_be_read_for_certain_is_refused_with_its_cause(read, name, content, reason):
    batch = read({name: content})

    assert reason in only_fault(batch)
    assert batch.calls == []


@pytest.mark.parametrize("missing", ["user_id", "date", "consent", "method"])
def test_a_missing_detail_is_never_guessed(read, missing):
    row = {
        "user_id": "ana",
        "date": "2026-03-10",
        "consent": "yes",
        "method": "login",
        missing: "N/A",
    }
    manifest = f"file,{','.join(row)}\na.vtt,{','.join(row.values())}\n"

    batch = read({"a.vtt": f"{CUE}Caller: Hi\n", "manifest.csv": manifest}, known={})

    assert f"has no {missing}" in only_fault(batch)


def test_a_manifest_that_contradicts_the_file_or_itself_is_refused(read):
    batch = read(
        {
            "a.csv": "user,speaker,text\nana,caller,Hi\n",
            "b.vtt": f"{CUE}Caller: Hi\n",
            "manifest.csv": "file,user\na.csv,ben\nb.vtt,ana\nb.vtt,ben\ngone.vtt,cho\n",
        }
    )

    assert batch.calls == []
    assert [(f.place.path.name, f.place.line) for f in batch.faults] == [
        ("a.csv", 2),
        ("manifest.csv", 4),
    ]
    assert [place.line for place in batch.rows_without_files] == [5]


def test_a_row_is_not_lent_to_a_file_of_the_same_name_in_another_folder(read):
    call = f"{CUE}Caller: Hi\n"
    known = {name: value for name, value in KNOWN.items() if name != "user_id"}

    batch = read(
        {"a.vtt": call, "b/a.vtt": call, "manifest.csv": "file,user\na.vtt,ana\n"}, known=known
    )

    assert len(batch.calls) == 1
    assert "no user_id" in only_fault(batch)


def test_different_calls_under_one_id_are_both_refused_and_copies_count_once(read):
    lines = [native("a", call_id="1"), native("b", call_id="1"), *[native("c", call_id="2")] * 2]

    batch = read({"a.jsonl": "".join(lines)})

    assert [fault.place.line for fault in batch.faults] == [1, 2]
    assert [call.id for call in batch.calls] == ["2"]


def test_native_calls_of_one_user_on_one_day_stay_apart_and_outlive_a_bad_line(read):
    day = {"identity": {"user_id": "ana", "method": "login"}, "started_at": "2026-03-10"}

    batch = read({"a.jsonl": native("a", **day) + "{oops\n\n" + native("b", **day)})

    assert len({call.id for call in batch.calls}) == 2
    assert only_fault(batch).startswith("a.jsonl:2: This is not JSON")


def test_captions_with_prefixes_keep_a_colon_in_speech(read):
    captions = (
        f"{CUE}Speaker 1: Fish &amp; chips,\nand the address is: Elm Road\nSpeaker 2: Noted\n"
    )

    assert said(read({"a.vtt": captions}, caller="1")) == [
        ("caller", "Fish & chips, and the address is: Elm Road"),
        ("agent", "Noted"),
    ]


def transcribed(text, start):
    """Amazon Transcribe's items, in which only words have times."""
    items = []
    for token in re.findall(r"[\w']+|\S", text):
        item = {"type": "punctuation", "alternatives": [{"content": token}]}
        if token[0].isalpha():
            times = {"start_time": f"{start:.2f}", "end_time": f"{start + 0.3:.2f}"}
            item |= {"type": "pronunciation", **times}
            start += 0.4
        items.append(item)
    return items


def transcribe_job(**results):
    return json.dumps({"jobName": "a", "results": {"transcripts": [{"transcript": ""}], **results}})


ASKED, ANSWERED = transcribed("Hello, can I help?", 0), transcribed("Yes, I'm vegan.", 1)
BY_SPEAKER = {"spk_0": ASKED, "spk_1": transcribed("Yes, I'm vegan.", 3)}


@pytest.mark.parametrize(
    "results",
    [
        {"items": [i | {"speaker_label": s} for s, items in BY_SPEAKER.items() for i in items]},
        {
            "items": [item for items in BY_SPEAKER.values() for item in items],
            "speaker_labels": {
                "segments": [
                    {"speaker_label": speaker, "items": [i for i in items if "start_time" in i]}
                    for speaker, items in BY_SPEAKER.items()
                ]
            },
        },
        {
            "channel_labels": {
                "channels": [
                    {"channel_label": "ch_1", "items": ANSWERED},
                    {"channel_label": "ch_0", "items": ASKED},
                ]
            }
        },
    ],
    ids=["speakers", "speakers of an older job", "channels with crosstalk"],
)
def test_plain_amazon_transcribe_output(read, results):
    batch = read({"a.json": transcribe_job(**results)}, caller="1")

    assert said(batch) == [("agent", "Hello, can I help?"), ("caller", "Yes, I'm vegan.")]


def test_amazon_transcribe_output_without_speakers_names_its_own_options(read):
    assert "ShowSpeakerLabels" in only_fault(read({"a.json": transcribe_job(items=ASKED)}))


def test_half_an_emoji_is_left_out_and_the_rest_is_kept(read):
    batch = read({"a.jsonl": native("\ude00Hi 👋 \\ud83d \ud83d")})

    assert said(batch) == [("caller", "Hi 👋 \\ud83d ")]


def test_deepgram_words_on_two_channels_are_not_shuffled_by_crosstalk(read):
    def channel(*timed):
        words = [{"word": w, "start": at, "end": at + 0.3, "speaker": 0} for w, at in timed]
        return {"alternatives": [{"words": words}]}

    channels = [channel(("I'm", 0), ("not", 0.4), ("vegan", 0.8), ("bye", 5)), channel(("mm", 0.5))]

    batch = read({"a.json": json.dumps({"results": {"channels": channels}})}, caller="0")

    assert said(batch) == [("caller", "I'm not vegan"), ("agent", "mm"), ("caller", "bye")]


def test_a_file_past_the_limit_is_refused_by_its_size(read, tmp_path):
    with (tmp_path / "a.jsonl").open("wb") as file:
        file.truncate(FILE_BYTES + 1)

    assert "limit is 100 MiB" in only_fault(read({}))


def moment(text, order=None):
    return moment_in(Cell(text, Place(Path("a.csv"), 2)), order)


@pytest.mark.parametrize(
    "text",
    [
        "2026-03-17T14:05:00.000Z",
        "2026/03/17 16:05 +0200",
        "17.03.2026 14:05 UTC",
        "3/17/26 2:05 p.m. GMT",
        "Tuesday, March 17th, 2026 at 9:05 AM -05:00",
        "17-Mar-26 14:05Z",
        "20260317T140500Z",
        "1773756300000",
    ],
)
def test_spellings_of_one_moment(text):
    assert moment(text) == datetime(2026, 3, 17, 14, 5, tzinfo=UTC)


@pytest.mark.parametrize(
    "text", ["01/02/2026", "26-03-17", "46098", "March 2026", "17 March", "2026-03-17 14:05 CST"]
)
def test_a_date_that_leaves_doubt_is_refused(text):
    with pytest.raises(InputError):
        moment(text)


def test_the_date_order_settles_an_ambiguous_date():
    assert moment("01/02/2026", DateOrder.DMY).month == 2
    assert moment("01/02/2026", DateOrder.MDY).month == 1
