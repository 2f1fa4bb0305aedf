import pytest

from callmemory.extraction.builtin.judge.numbers import in_digits
from callmemory.language.numbers import numerals, readings


@pytest.mark.parametrize(
    ("said", "numbers"),
    [
        ("the Twenty-First", "21"),
        ("a hundred and five", "105"),
        ("two thousand and five hundred", "2500"),
        ("between twenty and five", "20 5"),
        ("a hundred and then two", "100 2"),
        ("nineteen eighty four", "19 84"),
        ("zero seven zero zero", "0 7 0 0"),
        ("twenty zero", "20 0"),
        ("twenty eleven", "20 11"),
        ("the twentieth two", "20 2"),
        ("fourty two, niner", "42 9"),
        ("two grand for three dozen", "2000 36"),
        ("1,250.50 or 7", "1250.50 7"),
        ("nothing and nobody", ""),
    ],
)
def test_the_numbers_of_a_text(said, numbers):
    assert [numeral.digits for numeral in numerals(said)] == numbers.split()


def test_a_number_knows_its_place():
    text = "About two hundred and six, and more"
    (numeral,) = numerals(text)
    assert text[numeral.start : numeral.end] == "two hundred and six"


@pytest.mark.parametrize(
    ("said", "number"),
    [("four double oh seven", "4007"), ("twelve dollars fifty", "12.5"), ("at noon", "12")],
)
def test_what_a_text_can_be_taken_to_state(said, number):
    assert number in readings(said)


@pytest.mark.parametrize(
    ("said", "written"),
    [
        ("the twenty-first", "the 21st"),
        ("March thirteenth", "13 March"),
        ("nineteen eighty four", "1984"),
        ("two thousand and five", "2,005"),
        ("zero seven one", "071"),
    ],
)
def test_the_judge_sees_one_value_in_words_and_in_digits(said, written):
    assert in_digits(said) == in_digits(written)
