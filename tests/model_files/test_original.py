import struct
from importlib.metadata import entry_points

import numpy as np
import pytest

import multivec
from multivec.cli.original import bi, mono
from multivec.data.model_files import original
from multivec.data.vectors.tree import paths

SMALL = "--dimension 8 --min-count 1 --threads 1 --subsampling 0"


def by_word(path, lang=None, weights="input"):
    model = multivec.load(path)
    order = np.argsort(model.words(lang))
    return sorted(model.words(lang)), model.matrix(lang, weights)[order]


def assert_same(first, second, rtol=0.0):
    assert first[0] == second[0]
    np.testing.assert_allclose(first[1], second[1], rtol=rtol)


@pytest.fixture
def run(originals, tmp_path, monkeypatch):
    """Runs a program in an empty folder. @ stands for the folder of the original's own files."""
    monkeypatch.chdir(tmp_path)
    return lambda program, line: program([part.replace("@", f"{originals}/") for part in line.split()])


@pytest.mark.parametrize("name", ["mono-ns", "mono-hs-sent", "bi-src", "bi-trg"])
def test_models_hold_what_the_original_exported(name, originals):
    assert_same(by_word(originals / f"{name}.bin"), by_word(originals / f"{name}.w2v"))
    assert_same(by_word(originals / f"{name}.bin"), by_word(originals / f"{name}.vec"), 1e-5)


def test_a_bilingual_model(originals):
    model = multivec.load(originals / "bi.bin")
    assert model.languages == ("src", "trg")
    expected = {"architecture": "skipgram", "rate": 0.025, "window": 3, "negative": 4, "beta": 2, "sample": 0.01}
    assert expected.items() <= model.settings.stored().items()
    assert_same(by_word(originals / "bi.bin", "trg"), by_word(originals / "bi-trg.w2v"))
    counts = model.space.languages["src"].vocabulary.counts.tolist()
    tokens = (originals / "toy.en").read_text("utf-8").split()
    assert counts == [tokens.count(word) for word in model.words("src")] == sorted(counts, reverse=True)


def test_the_tree_and_its_nodes_predict_the_training_text(originals):
    space = multivec.load(originals / "mono-hs-sent.bin").space
    language = space.languages["und"]
    steps, starts = paths(language.weights.tree)
    lines = (originals / "toy.en").read_text("utf-8").splitlines()
    margins = []
    for line, document in zip(lines, space.documents.vectors[:], strict=True):
        rows = [language.vocabulary.rows[word] for word in line.split()]
        path = steps[starts[rows[2]] : starts[rows[2] + 1]]
        hidden = np.mean([document, *language.weights.input[rows[:2] + rows[3:5]]], axis=0)
        margins += list(language.weights.nodes[path // 2] @ hidden * (2 * (path % 2) - 1))
    assert np.mean(np.array(margins) > 0) > 0.65


def test_files_are_written_back_byte_for_byte(run, originals, tmp_path):
    for name in ("mono-ns.bin", "mono-hs-sent.bin"):
        assert run(mono, f"--load @{name} --save {name}") == 0
    assert run(bi, "--load @bi.bin --save bi.bin --save-src bi-src.bin --save-trg bi-trg.bin") == 0
    multivec.load(originals / "bi.bin").save("ours")
    original.write(multivec.load("ours").space, "again")
    assert (tmp_path / "again").read_bytes() == (originals / "bi.bin").read_bytes()
    for path in originals.glob("*.bin"):
        assert (tmp_path / path.name).read_bytes() == path.read_bytes()


def test_saving_policies(run, originals):
    for policy in (1, 2, 3):
        run(mono, f"--load @mono-ns.bin --saving-policy {policy} --save-vectors t{policy} --save-vectors-bin b{policy}")
        assert_same(by_word(f"t{policy}"), by_word(f"b{policy}"))
    for policy in (2, 3):
        assert_same(by_word(f"t{policy}"), by_word(originals / f"mono-ns.policy{policy}.vec"), 1e-5)
    assert np.array_equal(by_word("t1")[1], np.hstack([by_word(originals / "mono-ns.w2v")[1], by_word("t3")[1]]))
    run(mono, "--load @mono-hs-sent.bin --saving-policy 3 --save-vectors words --save-sent-vectors lines")
    assert_same(by_word("words"), by_word(originals / "mono-hs-sent.w2v"))
    np.testing.assert_allclose(np.loadtxt("lines"), np.loadtxt(originals / "mono-hs-sent.sentences.txt"), rtol=1e-5)


def test_the_defaults_are_the_originals(run, tmp_path):
    assert run(mono, "--train @toy.en --save model") == 0
    expected = struct.pack("<fiiiiif?i?i?", 0.05, 100, 5, 5, 5, 4, 0.001, False, 4, False, 5, False)
    assert (tmp_path / "model").read_bytes()[:39] == expected


def test_training_two_languages(run, tmp_path, originals):
    line = "--train-src @toy.en --train-trg @toy.fr --dimension 8 --min-count 1 --threads 1 --iter 20"
    line += " --subsampling 0.01 --sg --alpha 0.025 --window-size 3 --negative 4 --beta 2"
    assert run(bi, f"{line} --save both --save-src src --save-trg trg") == 0
    both, src, trg = ((tmp_path / name).read_bytes() for name in ("both", "src", "trg"))
    assert both == (originals / "bi.bin").read_bytes()[:43] + src + trg
    assert by_word("trg")[0] == by_word(originals / "bi-trg.bin")[0]
    assert run(bi, "--load both --train-src @toy.en --train-trg @toy.fr --save both") == 0
    assert not np.array_equal(by_word("both", "trg")[1], by_word("trg")[1])


def test_training_goes_on_with_the_stored_vocabulary(run, tmp_path, originals):
    (tmp_path / "more").write_text((originals / "toy.en").read_text("utf-8") + "novel " * 50, "utf-8")
    assert run(mono, "--iter 1 --alpha 0.001 --load @mono-ns.bin --train more --save model") == 0
    (words, before), (words_after, after) = by_word(originals / "mono-ns.bin"), by_word("model")
    assert words == words_after
    assert 0 < np.linalg.norm(after - before) < 0.1 * np.linalg.norm(before)
    settings = multivec.load("model").settings
    assert (settings.epochs, settings.min_count, settings.sample) == (1, 1, 0)


@pytest.mark.parametrize("flags", ["", "--sg", "--hs --negative 0"])
def test_sentence_vectors_in_batch_and_online(flags, run, capsys, tmp_path):
    assert run(mono, f"--train @toy.en {SMALL} --sent-vector {flags} --save model --save-sent-vectors lines") == 0
    assert np.array_equal(np.loadtxt("lines", np.float32), multivec.load("model").documents)
    (tmp_path / "new").write_text(" ".join(by_word("model")[0][:4]) + "\n\n", "utf-8")
    capsys.readouterr()
    assert run(mono, "--load model --train-online new") == 0
    printed = np.loadtxt(capsys.readouterr().out.splitlines(), np.float32)
    assert printed.shape == (2, 8)
    assert printed[0].any()
    assert not printed[1].any()


@pytest.mark.parametrize(
    ("program", "line", "message"),
    [
        (mono, "--train missing", "missing"),
        (mono, "--train @toy.en --save no/folder", "folder"),
        (mono, "--train @toy.en --save same --save-vectors ./same", "two outputs"),
        (bi, "--load @bi.bin --save-src same --save-trg same", "two outputs"),
        (mono, "--load @bi.bin", "multivec-bi"),
        (mono, "--load @mono-ns.bin --dimension 9", "8 numbers"),
        (bi, "--load @mono-ns.bin", "multivec-mono"),
        (bi, "--train-src @toy.en", "--train-trg"),
    ],
)
def test_faults(program, line, message, run, capsys):
    assert run(program, line) == 1
    assert message in capsys.readouterr().err


@pytest.mark.parametrize("name", ["multivec-mono", "multivec-bi"])
def test_with_nothing_to_do_the_flags_are_listed(name, capsys):
    [script] = entry_points(group="console_scripts", name=name)
    assert script.load()([]) == 0
    assert "--window-size" in capsys.readouterr().out


def test_a_model_replaces_a_model_but_no_text(run, tmp_path, capsys):
    (tmp_path / "text").write_bytes(b"a corpus\n")
    assert [run(mono, f"--load @mono-ns.bin --save {name}") for name in ("model", "model", "text")] == [0, 0, 1]
    assert (tmp_path / "text").read_bytes() == b"a corpus\n"
    shown = {line.partition(":")[0] for line in capsys.readouterr().out.splitlines()}
    assert "dim" in shown
    assert not shown & {"beta", "documents"}
