import dataclasses
from dataclasses import replace

import numpy as np
import pytest

import multivec
from multivec import Parallel, Text, sample
from multivec.base.text.lines import Lines
from multivec.data.settings import Settings
from multivec.data.vectors.vocabulary import Vocabulary
from multivec.engines.corpus.encoded import Corpus, Part, Side
from multivec.engines.training.fixed_settings import fixed_settings
from multivec.engines.training.recipe import Recipe


def corpus_of(**sizes):
    tokens = {lang: np.broadcast_to(np.int32(0), size) for lang, size in sizes.items()}
    parts = [Part((Side(lang, Lines(ids, np.array([0, len(ids)]))),)) for lang, ids in tokens.items()]
    return Corpus(parts, dict.fromkeys(sizes, Vocabulary(["a"])), "unicode")


def test_a_small_second_language_changes_nothing_for_the_first():
    alone, beside = (Recipe.of({}, corpus, None) for corpus in (corpus_of(en=10**7), corpus_of(en=10**7, de=2000)))
    assert beside.settings == replace(alone.settings, text_steps=0)  # The text level is for one language.
    assert (beside.min_counts, beside.samples) == ({"en": 5, "de": 1}, {"en": 2e-5, "de": 0.01})
    assert beside.repeats == (1, 5)


def test_what_the_user_sets_holds_for_every_language():
    recipe = Recipe.of({"epochs": 3, "min_count": 2, "sample": 0}, corpus_of(en=10**7, de=2000), None)
    assert (recipe.min_counts, recipe.samples, recipe.repeats) == ({"en": 2, "de": 2}, {"en": 0, "de": 0}, (1, 1))


@pytest.mark.filterwarnings("ignore:no parallel corpus connects")
def test_a_small_second_language_is_learned(corpora):
    model = multivec.train(Text(corpora.chained(100_000), lang="en"), Text(corpora.topical(300), lang="de"), dim=16)
    assert corpora.topic_accuracy(model.select("de")) > 0.9


@pytest.mark.parametrize("size", [1000, 10**8])
def test_the_paper_preset_is_word2vecs_defaults_whatever_the_corpus(size):
    fixed = fixed_settings({"preset": "paper", "window": 7}, None, parallel=False, related=False, has_links_file=False)
    expected = Settings(preset="paper", window=7, architecture="cbow", skip_linked=True)
    assert Recipe.of(fixed, corpus_of(en=size), None).settings == expected


def test_a_preset_is_nothing_but_its_settings(corpora):
    pairs = Parallel(sample.ENGLISH, sample.GERMAN)
    paper = multivec.train(pairs, preset="paper", seed=1, threads=1)
    plain = multivec.train(pairs, **dataclasses.asdict(paper.settings) | {"preset": None})
    assert corpora.same_bits(paper, plain)
