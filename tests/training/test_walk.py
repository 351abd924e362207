"""Which rows each objective picks. The update is replaced by a recorder, so the steps can be read."""

import ctypes
import dataclasses

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from multivec.base.text.lines import Lines
from multivec.data.settings import Settings
from multivec.data.vectors.tree import huffman, paths
from multivec.data.vectors.vocabulary import Vocabulary
from multivec.engines.corpus.encoded import Corpus, Part, Side
from multivec.engines.training.allocation import plan_layout
from multivec.engines.training.kernels.sampling import ALWAYS, alias_table
from multivec.engines.training.matrix import initial_weights
from multivec.engines.training.private_rows import PrivateRows
from multivec.engines.training.recipe import Recipe
from multivec.engines.training.schedule import Assignment, Pieces, Schedule, merge_intervals
from multivec.engines.training.worker import Worker


def side(lang, lines, links=None):
    tokens = np.array([token for line in lines for token in line], np.int32)
    return Side(lang, Lines.of_lengths(tokens, list(map(len, lines))), links and np.array(links, np.int32))


def corpus_of(*sides, counts=(5,) * 6):
    vocabulary = Vocabulary([str(word) for word in range(len(counts))], np.array(counts), np.array(counts), 1)
    return Corpus([Part(sides)], {side.lang: vocabulary for side in sides}, "spaces")


def layout_for(corpus, options):
    chosen = Settings(**{"dim": 4, "window": 1, "sample": 0, "rate": 1.0, "architecture": "cbow"} | options)
    recipe = Recipe(chosen, {}, dict.fromkeys(corpus.vocabularies, chosen.sample), (1,))
    return plan_layout(corpus, corpus.vocabularies, recipe, None, 1)


def row_names(layout):
    """Rows are a3, a>3 (output), a^3 (node), a+3 (n-gram) or doc0."""
    ranges = {"doc": layout.documents}
    for lang, words in layout.languages.items():
        ranges |= {
            lang: words.inputs,
            lang + ">": words.outputs,
            lang + "^": words.nodes,
            lang + "+": words.word_ngram_outputs,
        }
    return {
        row: f"{prefix}{row - rows.start}" for prefix, rows in ranges.items() for row in range(rows.start, rows.stop)
    }


@pytest.fixture
def record():
    return steps_of


def steps_of(corpus, **options):
    """Each step as (inputs, [(output, sign)], rate)."""
    layout = layout_for(corpus, options)
    weights, steps = initial_weights(layout, 0), []
    names = {weights.ctypes.data + row * weights.strides[0]: name for row, name in row_names(layout).items()}
    worker = Worker(layout, PrivateRows.none(weights), np.zeros(1, bool))
    buffer = worker._buffer

    @ctypes.CFUNCTYPE(ctypes.c_float, *[ctypes.c_int64] * 8)
    def recorder(count, *_):
        inputs, outputs = iter(buffer.inputs), zip(buffer.outputs, buffer.signs, strict=True)
        for (size, tiles), rate in zip(buffer.sizes.reshape(-1, 2)[:count], buffer.learning_rates, strict=False):
            tiled = [next(outputs) for _ in range(tiles * buffer.tile)]
            steps.append(([names[next(inputs)] for _ in range(size)], [(names[o], s) for o, s in tiled if s], rate))
        return 0

    worker._buffer = buffer._replace(update=ctypes.cast(recorder, ctypes.c_void_p).value)
    worker.train(Pieces(corpus, 10**9, 1, [1])[0], Assignment(0, (0,), 1.0, 1.0))
    return steps


def predictions(steps):
    return [(" ".join(inputs), outputs[0][0]) for inputs, outputs, _ in steps]


def test_a_word_is_predicted_from_its_neighbours_in_its_own_line(record):
    steps = record(corpus_of(side("a", [[0, 1, -1, 2], [], [3], [4, 5]])))
    assert predictions(steps) == [("a1", "a>0"), ("a0 a2", "a>1"), ("a1", "a>2"), ("a5", "a>4"), ("a4", "a>5")]


def test_the_window_size_is_uniform_and_negative_samples_follow_the_counts(record):
    counts = np.array([1000, 300, 100, 30, 10, 1])
    steps = record(corpus_of(side("a", [[5] * 6000]), counts=counts), window=3, negative=7)
    np.testing.assert_allclose(np.bincount([len(inputs) for inputs, _, _ in steps])[2::2] / 6000, 1 / 3, atol=0.02)
    assert all(outputs[0] == ("a>5", 1) and all(sign == -1 for _, sign in outputs[1:]) for _, outputs, _ in steps)
    drawn = np.bincount([int(name[2:]) for _, outputs, _ in steps for name, _ in outputs[1:]], minlength=6)
    np.testing.assert_allclose(drawn[:5] / 42_000, (counts**0.75 / (counts**0.75).sum())[:5], atol=0.015)
    assert drawn[5] == 0  # the word itself is never a negative sample


@pytest.mark.parametrize("negative", [4, 5])
def test_a_negative_sample_serves_several_steps_that_lie_far_apart(record, negative):
    steps = record(corpus_of(side("a", [[0] * 3000]), counts=(1,) * 200_000), negative=negative)
    uses = {}
    for number, (_, outputs, _) in enumerate(steps):
        for name, _ in outputs[1:]:
            uses.setdefault(name, []).append(number)
    assert np.median(list(map(len, uses.values()))) == negative
    assert np.percentile(np.concatenate(list(map(np.diff, uses.values()))), 2) > 100


def test_a_document_gets_new_negative_samples_at_every_step(record):
    steps = record(corpus_of(side("a", [[0] * 600]), counts=(1,) * 200_000), documents="dm")
    assert len({name for _, outputs, _ in steps for name, _ in outputs[1:]}) > 2950


@pytest.mark.parametrize("exponent", [-0.5, 0, 1])
def test_the_noise_exponent(record, exponent):
    counts = np.array([100, 25, 4, 0, 1])
    steps = record(corpus_of(side("a", [[4] * 6000]), counts=counts), negative=7, noise_exponent=exponent)
    drawn = np.bincount([int(name[2:]) for _, outputs, _ in steps for name, _ in outputs[1:]], minlength=4)
    expected = np.append(counts[:3] ** float(exponent), 0)
    np.testing.assert_allclose(drawn / drawn.sum(), expected / expected.sum(), atol=0.025)


def test_the_whole_line_as_the_window(record):
    steps = record(corpus_of(side("a", [[0, 1, 2, 3], [4, 5]])), window="line")
    assert [inputs for inputs, _ in predictions(steps)] == ["a1 a2 a3", "a0 a2 a3", "a0 a1 a3", "a0 a1 a2", "a5", "a4"]


def test_a_document_predicts_the_word_ngrams_that_it_shares_with_another(record):
    corpus = corpus_of(side("a", [[0, 1, 2], [0, 1, 3, 3, 3]]))
    steps = record(corpus, documents="dbow", train_words=False, word_ngrams=3)
    predicted = [(inputs, name) for inputs, outputs, _ in steps for name, sign in outputs if sign > 0]
    assert [name for inputs, name in predicted if inputs == ["doc0"]] == ["a>0", "a+0", "a>1", "a>2"]
    assert [name for inputs, name in predicted if inputs == ["doc1"]] == ["a>0", "a+0", "a>1", *["a>3"] * 3]


def test_frequent_words_are_skipped_as_in_word2vec(record):
    steps = record(corpus_of(side("a", [[0, 1] * 5000]), counts=(9990, 10)), sample=0.01)
    kept = np.bincount([int(word[2:]) for _, word in predictions(steps)]) / 5000
    assert kept == pytest.approx([0.1 + 0.01, 1], abs=0.015)


def test_hierarchical_softmax_follows_the_huffman_path_beside_the_negatives(record):
    corpus = corpus_of(side("a", [[0, 3]]), counts=(8, 4, 2, 1))
    assert [outputs for _, outputs, _ in record(corpus, hs=True, negative=0)] == [
        [("a^2", -1)],
        [("a^2", 1), ("a^1", 1), ("a^0", -1)],
    ]
    both = record(corpus, hs=True, negative=1)[1][1]
    assert (both[0], both[1:4]) == (("a>3", 1), [("a^2", 1), ("a^1", 1), ("a^0", -1)])


def test_bivec_links_along_the_diagonal_and_leaves_the_linked_word_out(record):
    steps = record(corpus_of(side("a", [[0, 1]]), side("b", [[0, 1, 2, 3]])), skip_linked=True, beta=4)
    across = [step for step in steps if step[2] == 4]
    assert len(steps) - len(across) == 6
    assert predictions(across) == [
        ("b1", "a>0"), ("b1 b3", "a>1"), ("a1", "b>0"), ("a1", "b>1"), ("a0", "b>2"), ("a0", "b>3"),
    ]  # fmt: skip
    assert all(len({name[0] for name, _ in outputs}) == 1 for _, outputs, _ in steps)  # negatives stay in one language


def test_links_follow_their_words_past_dropped_ones_and_unlinked_words_take_their_neighbours_mean(record):
    first = side("a", [[0, -1, 1, 2]], links=[5, 0, -1, 4])
    second = side("b", [[0, 1, -1, 2, 3, 4]], links=[-1] * 6)
    across = [step for step in record(corpus_of(first, second), skip_linked=True, beta=2) if step[2] == 2]
    assert predictions(across)[:3] == [("b3", "a>0"), ("b1 b2", "a>1"), ("b2 b4", "a>2")]


def test_documents_join_the_window_or_predict_alone(record):
    corpus = corpus_of(side("a", [[], [0, 1], [2]]))
    assert predictions(record(corpus, documents="dm")) == [("doc1 a1", "a>0"), ("doc1 a0", "a>1"), ("doc2", "a>2")]
    alone = [("doc1", "a>0"), ("doc2", "a>2")]
    assert predictions(record(corpus, documents="dbow", train_words=False)) == alone
    assert predictions(record(corpus, documents="dbow")) == [("a1", "a>0"), ("a0", "a>1"), *alone]


def test_a_document_predicts_three_words_a_step_against_negatives_that_count_for_each(record):
    corpus = corpus_of(side("a", [[1, 2, 3, 4, 5]]), counts=(9, 0, 0, 0, 0, 0))
    assert [outputs for _, outputs, _ in record(corpus, documents="dbow", train_words=False, negative=2)] == [
        [("a>1", 1), ("a>2", 1), ("a>3", 1), ("a>0", -3), ("a>0", -3)],
        [("a>4", 1), ("a>5", 1), ("a>0", -2), ("a>0", -2)],
    ]


counts_lists = st.lists(st.integers(0, 10**12) | st.integers(0, 5), min_size=1, max_size=50)


@given(counts_lists)
@settings(derandomize=True, deadline=None)
def test_the_alias_table_is_exact(counts):
    table, weights = alias_table(np.array(counts), 0.75), np.array(counts) ** 0.75 + (not any(counts))
    own_chances = (table & np.uint64(ALWAYS)) / ALWAYS
    chances = own_chances + np.bincount((table >> np.uint64(32)).astype(int), 1 - own_chances, len(counts))
    np.testing.assert_allclose(chances / len(counts), weights / weights.sum(), atol=1e-8)


@given(counts_lists)
@settings(derandomize=True, deadline=None)
def test_the_huffman_code_is_complete_and_the_shortest(counts):
    entries, starts = paths(huffman(np.array(counts)))
    assert sum(2.0 ** -np.diff(starts)) == 1
    assert len({tuple(path) for path in np.split(entries, starts[1:-1])}) == len(counts)
    weights, cost = list(counts), 0
    while len(weights) > 1:
        first, second, *weights = sorted(weights)
        weights.append(first + second)
        cost += first + second
    assert np.diff(starts) @ counts == cost


@given(st.lists(st.sampled_from([0, 1, 7, 900, 30_000]), min_size=1, max_size=12), st.integers(1, 5), st.booleans())
@settings(derandomize=True, deadline=None, max_examples=60)
def test_pieces_cover_every_token_once_under_its_own_line(lengths, workers, paired):
    whole = Side("a", Lines.of_lengths(np.repeat(np.arange(len(lengths), dtype=np.int32), lengths), lengths))
    pieces = Pieces(corpus_of(*[whole, dataclasses.replace(whole, lang="b")][: 1 + paired]), 4096, workers, [1])
    assert len(pieces) % workers == 0
    seen = []
    for piece in (pieces[index] for index in range(len(pieces))):
        last = piece.sides[-1].lines
        assert paired or piece.words < 20_000
        assert (
            last.tokens.tolist()
            == np.repeat(piece.first_document + np.arange(last.line_count), np.diff(last.starts)).tolist()
        )
        seen += last.tokens.tolist()
    assert seen == whole.lines.tokens.tolist()


def test_merges_are_closer_while_the_rate_is_high_and_fall_alike_after_a_resume():
    rounds = Schedule(workers=2, rounds=200, words=0, epochs=1, seed=0).of_epoch(0)
    intervals = merge_intervals(rounds, 2)
    lengths = list(map(len, intervals))
    assert sum(lengths) == 200 and 90 < len(lengths) < 125 and lengths[0] == 1 and lengths[:-1] == sorted(lengths[:-1])
    assert merge_intervals(rounds[sum(lengths[:80]) :], 2) == intervals[80:]


def test_tokens_past_two_to_the_31_are_found(tmp_path):
    size = 2**31 + 50_000
    tokens = np.memmap(tmp_path / "sparse", np.int32, "w+", shape=size)
    tokens[-2:] = 4, 5
    corpus = corpus_of(Side("a", Lines(tokens, np.array([0, size - 2, size]))))
    pieces = Pieces(corpus, 2**20, 2, [1])
    last = pieces[len(pieces) - 1]
    assert sum(pieces[index].words for index in range(len(pieces))) == size
    assert (last.first_document, last.sides[0].lines.tokens[last.sides[0].lines.starts[1] :].tolist()) == (0, [4, 5])
