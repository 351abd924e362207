import numpy as np
import pytest

from multivec.data.model_files.native import pack

TOPICS, WORDS_PER_TOPIC = 8, 12


def topical(lines, seed=0, length=12, shared=0.2):
    """Each line draws on one topic, and on a few words that all topics share. Line i has topic i % TOPICS."""
    random = np.random.default_rng(seed)
    words = random.integers(WORDS_PER_TOPIC, size=(lines, length))
    is_shared = random.random((lines, length)) < shared
    return [
        [f"the{word % 3}" if common else f"t{line % TOPICS}w{word}" for word, common in zip(*row, strict=True)]
        for line, row in enumerate(zip(words.tolist(), is_shared.tolist(), strict=True))
    ]


def chained(lines, seed=0, size=60):
    """Each word has its own likely successors, so its contexts tell it from every other."""
    successors = np.random.default_rng(99).integers(size, size=(size, 3))
    random = np.random.default_rng(seed)
    words = [random.integers(size, size=lines)]
    for _ in range(9):
        jump = random.random(lines) < 0.3
        words.append(
            np.where(jump, random.integers(size, size=lines), successors[words[-1], random.integers(3, size=lines)])
        )
    return [[f"w{word}" for word in line] for line in np.array(words).T.tolist()]


def encipher(sentences, key):
    """The same text in another language, whose words share no letters with their translations."""
    letters = {ord(char): chr(key + number) for number, char in enumerate("0123456789thew")}
    return [[word.translate(letters) for word in sentence] for sentence in sentences]


class Corpora:
    topical, chained, encipher = map(staticmethod, (topical, chained, encipher))
    GREEK, CYRILLIC = 0x3B1, 0x430

    @staticmethod
    def topic_accuracy(model):
        words = [word for word in model.words() if not word.startswith("the")]
        return np.mean(
            [word[:2] == found[0][0][:2] for word, found in zip(words, model.nearest(words, k=1), strict=True)]
        )

    @staticmethod
    def document_accuracy(vectors):
        units = vectors - vectors.mean(axis=0)
        units /= np.linalg.norm(units, axis=1, keepdims=True)
        nearest = (units @ units.T - 2 * np.eye(len(units))).argmax(axis=1)
        return np.mean(nearest % TOPICS == np.arange(len(units)) % TOPICS)

    @staticmethod
    def translation_accuracy(model, words, translations, lang, to):
        found = model.nearest(words, lang=lang, to=to, k=1)
        return np.mean([best[0][0] == right for best, right in zip(found, translations, strict=True)])

    @staticmethod
    def same_bits(first, second):
        (arrays, metadata), (others, other_metadata) = pack(first.space), pack(second.space)
        return metadata["losses"] == other_metadata["losses"] and all(
            np.array_equal(arrays[name], others[name]) for name in arrays | others
        )


@pytest.fixture(scope="session")
def corpora():
    return Corpora
