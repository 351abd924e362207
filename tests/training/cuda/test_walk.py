"""The GPU's walkers pass the tests of the processor's. Here too, the update is replaced by a recorder."""

from itertools import islice

import numpy as np
import pytest
from training import test_walk as shared
from training.test_walk import corpus_of, layout_for, predictions, row_names, side

from multivec.base.text.lines import Lines
from multivec.engines.training.cuda import program, segments, worker
from multivec.engines.training.passes import passes
from multivec.engines.training.schedule import Assignment, Pieces

_ONLY_ON_THE_PROCESSOR = ("negative_sample_serves", "hierarchical")
globals().update(
    (name, test)
    for name, test in vars(shared).items()
    if name.startswith("test_")
    and test.__code__.co_varnames[:1] == ("record",)
    and not any(part in name for part in _ONLY_ON_THE_PROCESSOR)
)

RECORDER = """
struct Output { int row; float sign; };
__device__ void write(const Model& model, float value) { if (!lane()) model.weights[(int)++*model.weights] = value; }
template <class Inputs, class Outputs>
__device__ float update(const Model& log, const Inputs& inputs, const Outputs& outputs, float rate) {
    write(log, rate), write(log, inputs.count), write(log, outputs.count);
    for (int i = 0; i < inputs.count; i++) write(log, inputs[i]);
    for (int j = 0; j < outputs.count; j++) write(log, outputs[j].row), write(log, outputs[j].sign);
    return 0;
}
// A recomposition shows as a step of that word without outputs.
#define recompose_word(log, tables, word) \\
    { int row = tables.first_row + word; write(log, 0), write(log, 1), write(log, 0), write(log, row); }
"""


@pytest.fixture
def record(device, monkeypatch):
    source = program.code(["rows", "inputs"]) + RECORDER + program.code(["walk", "contrast"])
    monkeypatch.setattr(program, "code", lambda: source)

    def record(corpus, *, scattered=False, decays=(1.0, 1.0), **options):
        layout, log, assignment = (
            layout_for(corpus, options),
            np.zeros(400_000, np.float32),
            Assignment(0, (0,), *decays),
        )
        with monkeypatch.context() as patch:
            if not scattered:
                patch.setattr(worker, "_scattering_stride", lambda _lines: 1)
            recorder = worker.DeviceWorker(device, layout, log)
            for pass_ in passes(layout, Pieces(corpus, 10**9, 1, [1])[0], assignment):
                recorder.train(pass_, 0, assignment, warps=1)
        device.download(recorder.weights, log)
        names, values, steps = row_names(layout), iter(log[1 : int(log[0]) + 1].tolist()), []
        for rate in values:
            input_count, output_count = map(int, islice(values, 2))
            inputs = [names[row] for row in islice(values, input_count)]
            outputs = [(names[next(values)], next(values)) for _ in range(output_count)]
            documents_first = sorted(inputs, key=lambda name: not name.startswith("doc"))
            steps.append((documents_first, [output for output in outputs if output[1]], rate))
        return steps

    return record


@pytest.mark.parametrize("lines", [1, 2, 12, 210])
def test_every_line_is_met_once_while_the_rate_falls(record, lines):
    corpus = corpus_of(side("a", [[0]] * lines))
    steps = record(corpus, scattered=True, decays=(1.0, 0.5), documents="dbow", train_words=False)
    assert sorted(int(inputs[3:]) for inputs, _ in predictions(steps)) == list(range(lines))
    assert [rate for *_, rate in steps] == pytest.approx(np.linspace(1, 0.5, lines, endpoint=False))


def test_a_long_line_is_cut_but_stays_its_document(record):
    lines = [[1], [], [2] * (2 * segments.MAX_LINE_TOKENS + 1), [3]]
    met = [
        (inputs.split()[0], word) for inputs, word in predictions(record(corpus_of(side("a", lines)), documents="dm"))
    ]
    assert met == [(f"doc{number}", f"a>{word}") for number, line in enumerate(lines) for word in line]


@pytest.mark.parametrize("count", [2, 7, 200])
@pytest.mark.parametrize(
    ("paired", "options"),
    [(True, {"beta": 2}), (True, {"documents": "dm"}), (False, {"window": "line", "architecture": "skipgram"})],
)
def test_a_line_in_segments_gets_the_steps_of_the_whole_line(record, monkeypatch, paired, options, count):
    random = np.random.default_rng(0)
    links = np.full(155, -1)
    links[[45, 46, 50, 100]] = 80, 3, 20, 60  # Some gaps are longer than a warp is wide, and cross several segments.
    first = side("a", [random.integers(-1, 150, 150), [], [1, 2, 3, 4, 5]], links=links.tolist())
    second = side("b", [random.integers(-1, 150, 90), [7], [1, 2]])
    corpus = corpus_of(*[first, second][: 1 + paired], counts=(5,) * 150)
    monkeypatch.setattr(worker, "segment_counts", lambda *_, **__: np.array([1, 1, 1]))
    whole = predictions(record(corpus, **options))
    monkeypatch.setattr(worker, "segment_counts", lambda *_, **__: np.array([count, 1, count]))
    divided = predictions(record(corpus, scattered=True, **options))
    assert sorted(divided) == sorted(whole) and divided != whole


def test_a_line_that_is_one_window_of_cbow_is_not_divided(record):
    steps = record(corpus_of(side("a", [list(range(100))]), counts=(5,) * 100), scattered=True, window="line")
    assert [word for _, word in predictions(steps)] == [f"a>{word}" for word in range(100)]


def test_a_line_gets_segments_by_its_share_of_the_work():
    def counts(*sides, window_is_line=False):
        lines = [Lines.of_lengths(np.zeros(sum(lengths), np.int32), lengths) for lengths in sides]
        return segments.segment_counts(lines, warps=10, window_is_line=window_is_line).tolist()

    assert counts([100] * 100, [90] * 100) == [1] * 100
    assert counts([5000, 10, 0, 30], [10, 3000, 0, 20]) == [25, 15, 0, 1]
    assert counts([4000, 1000, 1000], window_is_line=True) == [36, 3, 3]
    assert counts([70], [60]) == [3]


def test_a_document_that_would_lose_all_its_words_keeps_them(record):
    corpus = corpus_of(side("a", [[0, 0]] * 50), counts=(10**9, 1))
    assert len(record(corpus, sample=1e-9, documents="dm")) == 100
    assert not record(corpus, sample=1e-9)


def test_the_words_of_a_long_line_are_recomposed_shortly_before_their_use(record):
    corpus = corpus_of(side("a", [list(range(300))]), counts=(1,) * 300)
    recomposed, first_used = {}, {}
    for number, (inputs, outputs, _) in enumerate(record(corpus, window=5, subwords=True, shortest_ngram=1)):
        for name in inputs:
            (first_used if outputs else recomposed).setdefault(name, number)
    assert len(recomposed) == 300 and all(0 < first_used[name] - recomposed[name] < 40 for name in recomposed)
