import pickle

import numpy as np
import pandas as pd
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

import multivec
from multivec.base.text.block import TextBlock
from multivec.base.text.tokenizers import locate, tokenize
from multivec.engines.bitext.aligner import TokenizedBlock


def test_unseen_pairs_in_both_directions(cipher, cipher_model):
    rows = cipher.pairs(200, seed=1)
    links = list(cipher_model.align([row[:2] for row in rows]))
    assert cipher.error(links, rows) < 0.03
    assert all(line == sorted(set(line)) for line in links)
    backwards = cipher_model.align([row[1::-1] for row in rows], "aa", "xx")
    assert [sorted((j, i) for i, j in line) for line in backwards] == links


def test_links_survive_saving_and_do_not_depend_on_the_batch(cipher, cipher_model, tmp_path):
    pairs = [row[:2] for row in cipher.pairs(20, seed=2)]
    cipher_model.save(tmp_path / "model.multivec")
    loaded = multivec.load(tmp_path / "model.multivec")
    assert [next(loaded.align([pair])) for pair in pairs] == list(cipher_model.align(pairs))


def test_links_count_words_and_clinging_punctuation_links_nothing(cipher, cipher_model):
    a, b = cipher.first[20:23], cipher.second[20:23]
    pair = f"{a[0].upper()}, {a[1]} {a[2]}.", f"{b[0]}, {b[2]} {b[1]}."
    assert list(cipher_model.align([pair, (pair[0].split(), pair[1].split())])) == [[(0, 0), (1, 2), (2, 1)]] * 2


def test_unknown_words_link_by_spelling(cipher, cipher_model):
    pair = f"{cipher.first[9]} Zürich 1848", f"{cipher.second[9]} 1848 Zurich"
    assert next(cipher_model.align([pair])) == [(0, 0), (1, 2), (2, 1)]


@pytest.mark.parametrize("name", ["cipher_model", "paper_model"])
def test_empty_sides_keep_their_place(request, name):
    model = request.getfixturevalue(name)
    assert list(model.align([("", ""), ("word", ""), ("", "word")])) == [[], [], []]
    assert list(model.align([("", "")])) == [[]]
    assert list(model.align([])) == []


def test_a_very_long_pair(cipher, cipher_model):
    rows = cipher.pairs(1, seed=3, lengths=(20_000, 20_000))
    assert cipher.error(cipher_model.align([rows[0][:2]]), rows) < 0.05


def test_a_long_pair_may_drift_from_its_diagonal(cipher, cipher_model):
    [(first, second, links)] = cipher.pairs(1, seed=3, lengths=(3000, 3000))
    [(preface, _, _)] = cipher.pairs(1, seed=4, lengths=(300, 300))
    row = f"{preface} {first}", second, {(i + 300, j) for i, j in links}
    assert cipher.error(cipher_model.align([row[:2]]), [row]) < 0.05


def test_a_script_without_spaces_is_linked_character_by_character(cipher):
    signs = {word: chr(0x4E00 + 2 * n) + chr(0x4E01 + 2 * n) for n, word in enumerate(cipher.second)}
    rows = [(a, " ".join(map(signs.get, b.split())), links) for a, b, links in cipher.pairs(1500)]
    model = cipher.train([(a, b.replace(" ", "")) for a, b, _ in rows[100:]])
    assert cipher.error(model.align([row[:2] for row in rows[:100]]), rows[:100]) < 0.05


def test_a_model_without_tables_aligns_by_its_vectors(cipher, paper_model):
    rows = cipher.pairs(100, seed=1)
    assert not paper_model.space.pairs
    assert cipher.error(paper_model.align([row[:2] for row in rows]), rows) < 0.1


@settings(derandomize=True, max_examples=60, deadline=None)
@given(
    st.lists(st.text("aÉe\u0301 \t\u00a0\u2000.'中Σ1", max_size=150), max_size=6), st.sampled_from(["words", "spaces"])
)
def test_batches_hold_the_tokenizers_tokens_and_their_words(texts, tokenizer):
    read = TokenizedBlock.of(TextBlock.of(texts), tokenizer)
    batch, words = read.batch, read.word_lines.positions.repeat(read.token_counts)
    for number, text in enumerate(texts):
        chosen = np.flatnonzero(batch.lines.line_ids == number)
        tokens = [batch.vocabulary.words[token] for token in batch.lines.tokens[chosen]]
        assert tokens == tokenize(text, tokenizer)
        assert words[chosen].tolist() == [i for i, word in enumerate(text.split()) for _ in tokenize(word, tokenizer)]


@settings(derandomize=True, max_examples=100, deadline=None)
@given(
    st.lists(
        st.lists(st.sampled_from([*"aÉ \t\xa0.'-中の1ﬁİ", "e\u0301", "&amp;", "ＡＢ", "😀"]), max_size=90).map("".join),
        max_size=4,
    )
)
@example(["ﬁ.e\u0301"])
def test_tokens_know_their_places(texts):
    block = "".join(f"{text}\n" for text in texts)
    spans = zip(*TokenizedBlock.of(TextBlock(block), "unicode").spans(block), strict=True)
    assert list(spans) == [(token.start, token.end) for token in locate(block)]


@pytest.mark.parametrize("step", [1, -1])
def test_spans_carry_a_word_across(cipher, cipher_model, step):
    first, second = cipher.first, cipher.second
    pair = f"  {first[0].upper()}, <{first[1]}> {first[2]}", f"{second[0]},  <{second[1]}> {second[2]}"
    [_, links] = cipher_model.align([("", ""), pair[::step]], *("xx", "aa")[::step], spans=True)
    one, other = pair[::step]
    found = {
        (one[link.first_start : link.first_end], other[link.second_start : link.second_end])[::step] for link in links
    }
    assert found >= {(first[0].upper(), second[0]), (first[1], second[1]), (first[2], second[2])}
    assert all(0 < link.confidence <= 1 for link in links) and links == sorted(links)


def test_an_article_that_the_other_language_lacks_leans_on_its_noun(cipher):
    rows = [(first, second) for first, second, _ in cipher.pairs(3000)]
    with_articles = [
        (a, " ".join(f"ла {w}" if len(a + w) % 5 == n % 5 else w for n, w in enumerate(b.split()))) for a, b in rows
    ]
    pair = " ".join(cipher.first[:3]), f"{cipher.second[0]} ла {cipher.second[1]} {cipher.second[2]}"
    assert next(cipher.train(with_articles).align([pair])) == [(0, 0), (1, 1), (1, 2), (2, 3)]


def test_span_links_pickle_and_make_a_data_frame(cipher, cipher_model):
    [links] = cipher_model.align([cipher.pairs(1)[0][:2]], spans=True)
    assert links and pickle.loads(pickle.dumps(links)) == links
    assert list(pd.DataFrame(links)) == ["first_start", "first_end", "second_start", "second_end", "confidence"]
