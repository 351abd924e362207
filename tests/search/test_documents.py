import dataclasses

import pytest

from multivec import InputError, Model
from multivec.vectors.documents import Documents


@pytest.fixture
def model(small_model):
    return small_model


def words_of(neighbours):
    return [word for word, _ in neighbours]


def changed(model, **fields):
    return Model(dataclasses.replace(model.space, **fields))


def test_nearest_documents_go_by_id_if_there_are_ids(model):
    assert words_of(model.nearest_documents(document=0, k=2)) == [1, 2]
    assert model.nearest_documents(document=3) == []
    named = changed(model, documents=Documents(model.space.documents.vectors, ["1", "0", str(10**12), "x"]))
    assert words_of(named.nearest_documents(document=0, k=1)) == ["1"]
    assert words_of(named.nearest_documents(document=10**12, k=1)) == ["0"]
    for broken, document in ((model, 4), (model, -1), (named, 2), (changed(model, documents=None), 0)):
        with pytest.raises(InputError):
            broken.nearest_documents(document=document)
