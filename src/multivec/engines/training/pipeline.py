"""A whole training run, from the user's sources to a model."""

from collections.abc import Mapping, Sequence
from contextlib import closing
from typing import Any

from multivec.base.errors import warn
from multivec.base.system import machine
from multivec.base.system.compiler import compiled_aside
from multivec.base.system.scratch import scratch_folder
from multivec.base.system.signals import exit_on_sigterm
from multivec.data.io.naming import name_languages
from multivec.data.io.sources import Parallel
from multivec.data.settings import Settings
from multivec.data.space import Space
from multivec.engines.corpus.encode import encode
from multivec.engines.corpus.encoded import Corpus
from multivec.engines.training import model_parts
from multivec.engines.training.checkpoint import Checkpoint, describe
from multivec.engines.training.continuing import inherit, warn_of_other_languages, with_named_language, with_tokenizer
from multivec.engines.training.cuda.device import Device
from multivec.engines.training.epochs import Callback, Epochs, first_position
from multivec.engines.training.kernels.walk import walk
from multivec.engines.training.layout import plan_job
from multivec.engines.training.links import learn_links
from multivec.engines.training.matrix import first_weights
from multivec.engines.training.objectives.retrofit import retrofit
from multivec.engines.training.placement import place_workers
from multivec.engines.training.recipe import Recipe, fixed_settings
from multivec.engines.training.vocabularies import add_phrases, choose_words


def train_space(
    sources: Sequence[Any], asked: Mapping[str, Any], start: Space | None, callback: Callback | None
) -> Space:
    """`asked` holds the settings that the user gave, and `start` is the model to continue."""
    parallel = [source for source in sources if isinstance(source, Parallel)]
    linked = any(source.links for source in parallel)
    fixed = fixed_settings(asked, start, parallel=bool(parallel), linked=linked)
    early = Settings.of(fixed)
    if early.device == "cuda":
        Device()  # refuses, before any reading, if there is none
    threads = min(early.threads or machine.usable_cores(), machine.usable_cores())
    folder, links = scratch_folder(early.scratch), early.links_file
    with exit_on_sigterm(), compiled_aside(walk, "multivec.engines.training.warm_up", threads):
        named, tokenizer = name_languages(sources, list(start.languages) if start else []), fixed.get("tokenizer")
        corpus = encode(named, folder, tokenizer=tokenizer, threads=threads, max_words=early.max_words, links=links)
        if start:
            start = with_tokenizer(with_named_language(start, corpus, early.init or ""), corpus.tokenizer)
            warn_of_other_languages(start, corpus)
        _warn_of_unconnected(corpus, start)
        return train_corpus(corpus, Recipe.of(fixed, corpus, bool(start)), start, threads, callback)


def train_corpus(corpus: Corpus, recipe: Recipe, start: Space | None, threads: int, callback: Callback | None) -> Space:
    settings = recipe.settings
    if settings.phrases:
        corpus = add_phrases(corpus, recipe, start, threads)
    corpus, vocabularies = choose_words(corpus, recipe, start)
    with place_workers(settings, corpus.size, threads) as placement:
        # All that can be refused is, before the long work.
        checkpoint = None
        if settings.checkpoint:
            checkpoint = Checkpoint(settings.checkpoint, describe(corpus, settings, start, placement.hosts))
        job = plan_job(corpus, vocabularies, recipe, start, threads)
        placement.check_memory(job)

        pairs = start.pairs if start else {}
        if settings.links != "diagonal":
            corpus, pairs = learn_links(corpus, vocabularies, start, threads)

        job, inherited = inherit(job, vocabularies, start) if start else (job, [])
        position = first_position(settings, checkpoint)
        weights = first_weights(job, position.seed, inherited)
        pieces, schedule = placement.plan(corpus, recipe.repeats, settings, position.seed)
        with closing(placement.team(job, weights, pieces, schedule)) as team:
            Epochs(team, schedule, position, checkpoint).run(callback)
            weights = team.weights

    if not settings.train_words:
        model_parts.average_documents(job, weights, corpus)
    for _ in range(2):  # the first hands down what is left, and the second composes every word of the result
        job.compose(weights)
    if settings.retrofit and settings.beta:
        retrofit(job, weights, corpus)
    languages = {
        lang: model_parts.language(job, weights, corpus, lang, words, start) for lang, words in vocabularies.items()
    }
    return Space(
        languages,
        corpus.tokenizer,
        settings,
        model_parts.subwords(job, weights),
        model_parts.documents(job, weights, corpus, languages, start),
        tuple(position.losses),
        pairs,
    )


def _warn_of_unconnected(corpus: Corpus, start: Space | None) -> None:
    groups = [{side.lang for side in part.sides} for part in corpus.parts] + ([set(start.languages)] if start else [])
    reached = groups[0]
    for _ in groups:
        reached = reached.union(*(group for group in groups if group & reached))
    if apart := set().union(*groups) - reached:
        warn(
            f"no parallel corpus connects {', '.join(sorted(apart))} with {', '.join(sorted(reached))}, so their "
            "vectors cannot be compared; add one, or join the two spaces with `multivec map`"
        )
