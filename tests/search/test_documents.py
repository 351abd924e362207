import dataclasses

import pytest

from multivec import InputError, Model
from multivec.data.vectors.documents import Documents


def words_of(neighbours):
    return [word for word, _ in neighbours]


def test_nearest_documents_go_by_id_if_there_are_ids(small_model):
    assert words_of(small_model.nearest_documents(document=0, k=2)) == [1, 2]
    assert small_model.nearest_documents(document=3) == []
    named = Model(
        dataclasses.replace(
            small_model.space, documents=Documents(small_model.space.documents.vectors, ["1", "0", str(10**12), "x"])
        )
    )
    assert words_of(named.nearest_documents(document=0, k=1)) == ["1"]
    assert words_of(named.nearest_documents(document=10**12, k=1)) == ["0"]
    for broken, document in (
        (small_model, 4),
        (small_model, -1),
        (named, 2),
        (Model(dataclasses.replace(small_model.space, documents=None)), 0),
    ):
        with pytest.raises(InputError):
            broken.nearest_documents(document=document)
