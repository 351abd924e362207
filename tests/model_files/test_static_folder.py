"""A static model's folder gives the vectors that its own library gives."""

import json
import pickle
import shutil
import sys

import numpy as np
import pytest

import multivec
from multivec import InputError, sample
from multivec.base.errors import MissingExtraError
from multivec.data.model_files.arrays import read_foreign_arrays, write_safetensors

tokenizers = pytest.importorskip("tokenizers")

TEXTS = [
    "The dog sleeps in the garden.",
    "Two lines\nand\ta tab,  Café",
    "... !",
    "the 猫 😀 cat 犬 and the dog in a house by the sea",
    "猫 " * 9 + "the dog",
    "the dog and the cat " * 300 + "water " * 300,
    "internationalisation " * 200 + "water " * 300,
]
MODULE = "sentence_transformers.models."


@pytest.fixture(scope="module")
def model2vec():
    return pytest.importorskip("model2vec")


@pytest.fixture
def folder(static_folder, tmp_path):
    return shutil.copytree(static_folder, tmp_path / "copy")


def make_tokenizer(kind):
    models, splitters, trainers = tokenizers.models, tokenizers.pre_tokenizers, tokenizers.trainers
    if kind == "unigram":  # Its trainer finds hardly any whole words in so little text.
        pieces = ["<unk>", "▁the", "▁café", "▁dog", "ing", *"▁abcdefghijklmnopqrstuvwxyz"]
        tokenizer = tokenizers.Tokenizer(models.Unigram([(piece, -1.0) for piece in pieces], unk_id=0))
        tokenizer.pre_tokenizer = splitters.Metaspace()
        return tokenizer
    options = {"vocab_size": 400, "special_tokens": ["<unk>"], "show_progress": False}
    model, splitter, trainer = {
        "wordpiece": (models.WordPiece(unk_token="<unk>"), splitters.Whitespace(), trainers.WordPieceTrainer),
        "bytes": (models.BPE(), splitters.ByteLevel(), trainers.BpeTrainer),
        "words": (models.WordLevel(unk_token="<unk>"), splitters.Whitespace(), trainers.WordLevelTrainer),
    }[kind]
    tokenizer = tokenizers.Tokenizer(model)
    tokenizer.pre_tokenizer = splitter
    texts = sample.ENGLISH.read_text("utf-8").splitlines()[:150] + ["the café"] * 20
    tokenizer.train_from_iterator(texts, trainer(**options))
    return tokenizer


def write_weights(folder, **arrays):
    (folder / "model.safetensors").unlink(missing_ok=True)  # An open model may have mapped the old file.
    with (folder / "model.safetensors").open("wb") as stream:
        write_safetensors(stream, arrays, {})


@pytest.mark.filterwarnings("ignore:.*no known word")
@pytest.mark.parametrize(
    ("kind", "dtype", "options"),
    [
        ("wordpiece", np.float32, {"normalize": True}),
        ("wordpiece", np.int8, {"max_length": 8}),
        ("unigram", np.float16, {"max_length": 8, "shared": True}),
        ("bytes", np.float32, {"max_length": None}),
        ("words", np.float32, {"normalize": True, "shared": True}),
    ],
)
def test_embed_agrees_with_model2vec(model2vec, tmp_path, kind, dtype, options):
    tokenizer, random, options = make_tokenizer(kind), np.random.default_rng(0), dict(options)
    size = rows = tokenizer.get_vocab_size()
    if options.pop("shared", False):
        rows = 50
        options |= {"token_mapping": random.integers(rows, size=size), "weights": random.random(size, np.float32)}
    vectors = (random.standard_normal((rows, 8)) * (20 if dtype == np.int8 else 1)).astype(dtype)
    theirs = model2vec.StaticModel(vectors, tokenizer, **options)
    theirs.save_pretrained(tmp_path)

    model = multivec.load(tmp_path)
    np.testing.assert_allclose(model.embed(TEXTS), theirs.encode(TEXTS), atol=2e-3 if dtype == np.float16 else 1e-5)
    assert {"the", "café"} <= set(model.words()) and "<unk>" not in model.words()
    assert not any(word.startswith(("##", "▁", "Ġ", " ")) for word in model.words())


@pytest.mark.parametrize("subfolder", ["0_StaticEmbedding", ""])
def test_sentence_transformers_counts_unknown_tokens_and_does_not_truncate(static_folder, tmp_path, subfolder):
    [vectors] = read_foreign_arrays(static_folder / "model.safetensors").values()
    (tmp_path / subfolder).mkdir(exist_ok=True)
    write_weights(tmp_path / subfolder, **{"embedding.weight": vectors})
    shutil.copy(static_folder / "tokenizer.json", tmp_path / subfolder)
    modules = [{"path": subfolder, "type": MODULE + "StaticEmbedding"}]
    (tmp_path / "modules.json").write_text(json.dumps(modules))
    tokenizer = tokenizers.Tokenizer.from_file(str(static_folder / "tokenizer.json"))
    means = np.array([vectors[tokenizer.encode(text).ids].mean(axis=0) for text in TEXTS])
    np.testing.assert_allclose(multivec.load(tmp_path).embed(TEXTS), means, atol=1e-4)

    (tmp_path / "modules.json").write_text(json.dumps([*modules, {"path": "1", "type": MODULE + "Normalize"}]))
    np.testing.assert_allclose(np.linalg.norm(multivec.load(tmp_path).embed(TEXTS), axis=1), 1, atol=1e-5)


def test_our_own_export_opens(small_model, tmp_path):
    english = small_model.select("en")
    english.export(tmp_path / "out", format="model2vec")
    model, texts = multivec.load(tmp_path / "out"), ["the dog", "king zzz queen"]
    assert model.words() == english.words()
    expected = english.embed(texts)
    np.testing.assert_allclose(model.embed(texts), expected / np.linalg.norm(expected, axis=1)[:, None], atol=1e-6)


def test_every_copy_embeds_alike(static_folder, tmp_path, write):
    model = multivec.load(static_folder)
    expected = model.embed(TEXTS)
    model.save(tmp_path / "saved.multivec")
    model.export(tmp_path / "exported", format="model2vec")
    copies = [multivec.load(tmp_path / name) for name in ("saved.multivec", "exported")]
    for copy in (*copies, pickle.loads(pickle.dumps(model)), multivec.load(static_folder, limit=3)):
        np.testing.assert_array_equal(copy.embed(TEXTS), expected)
    np.testing.assert_array_equal(model.embed(TEXTS[:1]), expected[:1])
    np.testing.assert_array_equal(model.embed(write("texts.txt", "\n".join(TEXTS[2:]))), expected[2:])
    model.compacted().save(tmp_path / "small.multivec")
    np.testing.assert_allclose(multivec.load(tmp_path / "small.multivec").embed(TEXTS), expected, atol=0.01)


def test_questions_about_words(static_folder):
    model = multivec.Model.load(static_folder)
    assert model.nearest("Sofa", k=1)[0].word == "couch"
    assert "dogs" not in model and model.nearest("dogs", k=1)[0].word == "dog"
    assert model.similarity("dogs", "cat") == pytest.approx(np.dot(*model.embed(["dogs", "cat"])), abs=1e-6)
    assert model.similarity("the sofa.", "The couch") == pytest.approx(np.dot(*model.embed(["the sofa.", "The couch"])))
    assert model.info()["tokenizer"] == "pretrained"
    with pytest.raises(multivec.UnknownWordError):
        model.vector("猫")
    with pytest.raises(InputError, match="its own tokenizer"):
        model.tokenize("dogs")
    with pytest.warns(UserWarning, match="1 of 2 texts had no known word"):
        assert model.embed(["", "dog \udc80"]).any(axis=1).tolist() == [False, True]


@pytest.mark.filterwarnings("ignore:overflow")
@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("tokenizer.json", None, "it has no tokenizer.json"),
        ("tokenizer.json", '{"model": {"vocab": {"a": 0}, "type": "New"}}', "cannot read the model's tokenizer.json"),
        ("tokenizer.json", '{"model": ', "tokenizer.json is damaged"),
        ("config.json", '{"max_length": "long"}', "config.json is damaged"),
        ("model.safetensors", "version https://git-lfs.github.com/spec/v1", "git lfs pull"),
        ("model.safetensors", {"embeddings": np.ones((3, 4))}, "has only 3 vectors"),
        ("model.safetensors", {"embeddings": np.full((99, 4), 1e300)}, "NaN or infinity"),
        ("model.safetensors", {"embeddings": np.ones((3, 4)), "mapping": np.full(99, 3)}, "damaged"),
        ("model.safetensors", {"encoder.layer.0.weight": np.ones((3, 4))}, "not a static embedding model"),
        ("modules.json", json.dumps([{"path": "", "type": MODULE + "Transformer"}]), "has a Transformer module"),
        ("modules.json", json.dumps([{"path": "../other", "type": MODULE + "StaticEmbedding"}]), "outside the folder"),
    ],
)
def test_a_wrong_folder_is_refused(folder, name, content, message):
    if content is None:
        (folder / name).unlink()
    elif isinstance(content, dict):
        write_weights(folder, **content)
    else:
        (folder / name).write_text(content)
    with pytest.raises(InputError, match=message):
        multivec.load(folder)


def test_a_hub_name_is_not_downloaded():
    with pytest.raises(InputError, match="hf download minishlab/potion-base-8M`, and give the folder"):
        multivec.load("minishlab/potion-base-8M")
    with pytest.raises(InputError, match=r"no such file or directory$"):
        multivec.load("models/news.multivec")


def test_the_missing_extra_is_named(static_folder, monkeypatch):
    monkeypatch.setitem(sys.modules, "tokenizers", None)
    with pytest.raises(MissingExtraError, match=r"multivec-toolkit\[pretrained\]"):
        multivec.load(static_folder)
