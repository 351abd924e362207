"""A real Dask cluster of processes on 127.0.0.1."""

import os
import signal
import socket
import threading

import pytest

import multivec
from multivec import InputError, Parallel
from multivec.engines.training import cluster as rounds

distributed = pytest.importorskip("distributed")
SETTINGS = {"dim": 16, "epochs": 4, "sample": 0, "seed": 1}


@pytest.fixture(scope="module")
def client():
    options = {"processes": True, "host": "127.0.0.1", "dashboard_address": None, "threads_per_worker": 1}
    with distributed.LocalCluster(n_workers=2, **options) as cluster, distributed.Client(cluster) as client:
        yield client


def test_a_cluster_learns_and_a_seed_gives_the_same_bits(corpora, client):
    plain, words = corpora.chained(10_000), [f"w{word}" for word in range(60)]
    pairs = Parallel(plain, corpora.encipher(plain, corpora.GREEK), langs=("en", "el"))
    settings = SETTINGS | {"documents": "dbow", "epochs": 1, "threads": 3, "cluster": client.scheduler.address}
    remote = multivec.train(pairs, **settings)
    assert corpora.translation_accuracy(remote, words, *corpora.encipher([words], corpora.GREEK), "en", "el") > 0.9
    assert corpora.same_bits(remote, multivec.train(pairs, **settings))
    assert not any(client.run(eval, f"len(__import__('sys').modules['{rounds.__name__}']._replicas)").values())


def test_hosts_with_several_threads_and_no_seed(corpora, client):
    settings = SETTINGS | {"seed": None, "threads": 4, "epochs": 1, "cluster": client.scheduler.address}
    assert corpora.topic_accuracy(multivec.train(corpora.topical(20_000), **settings)) > 0.95


def test_a_cluster_resumes_from_a_checkpoint(corpora, client, tmp_path):
    def fail(_epoch, _loss):
        raise RuntimeError("power cut")

    lines, settings = corpora.topical(5000), SETTINGS | {"epochs": 2, "cluster": client.scheduler.address}
    with pytest.raises(RuntimeError, match="power cut"):
        multivec.train(lines, checkpoint=tmp_path / "saved", callback=fail, **settings)
    resumed = multivec.train(lines, checkpoint=tmp_path / "saved", **settings)
    assert corpora.same_bits(resumed, multivec.train(lines, **settings))


@pytest.mark.skipif(os.name != "posix", reason="sends SIGKILL")
def test_a_killed_worker_changes_nothing(corpora, client, capsys):
    """The model is continued, so that the hosts must also follow the anchor's pulls."""
    lines, victim = corpora.topical(13_000), next(iter(client.run(os.getpid).values()))
    start = multivec.train(corpora.topical(5000, seed=1), dim=16)
    settings = SETTINGS | {"init": start, "threads": 4, "cluster": client.scheduler.address}

    def kill_soon(epoch, _loss):
        if epoch == 2:
            threading.Timer(0.01, os.kill, (victim, signal.SIGKILL)).start()

    undisturbed, disturbed = multivec.train(lines, **settings), multivec.train(lines, callback=kill_soon, **settings)
    assert "worker was lost" in capsys.readouterr().err
    assert corpora.same_bits(disturbed, undisturbed)


def test_no_scheduler(monkeypatch):
    monkeypatch.setattr(rounds, "CONNECT_SECONDS", 0.2)
    with socket.socket() as own, pytest.raises(InputError, match="no Dask scheduler answers"):
        own.bind(("127.0.0.1", 0))  # ours, and not listening
        multivec.train(["a b"], min_count=1, cluster=f"tcp://127.0.0.1:{own.getsockname()[1]}")
