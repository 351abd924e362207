import json
import random

import numpy as np
import pytest

import multivec
from multivec.base.system import files
from multivec.data.io import blocks
from multivec.data.model_files.arrays import write_safetensors
from multivec.data.settings import Settings
from multivec.data.space import Space
from multivec.data.vectors.documents import Documents
from multivec.data.vectors.language import Language
from multivec.data.vectors.storage import Storage
from multivec.data.vectors.vocabulary import Vocabulary


@pytest.fixture(autouse=True, scope="session")
def same_luck_in_every_run():
    """A run without a seed draws one here, so tests of quality on one thread cannot fail by chance."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("secrets.randbits", lambda _bits: 12345)
        yield


@pytest.fixture
def write(tmp_path):
    def write(name, content):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    return write


@pytest.fixture
def tiny_blocks(monkeypatch):
    """Puts block borders inside lines, characters and line ends."""
    monkeypatch.setattr(files, "BLOCK_SIZE", 7)
    monkeypatch.setattr(blocks, "BLOCK_SIZE", 7)


WORDS = 400


class Cipher:
    """Two made-up languages with known links: the second swaps some neighbours and adds a particle."""

    def __init__(self, letters="abcdefghijklm", other_letters="нопрстуфхцчшщ"):
        chance = random.Random(0)
        self.first, self.second = (
            chance.sample(sorted({"".join(chance.choices(alphabet, k=6)) for _ in range(2 * WORDS)}), WORDS + 1)
            for alphabet in (letters, other_letters)
        )

    def pairs(self, count, seed=0, lengths=(5, 16)):
        """(first line, second line, links) for each pair."""
        chance, rows = random.Random(seed), []
        for _ in range(count):
            ids = chance.choices(range(WORDS), 1 / np.arange(3, WORDS + 3), k=chance.randint(*lengths))
            order = list(range(len(ids)))
            for at in range(0, len(ids) - 1, 2):
                if chance.random() < 0.2:
                    order[at : at + 2] = at + 1, at
            order.insert(chance.randrange(len(order)), None)
            second = [self.second[WORDS if i is None else ids[i]] for i in order]
            links = {(i, j) for j, i in enumerate(order) if i is not None}
            rows.append((" ".join(self.first[i] for i in ids), " ".join(second), links))
        return rows

    @staticmethod
    def error(found, rows):
        """The particle may lean on the word after it."""
        words = [{j for _, j in row[2]} for row in rows]
        found = [{(i, j) for i, j in links if j in linked} for links, linked in zip(found, words, strict=True)]
        right = sum(len(links & row[2]) for links, row in zip(found, rows, strict=True))
        return 1 - 2 * right / (sum(map(len, found)) + sum(len(row[2]) for row in rows))

    @staticmethod
    def train(rows, **settings):
        settings = {"dim": 32, "epochs": 1, "seed": 1, "threads": 1, "progress": False} | settings
        return multivec.train(multivec.Parallel([row[:2] for row in rows], langs=("xx", "aa")), **settings)


@pytest.fixture(scope="session")
def cipher():
    return Cipher()


@pytest.fixture(scope="session")
def cipher_model(cipher):
    return cipher.train(cipher.pairs(2000))


@pytest.fixture(scope="session")
def paper_model(cipher):
    return cipher.train(cipher.pairs(3000), preset="paper", epochs=15, sample=0)


@pytest.fixture(scope="session")
def make_space():
    """A model of one language with these words and random vectors."""

    def make(words, dim=4, tokenizer="spaces", lang="en", **more):
        vectors, output = np.random.default_rng(0).normal(size=(2, len(words), dim)).astype(np.float32)
        return Space({lang: Language.of(Vocabulary(list(words)), vectors, output)}, tokenizer, **more)

    return make


ENGLISH = ["the", "dog", "cat", "man", "king", "woman", "queen", "New York", "US", "us"]
GERMAN = ["der", "hund", "katze", "mann", "könig", "frau", "königin", "Neuyork", "usa", "uns"]


@pytest.fixture
def small_model():
    """Each German word is a noisy copy of the English word in the same row, and queen is king - man + woman."""
    random = np.random.default_rng(0)
    english = random.standard_normal((len(ENGLISH), 32), np.float32)
    english[6] = english[4] - english[3] + english[5]
    german = english + 0.1 * random.standard_normal(english.shape, np.float32)
    counts = np.arange(len(ENGLISH), 0, -1) * 10
    languages = {
        name: Language.of(Vocabulary(list(words), counts, counts, 200), matrix, matrix[::-1] * 2)
        for name, words, matrix in (("en", ENGLISH, english), ("de", GERMAN, german))
    }
    documents = np.array([[1, 0], [1, 0.1], [0, 1], [0, 0]], np.float32).repeat(16, axis=1)
    return multivec.Model(
        Space(languages, "words", Settings(dim=32), documents=Documents(Storage(documents)), losses=(2.0, 1.0))
    )


@pytest.fixture
def random_model():
    def make(size, names=("en", "de"), dim=8):
        random = np.random.default_rng(1)
        languages = {
            name: Language.of(
                Vocabulary([f"{name}{row}" for row in range(size)]),
                random.standard_normal((size, dim), np.float32) + np.float32(0.5),
            )
            for name in names
        }
        return multivec.Model(Space(languages))

    return make


@pytest.fixture(scope="session")
def space():
    """Two languages in which e7 translates to d7."""
    size, dim = 1200, 32
    random = np.random.default_rng(0)
    meanings = random.standard_normal((size, dim)) * np.linspace(1.3, 0.7, dim)
    counts = 100_000 // np.arange(10, size + 10)
    languages = {
        lang: Language.of(
            Vocabulary([f"{lang[0]}{row}" for row in range(size)], counts, counts // 2, 20_000),
            (meanings + 0.15 * random.standard_normal(meanings.shape)).astype(np.float32),
        )
        for lang in ("en", "de")
    }
    return Space(languages, "words")


@pytest.fixture(scope="session")
def static_folder(tmp_path_factory):
    """A model2vec folder with a WordPiece tokenizer and random vectors. It knows "sofa" and "couch" to be synonyms."""
    letters = "abcdefghijklmnopqrstuvwxyz"
    words = ["the", "dog", "cat", "man", "king", "queen", "garden", "house", "water", "sleep", "sofa", "couch"]
    pieces = ["[PAD]", "[UNK]", *words, *letters, ".", ",", "##ing", "##ish", *(f"##{letter}" for letter in letters)]
    vectors = np.random.default_rng(0).standard_normal((len(pieces), 32), np.float32)
    vectors[pieces.index("couch")] = vectors[pieces.index("sofa")] + 0.2 * vectors[0]
    flags = dict.fromkeys(["single_word", "lstrip", "rstrip", "normalized"], False) | {"special": True}
    cleaning = {"clean_text": True, "handle_chinese_chars": True, "strip_accents": None, "lowercase": True}
    rules = {"unk_token": "[UNK]", "continuing_subword_prefix": "##", "max_input_chars_per_word": 100}
    tokenizer = {
        "version": "1.0",
        "added_tokens": [{"id": row, "content": pieces[row], **flags} for row in (0, 1)],
        "normalizer": {"type": "BertNormalizer", **cleaning},
        "pre_tokenizer": {"type": "BertPreTokenizer"},
        "model": {"type": "WordPiece", **rules, "vocab": {piece: row for row, piece in enumerate(pieces)}},
    }
    folder = tmp_path_factory.mktemp("static")
    (folder / "tokenizer.json").write_text(json.dumps(tokenizer))
    (folder / "config.json").write_text('{"normalize": true}')
    with (folder / "model.safetensors").open("wb") as stream:
        write_safetensors(stream, {"embeddings": vectors}, {})
    return folder
