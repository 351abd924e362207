from itertools import pairwise

import numpy as np
import pytest

from multivec import Parallel, Text
from multivec.data.io.naming import name_languages
from multivec.engines.corpus.encode import encode
from multivec.engines.training.links import learn_links


@pytest.fixture
def encoded(tmp_path_factory):
    def run(*sources, max_words=10**6):
        return encode(
            name_languages(sources), tmp_path_factory.mktemp("ids"), tokenizer="words", threads=1, max_words=max_words
        )

    return run


def learn(corpus, threads):
    return learn_links(corpus, corpus.vocabularies, None, threads)


def parallel(rows, **options):
    return Parallel([row[:2] for row in rows], langs=("xx", "aa"), **options)


def links_of(side, reverse=False):
    lines = (side.links[begin:end].tolist() for begin, end in pairwise(side.lines.starts))
    return [{(j, i) if reverse else (i, j) for i, j in enumerate(line) if j >= 0} for line in lines]


def test_both_sides_get_the_true_links_in_scratch_files(cipher, encoded):
    rows = cipher.pairs(1500)
    first, second = learn(encoded(parallel(rows)), 1)[0].parts[0].sides
    assert cipher.error(links_of(first), rows) < 0.03
    assert cipher.error(links_of(second, reverse=True), rows) < 0.03
    assert isinstance(first.links, np.memmap)
    assert first.links.dtype == np.int32


def test_any_number_of_threads_gives_the_same_bits(cipher, encoded, monkeypatch):
    monkeypatch.setattr("multivec.engines.alignment.sampling._BATCH_TOKENS", 2000)
    corpus = encoded(parallel(cipher.pairs(600)))
    (one, pairs), (other, again) = learn(corpus, 1), learn(corpus, 3)
    np.testing.assert_equal(pairs["xx", "aa"].arrays(), again["xx", "aa"].arrays())
    np.testing.assert_array_equal(one.parts[0].sides[0].links, other.parts[0].sides[0].links)


def test_a_reversed_part_shares_the_tables_and_a_text_gets_no_links(cipher, encoded):
    rows, few = cipher.pairs(1000), cipher.pairs(5, seed=1)
    backwards = Parallel([row[1::-1] for row in few], langs=("aa", "xx"))
    third = Parallel([row[:2] for row in few], langs=("xx", "bb"))
    corpus, pairs = learn(encoded(parallel(rows), Text(["some text"], lang="xx"), backwards, third), 2)
    assert list(pairs) == [("xx", "aa"), ("xx", "bb")]
    assert corpus.parts[1].sides[0].links is None
    assert cipher.error(links_of(corpus.parts[2].sides[1]), few) < 0.1


def test_given_links_are_kept(cipher, encoded, tmp_path):
    (tmp_path / "links").write_text("0-3\n" * 20)
    corpus, _ = learn(encoded(parallel(cipher.pairs(20), links=tmp_path / "links")), 1)
    assert links_of(corpus.parts[0].sides[0]) == [{(0, 3)}] * 20


def test_empty_sides_and_words_past_the_cap(cipher, encoded):
    rows = [("", "", set()), ("alone", "", set()), *cipher.pairs(800), ("", "один", set())]
    corpus = encoded(parallel(rows), max_words=200)
    assert (corpus.parts[0].sides[0].lines.tokens == -1).any()
    links = links_of(learn(corpus, 1)[0].parts[0].sides[0])
    assert links[0] == links[1] == links[-1] == set()
    assert cipher.error(links, rows) < 0.08


@pytest.mark.parametrize(("count", "length"), [(150, 150), (12, 3000)])
def test_a_corpus_of_long_pairs_only(cipher, encoded, count, length):
    rows = cipher.pairs(count, lengths=(length, length))
    assert cipher.error(links_of(learn(encoded(parallel(rows)), 1)[0].parts[0].sides[0]), rows) < 0.15
