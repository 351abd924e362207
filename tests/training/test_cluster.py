"""A real Dask cluster of processes on 127.0.0.1."""

import os
import signal
import socket
import threading

import pytest

import multivec
from multivec import InputError, Parallel
from multivec.training import cluster as rounds

distributed = pytest.importorskip("distributed")
SETTINGS = {"dim": 16, "epochs": 4, "sample": 0, "seed": 1}


@pytest.fixture(scope="module")
def client():
    options = {"processes": True, "host": "127.0.0.1", "dashboard_address": None, "threads_per_worker": 1}
    with distributed.LocalCluster(n_workers=2, **options) as cluster, distributed.Client(cluster) as client:
        yield client


def test_a_cluster_gives_the_bits_of_as_many_threads(corpora, client):
    plain = corpora.chained(10_000)
    pairs = Parallel(plain, corpora.encipher(plain, corpora.GREEK), langs=("en", "el"))
    settings = SETTINGS | {"documents": "dbow", "epochs": 1, "threads": 3}
    remote = multivec.train(pairs, cluster=client.scheduler.address, **settings)
    assert corpora.same_bits(remote, multivec.train(pairs, **settings))
    assert not any(client.run(eval, f"len(__import__('sys').modules['{rounds.__name__}']._replicas)").values())


def test_a_cluster_follows_the_anchor(corpora, client):
    settings = SETTINGS | {"init": multivec.train(corpora.topical(5000), dim=16), "threads": 2}
    lines = corpora.topical(5000, seed=1)
    remote = multivec.train(lines, cluster=client.scheduler.address, **settings)
    assert corpora.same_bits(remote, multivec.train(lines, **settings))


@pytest.mark.skipif(os.name != "posix", reason="sends SIGKILL")
def test_a_killed_worker_changes_nothing(corpora, client, capsys):
    lines, victim = corpora.topical(10_000), next(iter(client.run(os.getpid).values()))

    def kill_soon(epoch, _loss):
        if epoch == 1:
            threading.Timer(0.01, os.kill, (victim, signal.SIGKILL)).start()

    remote = multivec.train(lines, cluster=client.scheduler.address, callback=kill_soon, **SETTINGS)
    assert "worker was lost" in capsys.readouterr().err
    assert corpora.same_bits(remote, multivec.train(lines, threads=2, **SETTINGS))


def test_no_scheduler(monkeypatch):
    monkeypatch.setattr(rounds, "CONNECT_SECONDS", 0.2)
    with socket.socket() as own, pytest.raises(InputError, match="no Dask scheduler answers"):
        own.bind(("127.0.0.1", 0))  # ours, and not listening
        multivec.train(["a b"], min_count=1, cluster=f"tcp://127.0.0.1:{own.getsockname()[1]}")
