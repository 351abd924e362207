import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import multivec
from multivec.bitext.pairing import read_batch
from multivec.text.tokenizers import tokenize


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
    batch, words = read_batch("".join(f"{text}\n" for text in texts), tokenizer)
    for number, text in enumerate(texts):
        chosen = np.flatnonzero(batch.lines.owners == number)
        tokens = [batch.wording.words[token] for token in batch.lines.tokens[chosen]]
        assert tokens == tokenize(text, tokenizer)
        assert words[chosen].tolist() == [i for i, word in enumerate(text.split()) for _ in tokenize(word, tokenizer)]
