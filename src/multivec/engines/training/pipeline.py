"""Carry out a whole training run, from the user's sources to a model."""

from collections.abc import Mapping, Sequence
from contextlib import closing, nullcontext
from typing import Any

from multivec.base.errors import warn
from multivec.base.system import machine
from multivec.base.system.compiler import compiled_aside
from multivec.base.system.scratch import scratch_folder
from multivec.base.system.signals import exit_on_sigterm
from multivec.data.io.naming import name_languages
from multivec.data.io.sources import Parallel, Related
from multivec.data.settings import Settings
from multivec.data.space import Space
from multivec.engines.corpus.encode import encode
from multivec.engines.corpus.encoded import Corpus
from multivec.engines.training import model_parts
from multivec.engines.training.allocation import plan_layout
from multivec.engines.training.checkpoint import Checkpoint, describe_run
from multivec.engines.training.continuing import warn_of_swapped_languages, with_named_language, with_tokenizer
from multivec.engines.training.cuda.device import Device
from multivec.engines.training.epochs import Callback, Epochs, initial_state
from multivec.engines.training.fixed_settings import fixed_settings
from multivec.engines.training.inheriting import inherit_rows
from multivec.engines.training.kernels.walk import walk
from multivec.engines.training.links import learn_links
from multivec.engines.training.matrix import initial_weights
from multivec.engines.training.objectives.retrofit import retrofit
from multivec.engines.training.placement import place_workers
from multivec.engines.training.pretrained.adapting import adapt
from multivec.engines.training.recipe import Recipe
from multivec.engines.training.text_level.stage import train_text_level
from multivec.engines.training.vocabularies import add_phrases, choose_words


def train_space(
    sources: Sequence[Any], requested: Mapping[str, Any], start: Space | None, callback: Callback | None
) -> Space:
    """Check the settings, read the sources, and train a model on them.

    Args:
        sources: The sources, as `multivec.train` takes them.
        requested: The settings that the user gave.
        start: The model to continue, if any.
        callback: A function that gets the number and the loss of each finished epoch.
    """
    parallel = [source for source in sources if isinstance(source, Parallel)]
    has_links_file = any(source.links for source in parallel)
    has_related = any(isinstance(source, Related) for source in sources)
    fixed = fixed_settings(
        requested, start, parallel=bool(parallel), related=has_related, has_links_file=has_links_file
    )
    settings = Settings.of(fixed)  # Those that depend on the corpus are only placeholders until the recipe is made.
    device = Device() if settings.device == "cuda" else None  # Without a usable GPU, this refuses before any reading.
    cores = machine.usable_cores()
    threads = min(settings.threads or cores, cores)
    folder = scratch_folder(settings.scratch)

    warm_up = nullcontext() if device else compiled_aside(walk, "multivec.engines.training.warm_up", threads)
    with exit_on_sigterm(), warm_up:
        corpus = encode(
            name_languages(sources, list(start.languages) if start else []),
            folder,
            tokenizer=fixed.get("tokenizer"),
            threads=threads,
            max_words=settings.max_words,
            links=settings.links_file,
        )
        if start and start.pieces:
            return adapt(corpus, fixed, start, threads, device)
        if start:
            start = with_named_language(start, corpus, settings.init or "")
            start = with_tokenizer(start, corpus.tokenizer)
            warn_of_swapped_languages(start, corpus)
        _warn_of_unconnected_languages(corpus, start)
        recipe = Recipe.of(fixed, corpus, start)
        return train_corpus(corpus, recipe, start, threads, callback, device)


def train_corpus(
    corpus: Corpus,
    recipe: Recipe,
    start: Space | None,
    threads: int,
    callback: Callback | None,
    device: Device | None = None,
) -> Space:
    """Train a model on a corpus that has been read. Without a `device`, it trains on processors."""
    settings = recipe.settings
    if settings.phrases:
        corpus = add_phrases(corpus, recipe, start, threads)
    corpus, vocabularies = choose_words(corpus, recipe, start)

    with place_workers(settings, corpus.size, threads, device) as placement:
        # The steps that can refuse the run come before the slow ones.
        checkpoint = None
        if settings.checkpoint:
            checkpoint = Checkpoint(settings.checkpoint, describe_run(corpus, settings, start, placement.hosts))
        layout = plan_layout(corpus, vocabularies, recipe, start, threads)
        placement.check_memory(layout)

        pairs = start.pairs if start else {}
        if settings.links != "diagonal":
            corpus, pairs = learn_links(corpus, vocabularies, start, threads)

        layout, inherited = inherit_rows(layout, vocabularies, start) if start else (layout, [])
        state = initial_state(settings, checkpoint)
        weights = initial_weights(layout, state.seed, inherited)
        pieces, schedule = placement.plan(corpus, recipe.repeats, settings, state.seed)
        with closing(placement.trainer(layout, weights, pieces, schedule)) as trainer:
            Epochs(trainer, schedule, state, checkpoint).run(callback)
            weights = trainer.weights

    if not settings.train_words:
        model_parts.set_words_from_documents(layout, weights, corpus)
    layout.finish_words(weights)
    if settings.retrofit and settings.beta:
        retrofit(layout, weights, corpus)

    languages = {
        lang: model_parts.build_language(layout, weights, corpus, lang, vocabulary, start)
        for lang, vocabulary in vocabularies.items()
    }
    subwords = model_parts.build_subwords(layout, weights)
    documents = model_parts.build_documents(layout, weights, corpus, languages, start)
    space = Space(languages, corpus.tokenizer, settings, subwords, documents, tuple(state.losses), pairs)
    return train_text_level(space, corpus, start, state.seed, threads, device) if settings.text_steps else space


def _warn_of_unconnected_languages(corpus: Corpus, start: Space | None) -> None:
    """Warn unless a chain of parallel corpora, or the continued model, leads from each language to every other."""
    groups = [{side.lang for side in part.sides} for part in corpus.parts]
    if start:
        groups.append(set(start.languages))
    connected = groups[0]
    for _ in groups:  # No chain is longer than the number of groups.
        connected = connected.union(*(group for group in groups if group & connected))
    if unconnected := set().union(*groups) - connected:
        warn(
            f"no parallel corpus connects {', '.join(sorted(unconnected))} with {', '.join(sorted(connected))}, so "
            "their vectors cannot be compared; add one, or train separate models and join them with `multivec map`"
        )
