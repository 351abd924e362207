"""Starting from an earlier model."""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from multivec.base.errors import InputError, warn
from multivec.base.system import progress
from multivec.base.text.languages import UNNAMED
from multivec.base.text.tokenizers import Tokenizer, rules_for
from multivec.data.io.file_names import language_in_name
from multivec.data.space import Space
from multivec.data.vectors.storage import Rows, Storage
from multivec.data.vectors.vocabulary import Vocabulary
from multivec.engines.corpus.encoded import Corpus
from multivec.engines.language_choice import better_language
from multivec.engines.training.layout import Job
from multivec.engines.training.objectives.anchor import plasticity
from multivec.engines.training.recipe import leaves_tokenizer_open

_KNOWN_WORDS, _NEW_WORDS = 20_000, 2000  # the most frequent; a vocabulary's rare words include many foreign ones
_PUBLISHED_WORDS, _LEAST_EVIDENCE = 400_000, 0.05  # the share that gives the last word the usual min_count of 5


def with_named_language(start: Space, corpus: Corpus, path: str) -> Space:
    """A model that names no language is in the one that its file's name mentions, or whose words it knows far best."""
    if list(start.languages) != [UNNAMED] or UNNAMED in corpus.vocabularies:
        return start
    lang = language_in_name(path, corpus.vocabularies) or _best_known(start, corpus)
    if len(corpus.vocabularies) > 1:
        progress.note(f"The vectors of init name no language; they are taken for {lang}.")
    return replace(start, languages={lang: start.languages[UNNAMED]})


def _best_known(start: Space, corpus: Corpus) -> str:
    known = set(map(str.lower, start.languages[UNNAMED].vocabulary.frequent_words(_KNOWN_WORDS)))
    words = {
        lang: [word.lower() for word in new.words[:_NEW_WORDS] if word[:1].isalpha()]
        for lang, new in corpus.vocabularies.items()
    }
    fit = {lang: sum(map(known.__contains__, new)) / max(len(new), 1) for lang, new in words.items()}
    best, *others = sorted(fit, key=fit.__getitem__, reverse=True)
    if others and fit[best] <= 1.5 * fit[others[0]]:
        raise InputError(
            f"init names no language, and its words fit {others[0]} about as well as {best}; "
            f"put its language in the file's name, as in vectors.{best}.vec"
        )
    return best


def with_tokenizer(start: Space, tokenizer: Tokenizer) -> Space:
    """A vector file's words, as the text will have them. Or Haus would never occur, and haus start from nothing."""
    if tokenizer == start.tokenizer or not leaves_tokenizer_open(start):
        return start
    languages = {lang: old.folded(rules_for(tokenizer, lang)) for lang, old in start.languages.items()}
    if languages != start.languages:
        before, after = (sum(len(one.vocabulary) for one in both.values()) for both in (start.languages, languages))
        warn(
            f"the words of init were lower-cased, as the text is: {before:,} became {after:,}; "
            "to keep them as they are, tokenise the text and set tokenizer to spaces"
        )
    return replace(start, languages=languages, tokenizer=tokenizer)


def warn_of_other_languages(start: Space, corpus: Corpus) -> None:
    """Swapped sides would teach each language the other's words."""
    for lang, new in corpus.vocabularies.items():
        if lang in start.languages and (other := better_language(start, [new.words[:200]], lang)) != lang:
            warn(f"the text that is read as {lang} looks like init's {other}; check langs, and the order of the inputs")


class Inherited(NamedTuple):
    """Rows of the new matrix that an earlier model has values for."""

    rows: Rows
    values: Storage
    plasticity: np.ndarray | float


def inherit(job: Job, vocabularies: dict[str, Vocabulary], start: Space) -> tuple[Job, list[Inherited]]:
    """The earlier model's rows, and the job with their plasticity."""
    inherited, by_row = list(_inherited_rows(job, vocabularies, start)), job.plasticity.copy()
    for old in inherited:
        by_row[old.rows] = old.plasticity
    return job.with_plasticity(by_row), inherited


def _evidence(old: Vocabulary) -> np.ndarray:
    """Each word's count. A small vector file is from a small text, unless it was cut off at a round number."""
    is_whole_file = old.counts is None and len(old) % 1000
    return old.frequencies * (np.clip(len(old) / _PUBLISHED_WORDS, _LEAST_EVIDENCE, 1) if is_whole_file else 1)


def _inherited_rows(job: Job, vocabularies: dict[str, Vocabulary], start: Space) -> Iterator[Inherited]:
    """Rows that many words share take the mean plasticity of the words."""
    shared = []
    for lang, old in start.languages.items():
        words, weights, size = job.languages[lang], old.weights, len(old.vocabulary)
        own = plasticity(words.counts, _evidence(old.vocabulary), job.settings.anchor) * (not job.settings.freeze)
        shared.append(float(own.mean()))
        yield Inherited(slice(words.inputs.start, words.inputs.start + size), weights.input, own)
        if job.settings.negative and weights.output:
            yield Inherited(slice(words.outputs.start, words.outputs.start + size), weights.output, own)
        if weights.nodes and words.tree is weights.tree:
            yield Inherited(words.nodes, weights.nodes, shared[-1])
        if old.subwords and job.settings.subwords:  # a new word starts from the vector that it had while unseen
            spelt = old.subwords.compose(vocabularies[lang].words[size:])
            known = np.flatnonzero(spelt.any(axis=1))
            yield Inherited(words.inputs.start + size + known, Storage(spelt[known]), 1.0)
    if job.ngrams and start.subwords:
        old_hashes, hashes = start.subwords.index.hashes, job.ngrams.index.hashes
        rows: Rows = job.ngrams.rows
        if hashes is not None and old_hashes is not None:
            rows = job.ngrams.rows.start + hashes.searchsorted(old_hashes)
        yield Inherited(rows, start.subwords.vectors, min(shared))
