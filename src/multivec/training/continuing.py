"""Starting from an earlier model."""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from multivec.corpus.encoded import Corpus
from multivec.space import Space
from multivec.system import progress
from multivec.text.languages import UNNAMED
from multivec.training.job import Job
from multivec.training.objectives.anchor import plasticity
from multivec.vectors.storage import Rows, Storage


def with_named_language(start: Space, corpus: Corpus) -> Space:
    """A model that names no language is taken for the one of the corpus whose words it knows best."""
    if list(start.languages) != [UNNAMED] or UNNAMED in corpus.vocabularies:
        return start
    known = start.languages[UNNAMED].vocabulary.rows
    fit = {
        lang: np.mean([word in known for word in new.words[:2000]] or 0) for lang, new in corpus.vocabularies.items()
    }
    lang = max(fit, key=fit.__getitem__)
    if len(fit) > 1:
        progress.note(f"The vectors of init name no language; their words best fit {lang}.")
    return replace(start, languages={lang: start.languages[UNNAMED]})


class Inherited(NamedTuple):
    """Rows of the new matrix that an earlier model has values for."""

    rows: Rows
    values: Storage
    plasticity: np.ndarray | float


def inherit(job: Job, start: Space) -> tuple[Job, list[Inherited]]:
    """The earlier model's rows, and the job with their plasticity."""
    inherited, by_row = list(_inherited_rows(job, start)), job.plasticity.copy()
    for old in inherited:
        by_row[old.rows] = old.plasticity
    return replace(job, plasticity=by_row), inherited


def _inherited_rows(job: Job, start: Space) -> Iterator[Inherited]:
    """Rows that many words share take the mean plasticity of the words."""
    shared = []
    for lang, old in start.languages.items():
        words, weights, size = job.languages[lang], old.weights, len(old.vocabulary)
        own = plasticity(words.counts, old.vocabulary.frequencies, job.settings.anchor) * (not job.settings.freeze)
        shared.append(float(own.mean()))
        yield Inherited(slice(words.inputs.start, words.inputs.start + size), weights.input, own)
        if job.settings.negative and weights.output:
            yield Inherited(slice(words.outputs.start, words.outputs.start + size), weights.output, own)
        if weights.nodes and words.tree is weights.tree:
            yield Inherited(words.nodes, weights.nodes, shared[-1])
    if job.ngrams and start.subwords:
        old_hashes, hashes = start.subwords.index.hashes, job.ngrams.index.hashes
        rows: Rows = job.ngrams.rows
        if hashes is not None and old_hashes is not None:
            rows = job.ngrams.first_row + hashes.searchsorted(old_hashes)
        yield Inherited(rows, start.subwords.vectors, min(shared))
