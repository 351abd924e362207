"""Collect the settings that are known before the corpus is read, and check that they fit together.

The user's settings win over those of a continued model, and those win over a preset's. `recipe.py` chooses the rest.
"""

from collections.abc import Mapping
from typing import Any

from multivec.base.errors import InputError
from multivec.data.settings import CHOSEN, MAX_GPU_DIM, Settings
from multivec.data.space import Space
from multivec.engines.training.continuing import leaves_tokenizer_open
from multivec.engines.training.objectives.subwords import MAX_NGRAM_LENGTH
from multivec.engines.training.pretrained.settings import pretrained_settings

# These settings need word vectors that are trained on windows.
NEED_WORD_TRAINING = ("subwords", "phrases", "contrast", "init")
# The defaults of `Settings` are word2vec's, so the preset mostly keeps `recipe.py` from changing them.
_PRESETS = {"paper": {name: getattr(Settings, name) for name in CHOSEN} | {"architecture": "cbow", "skip_linked": True}}
# These settings default to those of a continued model, since its weights were fitted under them.
_INHERITED = ("architecture", "window", "negative", "noise_exponent", "hs")


def fixed_settings(
    requested: Mapping[str, Any], start: Space | None, *, parallel: bool, related: bool, has_links_file: bool
) -> dict[str, Any]:
    """Combine the user's settings with those of a preset and a continued model, and refuse any that conflict.

    Args:
        requested: The settings that the user gave.
        start: The model to continue, if any.
        parallel: Whether any source is a parallel corpus.
        related: Whether any source holds related pairs.
        has_links_file: Whether any parallel corpus brings its own file of word links.
    """
    if start and start.is_compact:
        raise InputError("init is a compact model, whose rounded weights cannot be trained; start from the full model")
    if start and start.pieces:
        requested = pretrained_settings(requested, start, parallel=parallel)
    is_dm = requested.get("documents") == "dm"
    if is_dm and requested.get("architecture") == "skipgram":
        raise InputError("documents='dm' is built on cbow; leave architecture out, or use documents='dbow'")
    if has_links_file and requested.get("links") == "diagonal":
        raise InputError("links='diagonal' contradicts the file of links of the parallel corpus; leave one out")

    preset = _PRESETS.get(requested.get("preset", ""), {})
    inherited = _inherited_settings(requested, start) if start and not start.pieces else {}
    fixed = {**preset, **inherited, **requested}
    if is_dm:
        fixed["architecture"] = "cbow"
    if requested.get("window") == "line":  # Such lines hold the ids of items, which must not be split.
        fixed.setdefault("tokenizer", "spaces")

    settings = Settings.of(fixed)
    _check_objectives(settings, fixed)
    if (settings.freeze or settings.anchor) and not start:
        raise InputError("freeze and anchor keep the words of a model that training starts from; name it with init")
    if not parallel and (settings.contrast or settings.retrofit or settings.links != "diagonal"):
        raise InputError(
            "links, contrast and retrofit need a parallel corpus; give one with Parallel(...) or --parallel"
        )
    _check_text_level(settings, requested, start, related)
    if "text_steps" not in requested and (related or (settings.freeze and start and start.has_text_vectors)):
        fixed.pop("text_steps", None)  # These need the text level, even if a preset turns it off.
    if settings.device == "cuda":
        _check_for_gpu(settings, requested)
    return fixed


def _check_objectives(settings: Settings, fixed: Mapping[str, Any]) -> None:
    if not settings.negative and not settings.hs:
        raise InputError("with negative=0 and without hs there is nothing to learn; set one of them")
    if not settings.train_words and settings.documents != "dbow":
        raise InputError("train_words can be turned off only with documents='dbow'")
    if not settings.train_words and any(fixed.get(name) for name in NEED_WORD_TRAINING):
        raise InputError("subwords, phrases, contrast and init need word training; leave train_words on")
    if (settings.word_ngrams > 1 or settings.one_step) and (settings.documents != "dbow" or settings.hs):
        raise InputError("word_ngrams and one_step need documents='dbow', without hs; for collocations, set phrases")
    if settings.freeze and settings.phrases:
        raise InputError("new phrases would change the vectors of texts, which freeze keeps; leave one of them out")


def _check_text_level(settings: Settings, requested: Mapping[str, Any], start: Space | None, related: bool) -> None:
    is_turned_off = requested.get("text_steps") == 0
    has_documents = settings.documents or (settings.freeze and start and start.documents)
    if related and is_turned_off:
        raise InputError("related pairs train the text-level vectors, which text_steps=0 turns off; leave it out")
    if has_documents and (related or settings.text_steps):
        raise InputError("paragraph vectors cannot be combined with related pairs or text_steps; leave documents out")
    if settings.freeze and related:
        raise InputError("related pairs would change the vectors of texts, which freeze keeps; leave one of them out")
    if settings.freeze and start and start.has_text_vectors:
        if is_turned_off or settings.documents:
            raise InputError("freeze keeps init's text-level vectors, so it cannot go with documents or text_steps=0")
    elif settings.freeze and settings.text_steps:
        raise InputError("text_steps would change the vectors of texts, which freeze keeps; leave one of them out")


def _check_for_gpu(settings: Settings, requested: Mapping[str, Any]) -> None:
    def refusal(setting: str, remedy: str) -> InputError:
        return InputError(
            f"device cuda does not cover {setting}; {remedy}, or leave device out to train on the processor"
        )

    if settings.hs and "hs" not in requested:
        raise refusal("hs, which init has", "turn hs off and set negative")
    if settings.hs:
        raise refusal("hs", "leave hs out")
    if settings.seed is not None:
        raise refusal("seed, since a GPU adds changes in no fixed order", "leave seed out")
    if settings.cluster:
        raise refusal("cluster", "leave cluster out")
    if settings.dim > MAX_GPU_DIM:
        raise refusal(f"dim above {MAX_GPU_DIM:,}", "use an init with a lower dim" if settings.init else "lower dim")


def _inherited_settings(requested: Mapping[str, Any], start: Space) -> dict[str, Any]:
    """Return the settings that the continued model's weights depend on, and refuse a request that cannot fit them."""
    if requested.get("dim", start.dim) != start.dim:
        raise InputError(f"dim is {requested['dim']}, but the vectors of init have {start.dim} numbers; leave dim out")

    inherited: dict[str, Any] = {"dim": start.dim, "subwords": start.has_subwords}
    if start.settings:
        inherited |= {name: getattr(start.settings, name) for name in _INHERITED}
    if start.subwords:
        # A fastText model's shortest n-gram length may be outside the range that `shortest_ngram` allows.
        shortest = min(max(start.subwords.index.shortest, 1), MAX_NGRAM_LENGTH)
        if requested.get("shortest_ngram", shortest) != shortest:
            raise InputError("the lengths of init's n-grams cannot be changed; leave shortest_ngram out")
        inherited["shortest_ngram"] = shortest

    freeze = requested.get("freeze")
    has_phrases = any(language.vocabulary.phrases is not None for language in start.languages.values())
    inherited["phrases"] = has_phrases and not freeze
    # Another tokenizer would lower-case the model's words and merge some of them, but frozen words must all stay.
    if not leaves_tokenizer_open(start) or (freeze and _has_capitalised_words(start)):
        inherited["tokenizer"] = start.tokenizer
    return inherited


def _has_capitalised_words(start: Space) -> bool:
    """Tell whether any word has a capital letter. Markers such as <UNK> do not count."""
    words = (word for language in start.languages.values() for word in language.vocabulary.words)
    return any(word.isalpha() and word != word.lower() for word in words)
