from dataclasses import replace

import numpy as np
import pytest

from multivec import InputError, Model
from multivec.data.vectors.storage import Storage, unit
from multivec.data.vectors.subwords import NgramIndex, Subwords
from multivec.engines.bitext import lexicon as module
from multivec.engines.bitext.lexicon import lexicon


def test_every_word_gets_its_translation_across_blocks(space, monkeypatch):
    monkeypatch.setattr(module, "_BLOCK_RESULTS", 64 * 500)
    assert [entry[:2] for entry in lexicon(space, "de", "en")] == [(f"d{row}", f"e{row}") for row in range(1200)]


def test_scores_are_csls(space):
    cosines = unit(space.languages["en"].vectors[:]) @ unit(space.languages["de"].vectors[:]).T
    csls = 2 * cosines - np.sort(cosines, 1)[:, -10:].mean(1)[:, None] - np.sort(cosines, 0)[-10:].mean(0)
    scores = [score for _, _, score in lexicon(space, "en", "de", k=3, limit=50)]
    np.testing.assert_allclose(scores, -np.sort(-csls[:50])[:, :3].ravel(), atol=1e-5)


def test_ranks_as_nearest_does(space):
    words, scores = zip(*Model(space).nearest("e5", "en", "de", k=7), strict=True)
    entries = list(lexicon(space, "en", "de", ["E5"], k=7))
    assert [entry[:2] for entry in entries] == [("E5", word) for word in words]
    assert [entry[2] for entry in entries] == pytest.approx(scores, abs=1e-5)


def test_a_threshold_only_removes(space):
    entries = list(lexicon(space, "en", "de", k=2, limit=100))
    kept = list(lexicon(space, "en", "de", k=2, limit=100, threshold=0.3))
    assert kept == [entry for entry in entries if entry[2] >= 0.3]
    assert 0 < len(kept) < len(entries)


def test_unknown_words_are_left_out_with_a_warning(space):
    with pytest.warns(UserWarning, match="1 of the words.*'nope'"):
        assert [entry[1] for entry in lexicon(space, "en", "de", words=["e1", "nope", "e2"])] == ["d1", "d2"]


def test_unseen_words_are_not_guessed_from_their_spelling(space):
    subwords = Subwords(NgramIndex(8, 3, 5), Storage(np.tile(space.languages["en"].vectors[9], (8, 1))))
    with pytest.warns(UserWarning, match="2 of the words.*left out.*'unseen', 'two words'"):
        entries = list(lexicon(replace(space, subwords=subwords), "en", "de", ["unseen", "e1", "two words", "unseen"]))
    assert [entry[:2] for entry in entries] == [("e1", "d1")]


@pytest.mark.parametrize(
    "options", [{"k": 0}, {"limit": -1}, {"threshold": float("nan")}, {"lang": "fr"}, {"words": ["d1"]}]
)
def test_bad_arguments_are_refused_at_the_call(space, options):
    with pytest.raises(InputError):
        Model(space).lexicon(**options)


def test_the_usual_translation_gains_by_its_links(cipher):
    first, usual, rare = cipher.first[0], cipher.second[0], "редко"
    rows = [(a, b.replace(usual, rare) if n % 9 == 0 else b) for n, (a, b, _) in enumerate(cipher.pairs(2000))]
    model = cipher.train(rows, epochs=3)
    listed = {word: score for _, word, score in model.lexicon("xx", "aa", [first], k=64)}
    by_vectors = dict(model.nearest(first, "xx", "aa", k=64))
    assert next(iter(listed)) == usual
    assert listed[usual] - by_vectors[usual] > 0.5 > listed[rare] - by_vectors[rare] > 0.1
