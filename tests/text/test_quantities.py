import pytest
from babel.numbers import format_compact_decimal, format_decimal
from hypothesis import given, settings
from hypothesis import strategies as st

from multivec.base.text.quantities import compare_quantities

LANGUAGES = ["ar", "de", "es", "fr", "hi", "ja", "ko", "pl", "pt", "ru", "th", "tr", "zh"]


def outcome(english, other, lang):
    """The kinds of mismatch, with ! for a certain one. The order of the sides must not matter."""
    forward, backward = (
        compare_quantities(english, other, ("en", lang)),
        compare_quantities(other, english, (lang, "en")),
    )
    kinds = [sorted(m.kind.name.lower() + "!" * m.is_certain for m in found) for found in (forward, backward)]
    assert kinds[0] == kinds[1]
    return " ".join(kinds[0])


@pytest.mark.parametrize(
    ("english", "other", "lang"),
    [
        ("1,250.5 kg", "1.250,5 kg", "de"),
        ("1250.50", "1\xa0250,5", "fr"),
        ("1,234,567", "12,34,567", "hi"),
        ("1,234,567", "1'234'567", "de-CH"),
        (".08%", "0,08 %", "ru"),
        ("2.5 mg", "2.5 mg", "de"),
        ("1,250 people", "1,250 Menschen", "de"),
        ("2.5 million", "2 500 000", "fr"),
        ("2 billion", "2 Milliarden", "de"),
        ("2 billion", "2 mil millones", "es"),
        ("$5m", "5 Mio. $", "de"),
        ("6.7 million", "6,7 миллионами", "ru"),
        ("5 to 10 million", "500万至1000万", "zh"),
        ("30,000 people", "3万人", "ja"),
        ("30,000 people", "3万人", "tgt"),
        ("120 million", "1億2000万", "ja"),
        ("50 million", "5千万", "ja"),
        ("over 33 million", "3300余万", "zh"),
        ("1.8 million", "18 लाख", "hi"),
        ("25 million", "2.5 करोड़", "hi"),
        ("120,000", "1 लाख 20 हजार", "hi"),
        ("5 million", "milioni 5", "sw"),
        ("on 03/10/2016 at 9:05", "am 10.3.2016 um 09.05", "de"),
        ("12/31/99", "31.12.1999", "de"),
        ("March 2, 2020", "2.3.2020", "de"),
        ("March 2, 2020", "2020年3月2日", "zh"),
        ("It may start in March.", "Начнётся в марте.", "ru"),
        ("at 5 pm", "um 17:00 Uhr", "de"),
        ("at 5:30 p.m.", "à 17 h 30", "fr"),
        ("pages 1,2,3", "Seiten 1, 2, 3", "de"),
        ("12 and 7", "٧ و １２", "ar"),
        ("the 1990s", "die 90er", "de"),
        ("the 1890s", "19世纪90年代", "zh"),
        ("in 2012", "พ.ศ. 2555", "th"),
        ("on 15 June 2012", "۲۶ خرداد ۱۳۹۱", "fa"),
        ("-1.5 °C", "−1,5 °C", "de"),
        ("-5 °C", "minus 5 Grad", "de"),
        ("-$5", "- 5 $", "fr"),
        ("5 -10 days", "5 bis 10 Tage", "de"),
        ("from 2019 to 2022", "2019年-2022年", "zh"),
        ("COVID-19", "Covid 19", "de"),
        ("COVID-19", "新冠肺炎", "zh"),
        ("b2b", "mp3", "de"),
        ("3 dogs", "drei Hunde", "de"),
        ("the 3rd day", "третий день", "ru"),
        ("twelve days", "12 jours", "fr"),
        ("$2.10", "2.1ドル", "ja"),
        ("it weighs 2.10", "es wiegt 2,1", "de"),
        ("version 2.0", "Version 2", "de"),
        ("5 miles", "8 km", "de"),
        ("5 miles", "5 Meilen (8 km)", "de"),
        ("5 to 10 miles", "8 bis 16 Kilometer", "de"),
        ("a 3-foot pole", "1 m", "de"),
        ("70 °F", "21 °C", "de"),
        ("14°F", "-10 °C", "de"),
        ("2,000 lbs", "900千克", "zh"),
        ("14 days", "2 Wochen", "de"),
        ("500 mg", "0,5 g", "de"),
        ("15 tons", "15 tonnes", "fr"),
        ("in 2019 in Wuhan", "в 2019 года", "ru"),
        ("£10", "10 фунтов", "ru"),
        ("0.5 mg", "500 mcg", "pt"),
        ("1½ tablets", "1,5 Tabletten", "de"),
        ("½ tablet", "eine halbe Tablette", "de"),
        ("page 1/2", "Seite 1 von 2", "de"),
        ("300,000 to 450,000", "300 à 450 000", "fr"),
        ("1,000 IU", "1000 UI", "fr"),
    ],
)
def test_the_same_quantities(english, other, lang):
    assert outcome(english, other, lang) == ""


@pytest.mark.parametrize(
    ("english", "other", "lang", "expected"),
    [
        ("12", "21", "de", "number!"),
        ("1.5", "15", "de", "number!"),
        ("1.5 mg", "1.500 mg", "de", "number!"),
        ("5 mg", "5000 mg", "de", "number!"),
        ("5 mg", "5000 mg", "tgt", "number!"),
        ("20 mg", "20.000 mg", "de", "number!"),
        ("250 mg", "0,25 mg", "de", "number!"),
        ("0.5 ml", "5 ml", "de", "number!"),
        ("0.25", "25", "de", "number!"),
        ("1,250.5", "1.250,6", "de", "number!"),
        ("1 of 1", "1 von 9", "de", "number!"),
        ("X200", "X300", "de", "number!"),
        ("5", "17", "de", "number!"),
        ("GIMP 2.10", "GIMP 2.1", "de", "number!"),
        ("20.5 million", "20,5 Milliarden", "de", "number!"),
        ("1 billion", "1 Billion", "de", "number!"),
        ("80 billion yuan", "80亿元", "zh", "number!"),
        ("1.8 million", "1.8 लाख", "hi", "number!"),
        ("5 miles", "8 Meilen", "de", "number!"),
        ("1,000,000", "1.000", "de", "number!"),
        ("2.2", "2", "de", "number!"),
        ("2,000 lbs", "900 Kilo", "de", "number"),
        ("5 million", "5", "de", "number"),
        ("1,250 mg", "1,250 mg", "de", "number"),
        ("-5", "5", "de", "number"),
        ("from -5 to 10", "von 5 bis -10", "de", "number number"),
        ("5 miles", "9 km", "de", "number"),
        ("70 °F", "31 °C", "de", "number"),
        ("$2,400", "1.730 Euro", "de", "number"),
        ("5 mg", "5 g", "de", "unit!"),
        ("5 mg", "5 г", "ru", "unit!"),
        ("a 14-day stay", "14 mois", "fr", "unit!"),
        ("14 days", "14个月", "zh", "unit!"),
        ("5 miles", "5 km", "tr", "unit!"),
        ("5 mg", "5 ml", "de", "unit"),
        ("$750", "750 €", "de", "unit"),
        ("four minutes", "4小时", "zh", "unit"),
        ("March 2", "2. Mai", "de", "date!"),
        ("It may have begun in March.", "depuis mai", "fr", "date!"),
        ("in September", "в октябре", "ru", "date!"),
        ("on Tuesday", "am Donnerstag", "de", "date"),
        ("Wait 30 seconds.", "Warten Sie.", "de", "missing"),
        ("Take 1250 mg", "50 mg einnehmen", "de", "number!"),
        ("In 2020 the dose was 21 mg", "2020 betrug die Dosis 12 mg", "de", "number!"),
        ("at 5 am", "um 17 Uhr", "de", "number"),
        ("Take 2 mg.", "Tome mg.", "pt", "missing"),
        ("500 mcg", "500 mg", "pt", "unit!"),
        ("1,000 IU", "1000 mg", "pt", "unit"),
        ("a fee of 5%", "uma taxa de 5 €", "pt", "unit"),
        ("at 5 pm", "στις 5 π.μ.", "el", "unit"),
        ("½ tablet", "2 comprimidos", "pt", "number!"),
        ("1½ tablets", "½ comprimido", "pt", "number!"),
        ("2 tablets every 8 hours", "8 comprimidos a cada 2 horas", "pt", "number"),
        ("125,000 yen", "125万円", "ja", "number!"),
        ("7.5 million", "7 millions et demi", "fr", "number"),
        ("50 km", "5 mil", "sv", "number"),
        ("30% off", "3割引き", "ja", "number"),
    ],
)
def test_a_mismatch(english, other, lang, expected):
    assert outcome(english, other, lang) == expected


@settings(derandomize=True, deadline=None, max_examples=150)
@given(st.integers(1, 999), st.integers(0, 9), st.sampled_from(LANGUAGES))
def test_any_number_as_cldr_writes_it_is_itself_and_not_a_thousand_times_as_much(digits, zeros, lang):
    number = digits * 10**zeros
    for written in (
        format_decimal(number, locale=lang),
        format_compact_decimal(number, format_type="long", locale=lang, fraction_digits=4),
    ):
        if any(map(str.isdigit, written)):  # French has "mille" for 1000.
            assert outcome(f"{number:,}", written, lang) == ""
            assert outcome(f"{number * 1000:,}", written, lang).startswith("number")


@settings(derandomize=True, deadline=None)
@given(st.text("0129,. amk%$-٣万", max_size=60), st.text("0129,. amk%$-٣万", max_size=60))
def test_any_text_agrees_with_itself_and_can_be_compared(first, second):
    assert compare_quantities(first, first, ("en", "en")) == []
    assert all(mismatch.first or mismatch.second for mismatch in compare_quantities(first, second, ("en", "ja")))


def test_a_text_of_thousands_of_numbers_only_has_its_digits_compared():
    numbers = " and ".join(map(str, range(5000)))
    assert (
        outcome(numbers, numbers, "de") == "" and outcome(f"{numbers} or 7777", f"{numbers} or 8888", "de") == "number"
    )
