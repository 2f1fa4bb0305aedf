"""Run as a program, this writes the table of word costs that it tests.

That also needs the package bpe-openai, which ships OpenAI's encodings.
"""

import base64
import random
import string
import textwrap
from collections import defaultdict
from functools import cache
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from tokenizers import Tokenizer

from callmemory.recall import tokens
from callmemory.recall.tokens import count_tokens, likely_cost_of
from callmemory.search.embedding import locate

TABLE = Path(tokens.__file__).with_name("token_costs.txt")
REFERENCES = (
    "openai-community/gpt2",
    "google-bert/bert-base-uncased",
    "google-bert/bert-base-cased",
    "google-bert/bert-base-multilingual-cased",
    "FacebookAI/xlm-roberta-base",
    "google-t5/t5-small",
    "HuggingFaceTB/SmolLM2-135M-Instruct",
)
ENGLISH = (
    "Prefers to be called in the evening, and wants invoices by email rather than by post. "
    "Booked a table for four at the Italian place near the station, and asked for a quiet corner."
)


@cache
def references():
    loaded = [Tokenizer.from_file(str(locate(name, ["tokenizer.json"]))) for name in REFERENCES]
    for tokenizer in loaded:
        tokenizer.no_truncation()
    return loaded


def most_tokens(text):
    return max(len(tokenizer.encode(text)) for tokenizer in references())


def listed_words():
    lines = TABLE.read_text().splitlines()
    return [word for line in lines if not line.startswith("#") for word in line.split()[1:]]


def drawn(alphabet, length=200):
    return "".join(random.Random(alphabet).choices(alphabet, k=length))


@pytest.mark.parametrize(
    "text",
    [
        ENGLISH,
        ENGLISH.upper(),
        ENGLISH.title(),
        "毎週金曜日の午後に電話してください。ピーナッツのアレルギーがあります。",
        "请在周五下午给我回电话，我对花生过敏。",
        "금요일 오후에 전화해 주세요",
        "Пожалуйста, перезвоните мне в пятницу",
        "يرجى الاتصال بي يوم الجمعة ﷺ",
        "कृपया मुझे शुक्रवार को फ़ोन करें",
        "กรุณาโทรกลับวันศุกร์",
        "Proszę zadzwonić w piątek do pana Przybylskiego",
        "👩‍👩‍👧‍👦🇯🇵 🥜❌ ㌀ ½",
        "4 1 1 1 0 9 8 7",
        "order ZX-48213/b, ref a1b2c3d4",
        "q",
        drawn(string.digits),
        drawn(string.ascii_lowercase + "    "),
        drawn(string.ascii_uppercase + " "),
        drawn(string.punctuation),
        drawn("".join(map(chr, range(0x3041, 0x30FF)))),
        base64.b64encode(random.Random(1).randbytes(150)).decode(),
    ],
    ids=lambda text: ascii(text[:8]),
)
def test_never_below_a_common_tokenizer(text):
    assert count_tokens(text) >= most_tokens(text)


@settings(derandomize=True, deadline=None, max_examples=200)
@given(st.text(min_size=1))
def test_never_below_on_any_text(text):
    assert count_tokens(text) >= most_tokens(text)


def test_never_below_on_listed_words_in_any_setting():
    chance, words = random.Random(7), listed_words()
    for _ in range(1000):
        text = "".join(
            chance.choice([" ", " ", " ", "-", "_", "\n", ", ", " (", "/", "'", "7", "é", ""])
            + chance.choice([str.lower, str.lower, str.title])(word)
            for word in chance.sample(words, 4)
        )
        assert count_tokens(text) >= most_tokens(text), text


@pytest.mark.parametrize(
    "text",
    [
        ENGLISH,
        "Préfère être appelée le soir, et veut ses factures par courriel plutôt que par la poste.",
        "Möchte abends angerufen werden und wünscht die Rechnungen per E-Mail statt per Post.",
        "Пожалуйста, перезвоните мне в пятницу вечером, днём я на работе.",
        "毎週金曜日の午後に電話してください。ピーナッツのアレルギーがあります。",
    ],
    ids=lambda text: ascii(text[:8]),
)
def test_the_estimate_is_near_a_multilingual_tokenizer(text):
    multilingual = references()[REFERENCES.index("FacebookAI/xlm-roberta-base")]
    actual = len(multilingual.encode(text, add_special_tokens=False))
    assert 0.8 * actual <= likely_cost_of(text) <= 1.4 * actual


def test_english_is_counted_closely():
    assert count_tokens(ENGLISH) <= 1.35 * most_tokens(ENGLISH)


def test_nothing_costs_nothing():
    assert count_tokens("") == 0


def write_table():
    from bpe_openai import get_encoding

    encoders = [*references(), get_encoding("cl100k_base"), get_encoding("o200k_base")]

    def added_tokens(lead, form):
        return max(len(each.encode(lead + form)) - len(each.encode(lead)) for each in encoders)

    gpt2, bert, *_, smol = (tokenizer.get_vocab() for tokenizer in references())
    in_gpt2, in_smol = ({t[1:].lower() for t in each if t[0] == "Ġ"} for each in (gpt2, smol))
    in_two = in_gpt2 & in_smol | (in_gpt2 | in_smol) & set(bert)
    by_costs = defaultdict(list)
    for word in sorted(in_two):
        if word.isascii() and word.isalpha():
            after_sign = max(added_tokens(f"a{sign}", word) for sign in "</_(\n-")
            costs = added_tokens("a", f" {word}"), added_tokens("a", f" {word.title()}"), after_sign
            by_costs["".join(str(max(1, cost)) for cost in costs)].append(word)
    lines = [
        "# Written by test_tokens.py. Three digits give the most tokens that each word on",
        "# the line takes: after a space, capitalised after a space, and after a sign.",
    ]
    for costs, words in sorted(by_costs.items()):
        lines += (f"{costs} {line}" for line in textwrap.wrap(" ".join(words), 96))
    TABLE.write_text("\n".join(lines) + "\n")


if __name__ == "__main__":
    write_table()
