"""Whole runs with device="cuda"."""

import multiprocessing
import sys
import types
from functools import partial
from itertools import chain
from unittest.mock import MagicMock

import numpy as np
import pytest

import multivec
from multivec import InputError, Parallel, Related, Text
from multivec.base.errors import MissingExtraError
from multivec.engines.training import pipeline
from multivec.engines.training.cuda import program, trainer
from multivec.engines.training.cuda.device import Device


def train(*sources, **settings):
    return multivec.train(*sources, **{"dim": 16, "sample": 0, "device": "cuda", "progress": False} | settings)


def unread():
    raise AssertionError("the corpus was read")
    yield


@pytest.mark.parametrize(
    "settings",
    [
        {},
        {"architecture": "cbow", "epochs": 4},
        {"subwords": False, "window": "line", "negative": 9},
        {"phrases": True},
    ],
)
def test_words_find_their_topics(device, corpora, settings):
    model = train(corpora.topical(500), **{"epochs": 2} | settings)
    assert corpora.topic_accuracy(model) > 0.95 and model.losses[-1] < model.losses[0]


@pytest.mark.parametrize(
    "settings",
    [{"documents": "dm"}, {"documents": "dbow"}, {"documents": "dbow", "train_words": False, "word_ngrams": 1}],
)
def test_documents_find_their_topics_and_an_empty_one_keeps_its_place(device, corpora, settings):
    model = train([*corpora.topical(80, length=20), []], epochs=12, rate=0.1, **settings)
    assert corpora.document_accuracy(model.documents[:80]) > 0.9 and not model.documents[80].any()


@pytest.mark.parametrize("settings", [{}, {"preset": "paper", "beta": 4, "skip_linked": False}])
def test_words_find_their_translations(device, corpora, settings):
    lines, words = [*corpora.chained(300), []], [f"w{word}" for word in range(60)]
    pairs = Parallel(lines, corpora.encipher(lines, corpora.GREEK), langs=("en", "el"))
    model = train(pairs, epochs=3, window=2, **settings)
    assert corpora.translation_accuracy(model, words, corpora.encipher([words], corpora.GREEK)[0], "en", "el") > 0.9


@pytest.mark.parametrize("subwords", [False, True])
def test_the_text_level_learns_what_it_learns_on_the_processor(device, cipher, subwords):
    pairs = [row[:2] for row in cipher.pairs(8, lengths=(4, 6))]
    texts = [text for pair in pairs for text in pair]
    start = train(texts, device="cpu", threads=1, epochs=1, text_steps=1, subwords=subwords)
    models = [train(Related(pairs), init=start, threads=1, epochs=1, text_steps=4, device=on) for on in ("cuda", "cpu")]
    on_gpu, on_processor = (model.embed(texts) - start.embed(texts) for model in models)
    # The GPU takes a piece's mean learning rate and the processor its last, so the changes differ in length.
    assert np.corrcoef(on_gpu.ravel(), on_processor.ravel())[0, 1] > (0.97 if subwords else 0.995)
    assert 1 < np.linalg.norm(on_gpu) / np.linalg.norm(on_processor) < 1.3


def test_a_few_long_pairs_keep_all_warps_busy_and_teach_translations(device, corpora, monkeypatch):
    def compile_and_spy(source, compile_=device.compile):
        def launch(name, warps, fields):
            most_warps[name] = max(most_warps.get(name, 0), warps)
            kernel(name)(warps, fields)

        kernel = compile_(source)
        return lambda name: partial(launch, name)

    most_warps, words = {}, [f"w{word}" for word in range(60)]
    monkeypatch.setattr(device, "compile", compile_and_spy)
    lines = [list(chain.from_iterable(corpora.chained(100, seed=seed))) for seed in range(3)]
    pairs = Parallel(lines, corpora.encipher(lines, corpora.GREEK), langs=("en", "el"))
    model = train(pairs, epochs=3, window=2)
    assert most_warps["walk_lines"] == 1 + 2 * sum(map(len, lines)) // trainer.WORDS_PER_WARP
    assert most_warps["update_sentences"] >= 2 * len(lines[0]) / program.CONTRAST_TOKENS
    assert corpora.translation_accuracy(model, words, corpora.encipher([words], corpora.GREEK)[0], "en", "el") > 0.9


def test_a_line_repeated_on_every_warp_does_no_harm(device, corpora, monkeypatch):
    monkeypatch.setattr(trainer, "WORDS_PER_WARP", 1)
    model = train([["copy", "right", "notice"]] * 3000 + corpora.topical(200), epochs=1, subwords=False, rate=0.2)
    assert np.linalg.norm(model.matrix(), axis=1).max() < 10


def test_a_line_that_outlasts_all_others_ends_at_their_rate(device, monkeypatch):
    monkeypatch.setattr(trainer, "WORDS_PER_WARP", 100)
    long, short = [f"long{number}" for number in range(1000)], [["a", "b"]] * 200
    model = train([long, *short], epochs=1, subwords=False, min_count=1, noise_exponent=2)
    learned = np.linalg.norm(model.vector(long, weights="output"), axis=1)
    assert learned[800:].mean() < learned[:50].mean() / 10


def test_a_model_is_continued_and_its_file_names_no_device(device, corpora, tmp_path):
    first = train(Text(corpora.topical(300), lang="en"), epochs=2, device="cpu")
    more = Text([[*line, "new"] for line in corpora.topical(100, seed=1)], lang="en")
    frozen, loose, held = (
        train(more, init=first, epochs=2, **settings) for settings in ({"freeze": True}, {"anchor": 0}, {"anchor": 100})
    )
    moved = [np.abs(model.matrix()[: len(first.words())] - first.matrix()).mean() for model in (frozen, held, loose)]
    assert moved[0] == 0 < moved[1] < moved[2] / 2 and np.linalg.norm(frozen["new"]) > 0.3
    loose.save(tmp_path / "model")
    assert multivec.load(tmp_path / "model").settings.device == "cpu"


def test_an_anchored_run_copies_the_whole_matrix_only_once_each_way(device, corpora, monkeypatch):
    first = train(Text(corpora.topical(100), lang="en"), epochs=1, subwords=False, device="cpu")
    for method in ("overwrite", "download"):
        monkeypatch.setattr(device, method, MagicMock(wraps=getattr(device, method)))
    train(Text(corpora.topical(2), lang="en"), init=first, epochs=3, anchor=1)
    for method in (device.overwrite, device.download):
        assert [len(call.args[1]) for call in method.call_args_list].count(2 * len(first.words())) == 1


def test_the_gpu_is_opened_once_and_the_kernels_of_the_processor_are_not_compiled(device, corpora, monkeypatch):
    monkeypatch.setattr(pipeline, "Device", MagicMock(return_value=device))
    monkeypatch.setattr(pipeline, "compiled_aside", MagicMock())
    train(corpora.topical(10), epochs=1)
    assert (pipeline.Device.call_count, pipeline.compiled_aside.call_count) == (1, 0)


@pytest.mark.parametrize("then", ["cuda", "cpu"])
def test_a_checkpoint_resumes_on_either_device(device, corpora, tmp_path, then):
    def stop(epoch, _loss):
        if epoch == 2:
            raise KeyboardInterrupt

    lines, settings, epochs = corpora.topical(400), {"epochs": 3, "checkpoint": tmp_path / "run"}, []
    with pytest.raises(KeyboardInterrupt):
        train(lines, callback=stop, **settings)
    model = train(lines, callback=lambda epoch, _: epochs.append(epoch), device=then, **settings)
    assert epochs == [3] and model.losses[2] < model.losses[0] and corpora.topic_accuracy(model) > 0.95


def test_divergence_is_an_error(device, corpora):
    with pytest.raises(InputError, match="diverged"):
        train(corpora.topical(100), rate=100)


def test_a_model_that_the_card_cannot_hold_is_refused(device, corpora, monkeypatch):
    monkeypatch.setattr(device, "free_memory", lambda: 2**20)
    with pytest.raises(InputError, match=r"GiB of the GPU's memory .* lower dim"):
        train(corpora.topical(10))


@pytest.mark.parametrize("settings", [{"hs": True}, {"seed": 0}, {"cluster": "tcp://127.0.0.1:1"}, {"dim": 1025}])
def test_a_setting_that_it_does_not_cover_is_refused_before_any_reading(settings):
    with pytest.raises(InputError, match=f"does not cover {next(iter(settings))}.*leave device out"):
        train(unread(), **settings)


def test_without_cupy_or_a_gpu_nothing_is_read(monkeypatch):
    def no_device():
        raise RuntimeError("cudaErrorNoDevice")

    monkeypatch.setitem(sys.modules, "cupy", None)
    with pytest.raises(MissingExtraError, match=r"\[cuda\]"):
        train(unread())
    monkeypatch.setitem(sys.modules, "cupy", types.SimpleNamespace(cuda=types.SimpleNamespace(Device=no_device)))
    with pytest.raises(InputError, match=r"no usable NVIDIA GPU.*cudaErrorNoDevice"):
        train(unread())


@pytest.mark.filterwarnings("ignore:.*use of fork")
def test_after_a_fork_the_error_names_the_fork(device, monkeypatch):
    if not isinstance(device, Device):
        error = RuntimeError("cudaErrorInitializationError: initialization error")
        error.status = 3
        monkeypatch.setitem(sys.modules, "cupy", MagicMock(**{"cuda.Device.side_effect": error}))
    with multiprocessing.get_context("fork").Pool(1) as pool, pytest.raises(InputError, match=r"after a fork.*spawn"):
        pool.apply_async(Device).get(timeout=60)


def mock_cupy(compute_capability, has_grid_constant):
    """A CuPy whose compiler accepts any kernel, except perhaps one that uses `__grid_constant__`."""

    def module(code, **_options):
        compiled = MagicMock()
        if "__grid_constant__" in code and not has_grid_constant:
            compiled.get_function.side_effect = RuntimeError("__grid_constant__ is not supported")
        return compiled

    cupy = MagicMock(RawModule=module)
    cupy.cuda.Device.return_value.compute_capability = compute_capability
    return cupy


@pytest.mark.parametrize(
    ("capability", "message"),
    [("61", r"too old.* 6\.1.* 7\.0 or later.*leave device out"), ("90", r"no usable NVIDIA GPU.*__grid_constant__")],
)
def test_an_old_card_or_compiler_is_refused_before_any_reading(monkeypatch, capability, message):
    monkeypatch.setitem(sys.modules, "cupy", mock_cupy(capability, has_grid_constant=False))
    with pytest.raises(InputError, match=message):
        train(unread())


@pytest.mark.parametrize("capability", ["70", "120"])
def test_a_recent_card_is_accepted(monkeypatch, capability):
    monkeypatch.setitem(sys.modules, "cupy", mock_cupy(capability, has_grid_constant=True))
    with pytest.raises(AssertionError, match="the corpus was read"):
        train(unread())
