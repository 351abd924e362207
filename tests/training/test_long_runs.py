"""Seeds, checkpoints and signals, with real processes."""

import os
import re
import shutil
import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

import pytest

import multivec
from multivec import InputError, Parallel
from multivec.engines.training import checkpoint

SETTINGS = {"dim": 16, "epochs": 30, "sample": 0, "threads": 2, "seed": 3}
posix = pytest.mark.skipif(os.name != "posix", reason="sends POSIX signals")


@pytest.fixture(scope="module")
def corpus(corpora, tmp_path_factory):
    path = tmp_path_factory.mktemp("corpus") / "corpus.txt"
    path.write_text("".join(" ".join(line) + "\n" for line in corpora.topical(40_000)))
    return path


@pytest.fixture(scope="module")
def undisturbed(corpus):
    return multivec.train(corpus, **SETTINGS)


def start(corpus, folder, **settings):
    flags = [f"--{name}={value}" for name, value in (SETTINGS | {"scratch": folder} | settings).items() if value != ""]
    command = [sys.executable, "-m", "multivec", "train", corpus, "-o", folder / "model", *flags]
    heed_ctrl_c = partial(signal.signal, signal.SIGINT, signal.SIG_DFL)  # a background job inherits it ignored
    return subprocess.Popen(command, stderr=subprocess.PIPE, text=True, preexec_fn=heed_ctrl_c)


def wait_until(condition, process):
    deadline = time.monotonic() + 120
    while not condition():
        assert process.poll() is None and time.monotonic() < deadline
        time.sleep(0.005)


@pytest.mark.parametrize(
    "settings",
    [
        {},
        {"architecture": "cbow", "hs": True, "preset": "paper"},
        {"documents": "dm", "threads": 5},
        {"documents": "dbow", "train_words": False, "preset": "paper"},
        {"threads": 1},
    ],
)
def test_a_seed_gives_the_same_bits(corpora, settings):
    plain = corpora.chained(13_000)
    pairs = Parallel(plain, corpora.encipher(plain, corpora.GREEK), langs=("en", "el"))
    first, second, other = (
        multivec.train(pairs, **{"dim": 16, "epochs": 1, "threads": 3, "seed": seed} | settings) for seed in (1, 1, 2)
    )
    assert corpora.same_bits(first, second)
    assert not corpora.same_bits(first, other)


@posix
def test_a_run_killed_again_and_again_ends_as_if_undisturbed(corpora, corpus, undisturbed, tmp_path):
    saved = tmp_path / "checkpoint"
    for number, delay in [(signal.SIGKILL, 0), (signal.SIGTERM, 0.01), (signal.SIGKILL, 0.03), (signal.SIGINT, 0.015)]:
        before = saved.exists() and saved.stat().st_mtime_ns
        process = start(corpus, tmp_path, checkpoint=saved)
        wait_until(lambda before=before: saved.exists() and saved.stat().st_mtime_ns != before, process)
        time.sleep(delay)
        process.send_signal(number)
        said = process.communicate()[1]
        assert "Traceback" not in said and ("Resuming from" in said) == bool(before)
        assert number == signal.SIGKILL or (process.returncode == 128 + number and "Progress is saved" in said)
        assert not (tmp_path / "model").exists()
    assert "Resuming from" in start(corpus, tmp_path, checkpoint=saved).communicate()[1]
    assert corpora.same_bits(multivec.load(tmp_path / "model"), undisturbed)
    assert sorted(path.name for path in tmp_path.iterdir()) == ["checkpoint", "model"]  # no scratch files are left


@pytest.mark.parametrize(("seed", "threads"), [(3, 2), (3, 1), (None, 2)])
def test_saves_within_an_epoch_are_resumed(corpora, corpus, tmp_path, monkeypatch, capsys, seed, threads):
    settings, save = SETTINGS | {"epochs": 2, "seed": seed, "threads": threads}, checkpoint.Checkpoint.save

    def save_and_fail(self, weights, position):
        save(self, weights, position)
        if position.losses and position.epoch_fraction > 0.3:
            raise RuntimeError("power cut")

    with monkeypatch.context() as patch, pytest.raises(RuntimeError, match="power cut"):
        patch.setattr(checkpoint, "SECONDS_BETWEEN_SAVES", 0)
        patch.setattr(checkpoint.Checkpoint, "save", save_and_fail)
        multivec.train(corpus, checkpoint=tmp_path / "saved", **settings)
    resumed = multivec.train(corpus, checkpoint=tmp_path / "saved", **settings)
    assert re.search(r"after 1\.[3-6]\d of 2 epochs", capsys.readouterr().err)
    assert len(resumed.losses) == 2 and corpora.topic_accuracy(resumed) > 0.95
    assert seed is None or corpora.same_bits(resumed, multivec.train(corpus, **settings))


def test_a_checkpoint_of_another_run_is_refused_and_kept(corpora, tmp_path):
    lines, saved = corpora.topical(200), tmp_path / "saved"
    settings = {"dim": 16, "epochs": 1, "window": 5, "checkpoint": saved}
    multivec.train(lines, **settings).save(tmp_path / "model")
    before = saved.read_bytes()
    with pytest.raises(InputError, match="window was 5, is 2"):
        multivec.train(lines, **settings | {"window": 2})
    with pytest.raises(InputError, match="lines of the corpus was 200, is 199"):
        multivec.train(lines[1:], **settings)
    with pytest.raises(InputError, match="checksum of the corpus"):
        multivec.train(lines[::-1], **settings)
    with pytest.raises(InputError, match="not a checkpoint"):
        multivec.train(lines, **settings | {"checkpoint": tmp_path / "model"})
    with pytest.raises(InputError):
        multivec.load(saved)
    assert saved.read_bytes() == before
    for damaged, cause in [(before[:-9], "not a whole checkpoint"), (before[:-9] + b"123456789", "damaged")]:
        saved.write_bytes(damaged)
        with pytest.raises(InputError, match=cause):
            multivec.train(lines, **settings)


@posix
@pytest.mark.parametrize("seed", ["", 1])
def test_ctrl_c_stops_inside_a_piece_that_would_take_minutes(corpus, tmp_path, seed):
    process = start(corpus, tmp_path, negative=10_000, dim=2000, seed=seed)
    assert any("Training" in line for line in process.stderr)
    process.send_signal(signal.SIGINT)
    assert process.wait(20) == 130
    assert not list(tmp_path.iterdir())


def test_two_runs_side_by_side(corpora, corpus, tmp_path):
    settings = SETTINGS | {"epochs": 2, "scratch": tmp_path}
    with ThreadPoolExecutor(2) as pool:
        assert corpora.same_bits(*pool.map(lambda _: multivec.train(corpus, **settings), range(2)))
    assert not list(tmp_path.iterdir())


@posix
def test_training_works_where_compiled_code_cannot_be_kept(tmp_path):
    """A file in the place of each cache folder blocks root too, which permissions would not."""
    package = shutil.copytree(
        Path(multivec.__file__).parent, tmp_path / "multivec", ignore=shutil.ignore_patterns("__pycache__")
    )
    for folder in [package, *filter(Path.is_dir, package.rglob("*"))]:
        (folder / "__pycache__").touch()
    environment = os.environ | {"HOME": os.devnull, "XDG_CACHE_HOME": os.devnull, "NUMBA_CACHE_DIR": os.devnull}
    program = "import multivec; print(multivec.__file__, multivec.train(['a b'], min_count=1).words())"
    done = subprocess.run(
        [sys.executable, "-c", program], cwd=tmp_path, env=environment, capture_output=True, text=True
    )
    assert done.stdout == f"{package / '__init__.py'} ['a', 'b']\n", done.stderr
    assert done.stderr.count("Compiling") == 1


def test_the_warm_up_compiles_the_walk_that_training_needs(tmp_path):
    environment = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path)}
    subprocess.run([sys.executable, "-m", "multivec.engines.training.warm_up"], env=environment, check=True)
    program = """import multivec, multivec.engines.training.kernels.walk as kernels
multivec.train(multivec.Parallel(["a b"], ["c d"]), links="diagonal", architecture="cbow", dim=1, negative=1, beta=2)
print(len(kernels.walk.stats.cache_hits), len(kernels.walk.stats.cache_misses))"""
    done = subprocess.run([sys.executable, "-c", program], env=environment, capture_output=True, text=True)
    assert done.stdout == "1 0\n", done.stderr
