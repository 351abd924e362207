"""The calls that a service makes, one item at a time, beside fastText, model2vec and gensim. `speed.py` prints them.

No call gets an input twice. MultiVec's time includes tokenising, and building vectors for out-of-vocabulary words.
fastText is given tokenised text, and model2vec skips the words that it lacks.
"""

import random
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from statistics import median
from typing import Any

import numpy as np
from classifying import SETS, TUNED, labelled
from common import lines, tokens

import multivec

# The calls that each tool makes before it is timed. They load the compiled code and build the lookup tables.
WARM_UP_CALLS = 20
# The most calls in one run.
CALLS_PER_RUN = 500
# The most texts that a classifier is trained on.
TRAINING_TEXTS = 10_000
# The size of the vocabulary among which neighbours are found.
WORDS = 20_000

CLASSIFIED = {
    "a banking77 query": SETS["banking77"],
    "a TREC question": SETS["trec"],
    "a book review": "cldc-webis-cls-books/en.{}.tsv.xz",
}


def compare(
    call: str, peer: str, ours: Callable, theirs: Callable, inputs: Sequence, runs: int, peer_inputs: Sequence = ()
) -> list[object]:
    """Give a row with the median microseconds of a call. The tools take turns, and each run has inputs of its own."""
    size = min((len(inputs) - WARM_UP_CALLS) // runs, CALLS_PER_RUN)
    timed_parts = [slice(start, start + size) for start in range(WARM_UP_CALLS, WARM_UP_CALLS + runs * size, size)]
    _, *times = (
        (microseconds_each(ours, inputs[part]), microseconds_each(theirs, (peer_inputs or inputs)[part]))
        for part in [slice(WARM_UP_CALLS), *timed_parts]
    )
    own, other = map(median, zip(*times, strict=True))
    return [call, peer, own, other, f"{other / own:.1f}×"]


def microseconds_each(call: Callable, inputs: Sequence) -> float:
    start = time.perf_counter()
    for item in inputs:
        call(item)
    return 1e6 * (time.perf_counter() - start) / len(inputs)


def distinct_shuffled(texts: Iterator[str]) -> list[str]:
    distinct = list(dict.fromkeys(texts))
    random.Random(1).shuffle(distinct)
    return distinct


def model2vec_of(model: multivec.Model) -> Any:
    """Give model2vec the same words and vectors, with the simplest tokenizer that finds them."""
    from model2vec import StaticModel
    from tokenizers import Regex, Tokenizer, models, normalizers, pre_tokenizers

    rows = {word: row for row, word in enumerate([*model.words(), "[UNK]"])}
    tokenizer = Tokenizer(models.WordLevel(rows, unk_token="[UNK]"))
    tokenizer.normalizer = normalizers.Lowercase()
    tokenizer.pre_tokenizer = pre_tokenizers.Split(Regex(r"\w+|[^\w\s]"), "removed", invert=True)
    return StaticModel(np.vstack([model.matrix(), np.zeros((1, model.dim), np.float32)]), tokenizer, normalize=False)


def predicting(data: Path, runs: int, title: str) -> list[object]:
    import fasttext

    train, test = (labelled(data, CLASSIFIED[title].format(split)) for split in ("train", "test"))
    train = random.Random(1).sample(train, min(len(train), TRAINING_TEXTS))
    ours = multivec.classifier([text for _, text in train], [label for [label], _ in train], progress=False)
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "train"
        path.write_text("".join(f"__label__{label} {' '.join(tokens(text))}\n" for [label], text in train), "utf-8")
        peer = fasttext.train_supervised(str(path), **TUNED, wordNgrams=2)
    texts = distinct_shuffled(text for _, text in test)
    raw, tokenized = [[text] for text in texts], [[" ".join(tokens(text))] for text in texts]
    return compare(f"`predict` of {title}", "fastText", ours.predict, peer.predict, raw, runs, tokenized)


def embedding(data: Path, runs: int, model: multivec.Model, lang: str, name: str) -> list[object]:
    texts = [[text] for text in distinct_shuffled(lines(data, f"retrieval/newstest2013.{lang}"))]
    return compare(f"`embed` of {name} sentence", "model2vec", model.embed, model2vec_of(model).encode, texts, runs)


def word_queries(runs: int, model: multivec.Model) -> Iterator[list[object]]:
    from gensim.models import KeyedVectors

    (peer := KeyedVectors(model.dim)).add_vectors(model.words(), model.matrix())
    words = distinct_shuffled(model.words())
    yield compare(f"`nearest` of a word among {len(words):,}", "gensim", model.nearest, peer.most_similar, words, runs)
    pairs = list(zip(words[-1::-2], words[-2::-2], strict=False))
    tools = (lambda pair, tool=tool: tool.similarity(*pair) for tool in (model, peer))
    yield compare("`similarity` of two words", "gensim", *tools, pairs, runs)


def default_model(data: Path, lang: str) -> multivec.Model:
    """Train for one epoch only, since the number of epochs does not change the time of a call."""
    return multivec.train(lines(data, f"parallel-en-ru/*.{lang}.xz"), epochs=1, progress=False)


def rows(data: Path, runs: int) -> Iterator[list[object]]:
    """Yield the call, the peer, our microseconds, the peer's, and how many times as fast we are."""
    for title in CLASSIFIED:
        yield predicting(data, runs, title)
    yield embedding(data, runs, default_model(data, "en"), "en", "an English")
    yield embedding(data, runs, russian := default_model(data, "ru"), "ru", "a Russian")
    yield from word_queries(runs, multivec.Model(russian.space.most_frequent(WORDS)))
