"""The text-level objective, and related pairs."""

import csv

import numpy as np
import pytest

import multivec
from multivec import InputError, Parallel, Related, Text, sample
from multivec.base.text.lines import Lines
from multivec.data.vectors.storage import unit
from multivec.engines.corpus.encoded import Side
from multivec.engines.training.text_level import constants
from multivec.engines.training.text_level.batches import PairSource, SpanSource
from multivec.engines.training.text_level.held_out import hold_out
from multivec.jobs.compact import compacted


def train(*sources, **settings):
    return multivec.train(*sources, **{"dim": 32, "epochs": 3, "seed": 1, "threads": 1, "progress": False} | settings)


def found_share(model, queries, documents, method=None):
    """The share of queries that are nearest to the document in their own row."""
    cosines = unit(model.embed(queries, method=method)) @ unit(model.embed(documents, method=method)).T
    return np.mean(cosines.argmax(axis=1) == np.arange(len(queries)))


def questions_and_answers(cipher, count, seed):
    """An answer shares no word with its question, so only pairs can connect the two."""
    return [row[:2] for row in cipher.pairs(count, seed)]


@pytest.fixture(scope="module")
def sentences():
    return sample.ENGLISH.read_text("utf-8").splitlines()


@pytest.fixture(scope="module")
def model(sentences):
    return train(Text(sentences, lang="en"), text_steps=150)


def test_a_part_of_a_text_finds_it_better_than_with_word_vectors(model, sentences):
    parts = [" ".join(sentence.split()[-4:]) for sentence in sentences]
    assert found_share(model, parts, sentences) > found_share(model, parts, sentences, "idf") + 0.1


def test_the_word_vectors_stay_close_to_those_of_a_run_without_it(model, sentences):
    without = train(Text(sentences, lang="en"), text_steps=0)
    centre = without.matrix().mean(axis=0)
    assert (unit(model.matrix() - centre) * unit(without.matrix() - centre)).sum(axis=1).min() > 0.96
    with pytest.raises(InputError, match="needs text-level vectors"):
        without.embed(["old gardens"], method="learned")


def test_a_seed_repeats_it_and_a_file_keeps_it(model, sentences, corpora, tmp_path):
    assert corpora.same_bits(model, train(Text(sentences, lang="en"), text_steps=150, threads=2))
    model.save(tmp_path / "a.multivec")
    texts = ["The gardeners sleep.", "An old dog"]
    np.testing.assert_array_equal(multivec.load(tmp_path / "a.multivec").embed(texts), model.embed(texts))
    np.testing.assert_array_equal(model.embed(texts[:1])[0], model.embed(texts)[0])
    assert (unit(multivec.Model(compacted(model.space)).embed(texts)) * unit(model.embed(texts))).sum(
        axis=1
    ).min() > 0.98


def test_a_text_stays_near_the_vectors_of_its_words():
    model = train(sample.ENGLISH, epochs=None)
    words = [word for word in model.words()[50:250] if word.isalpha()]
    neighbours = model.nearest(model.embed(words), k=3)
    assert np.mean([word in dict(found) for word, found in zip(words, neighbours, strict=True)]) > 0.9


def test_a_few_documents_keep_their_topics():
    with (sample.FOLDER / "tickets.csv").open(encoding="utf-8") as stream:
        texts, labels = zip(
            *((f"{row['subject']} {row['body']}", row["label"]) for row in csv.DictReader(stream)), strict=True
        )
    model, labels = train(texts, dim=None, epochs=None), np.array(labels)

    def share_with_like_neighbour(method):
        vectors = unit(model.embed(texts, method=method))
        return np.mean(labels[(vectors @ vectors.T - 2 * np.eye(len(texts))).argmax(axis=1)] == labels)

    assert share_with_like_neighbour("learned") > share_with_like_neighbour("idf") - 0.05


@pytest.mark.parametrize("settings", [{"preset": "paper"}, {"architecture": "cbow"}, {"documents": "dbow"}])
def test_other_kinds_of_run_do_without_it(sentences, settings):
    assert not train(sentences, epochs=1, **settings).space.has_text_vectors


def test_related_pairs_connect_texts_with_no_word_in_common(cipher, tmp_path):
    model = train(Related(questions_and_answers(cipher, 1500, seed=0)), epochs=1, text_steps=120)
    questions, answers = zip(*questions_and_answers(cipher, 100, seed=1), strict=True)
    assert found_share(model, questions, answers) > 0.8 > 0.1 > found_share(model, questions, answers, "idf")
    model.save(tmp_path / "a.multivec")
    gain = multivec.load(tmp_path / "a.multivec").info()["related"]
    assert gain["queries"] == 150 and gain["before"] < 0.05 and gain["after"] > 0.5


@pytest.mark.parametrize("text_steps", [0, 30])
def test_related_pairs_fine_tune_a_model(cipher, text_steps):
    pairs = questions_and_answers(cipher, 1500, seed=0)
    start = train([text for pair in pairs for text in pair], epochs=1, text_steps=text_steps)
    questions, answers = zip(*questions_and_answers(cipher, 100, seed=1), strict=True)
    tuned = train(Related(pairs), init=start, epochs=1, text_steps=120)
    assert found_share(tuned, questions, answers) > 0.8 > 0.1 > found_share(start, questions, answers)


def test_continuing_keeps_old_texts_in_place_and_freezing_keeps_them_exactly(model, sentences):
    new_text = Text(["the zebra grazes beside the old giraffe", "a giraffe runs from the young zebra"] * 20, lang="en")
    continued, frozen = train(new_text, init=model), train(new_text, init=model, freeze=True)
    old = model.embed(sentences)
    assert (unit(continued.embed(sentences)) * unit(old)).sum(axis=1).mean() > 0.98
    np.testing.assert_array_equal(frozen.embed(sentences), old)
    assert frozen.embed(["zebra"]).any() and frozen.space.has_text_vectors


def test_a_language_that_joins_a_frozen_model_meets_its_text_vectors(model, sentences):
    both = train(Parallel(sample.ENGLISH, sample.GERMAN), init=model, freeze=True, epochs=None)
    np.testing.assert_array_equal(both.embed(sentences, "en"), model.embed(sentences))
    cosines = unit(both.embed(sentences, "en")) @ unit(both.embed(sample.GERMAN, "de")).T
    assert np.mean(cosines.argmax(axis=1) == np.arange(len(sentences))) > 0.9


@pytest.mark.parametrize(
    "settings, message",
    [
        ({"text_steps": 0}, "turns off"),
        ({"documents": "dbow"}, "paragraph vectors"),
        ({"freeze": True}, "freeze keeps"),
    ],
)
def test_settings_that_would_waste_related_pairs_are_refused(model, settings, message):
    with pytest.raises(InputError, match=message):
        train(Related([("a b", "c d")]), init=model, **settings)


def test_spans_are_cut_from_their_own_documents():
    random = np.random.default_rng(0)
    lengths = np.append(random.integers(40, size=200), [3000, 257])
    source = SpanSource.of(Side("en", Lines.of_lengths(np.arange(lengths.sum()), lengths)), random)
    sizes = source.ends - source.begins
    assert sizes.sum() == lengths[lengths >= constants.MIN_DOCUMENT_TOKENS].sum()
    assert sizes.max() <= constants.MAX_DOCUMENT_TOKENS
    spans, rests = (side.lines for side in source.pairs(np.arange(len(source)), random))
    for number, (begin, end) in enumerate(zip(source.begins, source.ends, strict=True)):
        span, rest = (lines.take(np.array([number])).tokens for lines in (spans, rests))
        assert {*span, *rest} == {*range(begin, end)} and (np.diff(span) == 1).all()
        assert 0 < len(span) <= (end - begin) / 2


def test_a_held_out_text_is_in_no_training_pair():
    queries, answers = np.arange(600) % 200, np.arange(600) % 450
    sides = tuple(Side("en", Lines.of_lengths(tokens, [1] * 600)) for tokens in (queries, answers))
    training, held_out = hold_out(PairSource.of(sides), np.random.default_rng(0))
    assert len(training) == 540 and not {*queries[training.lines]} & {*held_out.queries.tokens}
    assert sorted(held_out.candidates.tokens) == [*range(450)]
    for query, is_partner in zip(held_out.queries.tokens, held_out.is_partner, strict=True):
        assert {*held_out.candidates.tokens[is_partner]} == {*answers[queries == query]}


def test_related_pairs_that_cannot_be_trained_get_a_warning(sentences):
    with pytest.warns(UserWarning, match="fewer than two of its pairs"):
        train(Related([(sentence, "") for sentence in sentences[:20]]))
