import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from multivec.base.text.numbers import unmatched_numbers


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("1,250.5 kg", "1.250,5 kg"),
        ("1250.50", "1\xa0250,5"),
        ("12,34,567", "1'234'567"),
        ("2.5 million", "2 500 000"),
        ("30,000 people", "3万人"),
        ("on 03/10/2016 at 9:05", "am 10.3.2016 um 09.05"),
        ("12/31/99", "31.12.1999"),
        ("at 5 pm", "um 17:00 Uhr"),
        ("pages 1,2,3", "Seiten 1, 2, 3"),
        ("12 and 7", "٧ و １２"),
        ("the 1990s", "die 90er"),
        ("-1.5 °C", "−1,5 °C"),
        ("-5 °C", "minus 5 Grad"),
        ("-$5", "- 5 $"),
        ("5 -10 days", "5 bis 10 Tage"),
        ("from 2019 to 2022", "2019年-2022年"),
        ("COVID-19", "Covid 19"),
        ("$2.10", "2.1ドル"),
        ("2.10 m", "2.1米"),
        ("it weighs 2.10", "es wiegt 2,1"),
        ("version 2.0", "Version 2"),
        ("5 miles", "8 km"),
        ("5 to 10 miles", "8 bis 16 Kilometer"),
        ("a 3-foot pole", "1 m"),
        ("70 °F", "21 °C"),
        ("14°F", "-10 °C"),
        ("2,000 lbs", "900公斤"),
    ],
)
def test_the_same_numbers(first, second):
    assert unmatched_numbers(first, second) == unmatched_numbers(second, first) == (0, 0)


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("12", "21"),
        ("1.5", "15"),
        ("10", "100"),
        ("1,250.5", "1.250,6"),
        ("1 of 1", "1 von 9"),
        ("X200", "X300"),
        ("5", "17"),
        ("-5", "5"),
        ("from -5 to 10", "von 5 bis -10"),
        ("1.5度", "温度为-1.5度"),
        ("GIMP 2.10", "GIMP 2.1"),
        ("5 miles", "9 km"),
        ("5 miles", "8 Meilen"),
        ("6 feet", "1,5 m"),
        ("70 °F", "31 °C"),
    ],
)
def test_a_changed_number(first, second):
    assert all(unmatched_numbers(first, second)) and all(unmatched_numbers(second, first))


def test_a_number_that_may_be_spelt_out_or_be_part_of_a_word():
    assert unmatched_numbers("3 dogs", "drei Hunde") == (1, 0)
    assert unmatched_numbers("b2b", "7abibi mp3") == (0, 1)


@settings(derandomize=True, deadline=None)
@given(st.text("0129,. a٣", max_size=60), st.text("0129,. a٣", max_size=60))
def test_any_text_agrees_with_itself(first, second):
    assert unmatched_numbers(first, first) == (0, 0) <= unmatched_numbers(first, second)
