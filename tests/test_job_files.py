"""`Classifier.load` and `Index.load` open their own kind of file, and say what any other file is."""

from pathlib import Path

import pytest

from multivec import Classifier, Index, InputError

STORED = Path(__file__).parent / "data" / "models"


def test_each_opens_its_own_kind():
    assert isinstance(Classifier.load(STORED / "classifier-4.multivec"), Classifier)
    assert isinstance(Index.load(STORED / "index-4.multivec"), Index)


@pytest.mark.parametrize(
    ("kind", "name", "message"),
    [
        (Classifier, "index-4.multivec", "holds a search index, not a classifier; .*Index.load"),
        (Classifier, "format-4.multivec", "holds a model, not a classifier; .*Model.load"),
        (Classifier, "format-4.json", "holds text, not a classifier; make a classifier"),
        (Index, "classifier-4.multivec", "holds a classifier, not a search index; .*Classifier.load"),
        (Index, "format-1.multivec", "holds a model, not a search index; .*Model.load"),
        (Index, "missing.multivec", "missing.multivec"),
    ],
)
def test_another_kind_is_refused_by_name(kind, name, message):
    with pytest.raises(InputError, match=message):
        kind.load(STORED / name)
