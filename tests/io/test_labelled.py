from multivec.data.io.labelled import Labelled, LabelledTableOptions


def test_spellings_of_a_label_are_one():
    given = ["café", "café", "cafe\u0301", "Café.", "ｃａｆé", "a", "A", "...", ".."]
    rows = Labelled(["a text"] * len(given), given, LabelledTableOptions())
    list(rows.texts())
    names, labels, _ = rows.labels()
    assert [names[number] for number in labels.tokens] == ["café"] * 5 + given[5:]
