import numpy as np

from multivec.base.text.lines import Lines
from multivec.engines.alignment.counts import BatchCounts, ExpectedCounts
from multivec.engines.alignment.hmm import decode
from multivec.engines.alignment.keys import STEM, WORD, word_keys
from multivec.engines.alignment.table_lexicon import TableEmissions, TableLexicon


def test_exp_pmi_matches_the_reference():
    random = np.random.default_rng(0)
    sides = [["house", "houses", "cat", "paris", "new"], ["haus", "katzen", "katze", "paris", "neu"]]
    keys = [word_keys(words) for words in sides]
    linked = [random.integers(0, 4, 9) for _ in sides]
    amounts = random.uniform(0.5, 3, 9).astype(np.float32)
    counts = ExpectedCounts(keys, 5)
    counts.add(BatchCounts([np.tile(side, 4) for side in linked], linked, amounts, np.zeros(1)))
    lexicon = TableLexicon(counts.table())
    words = lexicon.parameters(0, keys[0]), lexicon.parameters(1, keys[1])
    first, second = (Lines(random.integers(-1, 5, 30), np.array([0, 12, 30])) for _ in sides)
    found = decode(TableEmissions(lexicon, words, first, second), first, second, min_agreement=-1)

    def count(a, b, size):
        pairs = zip(*linked, amounts, strict=True)
        total = sum(n for i, j, n in pairs if (sides[0][i][:size], sides[1][j][:size]) == (a[:size], b[:size]))
        return total**2 / (total + 1)

    expected = []
    for i, j in zip(first.tokens[found.places[0]], second.tokens[found.places[1]], strict=True):
        a, b = [*sides[0], "?"][i], [*sides[1], "!"][j]
        word, stem, trust, novelty = words[0].weights[i] * words[1].weights[j]
        backoff = 0.02 + words[0].weights[i, 3] + words[1].weights[j, 3] + 30 * novelty
        expected.append(count(a, b, 99) * word + (count(a, b, 5) + (a == b)) * stem * (1 - trust) + backoff)
    assert len(expected) == 12**2 + 18**2
    np.testing.assert_allclose(found.exp_pmi, expected, rtol=1e-5)


def test_a_word_is_kept_apart_from_a_stem_with_the_same_key():
    keys = [word_keys(["the", "when"], 3), word_keys(["der", "gern"], 3)]
    assert keys[1][0, WORD] == keys[1][1, STEM]
    counts = ExpectedCounts(keys, 3)
    linked = [np.array([0, 0]), np.array([0, 1])]
    counts.add(BatchCounts(linked, linked, np.array([9, 2], np.float32), np.zeros(1)))
    lexicon = TableLexicon(counts.table())
    words = lexicon.parameters(0, keys[0]), lexicon.parameters(1, keys[1])
    line = Lines(np.array([0]), np.array([0, 1]))
    [found] = TableEmissions(lexicon, words, line, line).exp_pmi(np.array([[0, 1, 0, 1]]))
    word, stem, trust, novelty = words[0].weights[0] * words[1].weights[0]
    backoff = 0.02 + words[0].weights[0, 3] + words[1].weights[0, 3] + 30 * novelty
    np.testing.assert_allclose(found, 9**2 / 10 * (word + stem * (1 - trust)) + backoff, rtol=1e-5)
