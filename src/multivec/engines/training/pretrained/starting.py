"""Turn a static model into a model of words that suits a corpus, as the start for training."""

from dataclasses import replace

import numpy as np

from multivec.base.text.tokenizers import Rules, rules_for, tokenize
from multivec.data.settings import Settings
from multivec.data.space import Space
from multivec.data.vectors.language import Language
from multivec.data.vectors.statistics import TextStatistics
from multivec.data.vectors.storage import Storage
from multivec.data.vectors.vocabulary import Vocabulary
from multivec.data.vectors.weights import WordWeights
from multivec.data.vectors.word_pieces import WordPieces, damped
from multivec.engines.corpus.encoded import Corpus
from multivec.engines.training.pretrained import constants


def text_statistics(statistics: TextStatistics) -> TextStatistics:
    """Take the square root of the idf, since the vectors' lengths already hold the other half of the weights."""
    if statistics.idf is None:
        return statistics
    return replace(statistics, idf=np.sqrt(statistics.idf + constants.IDF_OFFSET))


def as_words(static: Space, corpus: Corpus, lang: str, settings: Settings) -> Space:
    """Return a model of the corpus's words and the static model's, which has seen no text yet."""
    assert static.pieces and static.pieces.tokenizer
    rules, counted = rules_for(corpus.tokenizer, lang), corpus.vocabularies[lang]
    counted = counted.take(slice(np.count_nonzero(counted.frequencies >= settings.min_count)))
    pieces = static.pieces if rules == "spaces" else _lower_cased(static.pieces)
    whole_words = pieces.whole_words()
    words = list(dict.fromkeys(counted.words + _general_words(list(whole_words), rules)))

    # Only the static model's tokenizer splits every word exactly. But it may know a name only with its capital.
    sums = static.pieces.compose(words)
    rows = np.array([whole_words.get(word, -1) for word in words])
    sums[rows >= 0] = pieces.vectors[rows[rows >= 0]]

    scale = _unit_scale(sums[: len(counted)], counted)
    vectors, spelling_dim = damped(sums * scale), settings.dim - static.dim
    # The pieces only serve unseen words, so 8 bits are enough.
    piece_vectors = Storage(pieces.vectors[:] * scale).quantised()
    pieces = WordPieces(
        pieces.spellings,
        piece_vectors,
        spelling_dim=spelling_dim,
        spelling_weight=constants.SPELLING_WEIGHT,
        merges=static.pieces.tokenizer.has_merges,
    )
    word_vectors = np.pad(vectors, ((0, 0), (0, spelling_dim)))
    text_vectors = np.hstack([vectors, pieces.spelling_vectors(words, vectors)])

    no_counts = np.zeros(len(words), np.int64)
    weights = WordWeights(Storage(word_vectors), text=Storage(text_vectors))
    language = Language(Vocabulary(words, no_counts, no_counts), weights, TextStatistics())
    return Space({lang: language}, corpus.tokenizer, pieces=pieces)


def _lower_cased(pieces: WordPieces) -> WordPieces:
    """Keep one piece for each spelling in lower case: the one that is written so, or else the first."""
    rows: dict[str, int] = {}
    for spelling, row in pieces.rows.items():
        rows.setdefault(spelling.lower(), pieces.rows.get(spelling.lower(), row))
    spellings = sorted(rows, key=rows.__getitem__)  # Byte pair encoding depends on their order.
    return WordPieces(spellings, pieces.vectors.take(np.array([rows[spelling] for spelling in spellings])))


def _general_words(words: list[str], rules: Rules) -> list[str]:
    """Choose the static model's first words, which are its most frequent, among those that our tokenizer can give."""
    return [word for word in words[: constants.MAX_STATIC_WORDS] if tokenize(word, rules) == [word]]


def _unit_scale(sums: np.ndarray, counted: Vocabulary) -> float:
    """Return the factor that gives the corpus's vectors a mean square length of 1, as the learning rate expects."""
    if not sums.any():
        return 1.0
    idf = TextStatistics.count(counted).weights(np.arange(len(counted)), "idf")
    # A damped vector's square length is the length of its sum.
    return 1 / float(np.average(np.linalg.norm(sums, axis=1), weights=counted.frequencies * idf))
