"""The training settings: one dataclass yields the keywords, the flags and the stored metadata."""

import dataclasses
import difflib
import math
import numbers
import os
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Literal, TypedDict, get_args, get_origin

from multivec.base.errors import InputError
from multivec.base.text.tokenizers import DEFAULT_TOKENIZER, Tokenizer

MAX_DIM, MAX_GPU_DIM, MAX_WINDOW = 65_536, 1024, 10_000
FOREIGN_NAMES = {  # gensim's, word2vec's and fastText's, for error messages
    **dict.fromkeys(["size", "vector_size", "dimension"], "dim"),
    **dict.fromkeys(["sg", "cbow", "model"], "architecture"),
    **dict.fromkeys(["workers", "thread"], "threads"),
    **dict.fromkeys(["gpu", "cuda"], "device"),
    **dict.fromkeys(["iter", "epoch"], "epochs"),
    **dict.fromkeys(["alpha", "lr"], "rate"),
    **dict.fromkeys(["maxn", "max_n"], "subwords"),
    **dict.fromkeys(["minn", "min_n"], "shortest_ngram"),
    **{"dm": "documents", "dbow_words": "train_words", "ws": "window", "neg": "negative"},
    **{"ns_exponent": "noise_exponent", "wordNgrams": "word_ngrams"},
}
_USUALLY = {  # what the recipe chooses without a preset or init
    "architecture": "'skipgram'; 'cbow' for dm",
    "window": "5; 2 for dm",
    "epochs": "5 to 50, more for less text",
    "rate": "0.05; 0.03 for pairs",
    "min_count": "1 to 5, higher for more text",
    "sample": "2e-05 to 0.01, lower for more text",
    "negative": "5; 13 for dbow alone",
    "noise_exponent": "0.75; 1 for dbow alone",
    "train_words": "True; False for dbow on many long texts",
    "word_ngrams": "1; 3 for dbow",
    "one_step": "False; True for dbow",
    "beta": "2 for pairs",
    "links": "'learned' for pairs",
    "contrast": "0.4 for pairs",
    "retrofit": "0.5 for pairs",
    "subwords": "True; False for cbow and for ids",
    "shortest_ngram": "3; 4 for pairs",
    "discount_rare": "True from 100,000 tokens",
    "anchor": "1 with init",
}


def _setting(
    default: Any, meaning: str, low: float = 0, high: float = math.inf, *, stored: bool = True, chosen: bool = False
) -> Any:
    return field(default=default, metadata={"help": meaning, "range": (low, high), "stored": stored, "chosen": chosen})


@dataclass(frozen=True, kw_only=True)
class Settings:
    """How a model is trained. A `chosen` setting that the user leaves out is suited to the corpus by the recipe."""

    architecture: Literal["cbow", "skipgram"] = _setting(
        "skipgram",
        "Predict a word from the mean of its context (cbow) or from each context word (skipgram).",
        chosen=True,
    )
    dim: int = _setting(100, "Numbers in a vector.", 1, MAX_DIM)
    window: int | Literal["line"] = _setting(
        5, "Farthest context word on each side; line takes the whole line, in any order.", 1, MAX_WINDOW, chosen=True
    )
    epochs: int = _setting(5, "Passes over the corpus.", 1, 1_000_000, chosen=True)
    rate: float = _setting(0.05, "Learning rate at the start; it falls linearly.", 1e-12, chosen=True)
    min_count: int = _setting(5, "Words seen fewer times get no vector of their own.", 1, chosen=True)
    max_words: int = _setting(5_000_000, "Keep at most this many words of each language, the most frequent.", 1)
    sample: float = _setting(
        1e-4, "Words above this share of the text are randomly skipped; 0 keeps all.", 0, 1, chosen=True
    )
    negative: int = _setting(
        5, "Noise words for each prediction; 0 turns negative sampling off.", 0, 10_000, chosen=True
    )
    noise_exponent: float = _setting(0.75, "Noise words are drawn by their count to this power.", -2, 2, chosen=True)
    hs: bool = _setting(False, "Use hierarchical softmax, alone or beside negative sampling.")
    documents: Literal["dm", "dbow"] | None = _setting(None, "Learn a paragraph vector for each line or pair.")
    train_words: bool = _setting(True, "With dbow, also train words on their windows.", chosen=True)
    word_ngrams: int = _setting(1, "With dbow, also predict sequences of up to this many words.", 1, 5, chosen=True)
    one_step: bool = _setting(
        False, "With dbow, make each text's vector in one step from the finished weights.", chosen=True
    )
    beta: float = _setting(1.0, "Weight of the cross-lingual updates.", chosen=True)
    links: str = _setting(
        "diagonal", "Which words of a pair match: diagonal, learned, or a file of i-j links.", chosen=True
    )
    skip_linked: bool = _setting(False, "Leave the linked word itself out of the window around a link.")
    contrast: float = _setting(
        0.0, "Weight of the objective that pulls a sentence to its translation; 0 is off.", chosen=True
    )
    retrofit: float = _setting(
        0.0, "How far each word is drawn to the words that it was most often linked to.", chosen=True
    )
    subwords: bool = _setting(False, "Train character n-grams, so that unseen words get a vector.", chosen=True)
    shortest_ngram: int = _setting(4, "Characters in the shortest subword; the longest has 5.", 1, 5, chosen=True)
    discount_rare: bool = _setting(False, "Mark rare words down among a word's nearest.", chosen=True)
    phrases: bool = _setting(False, "Learn collocations such as new york, which get vectors beside their words.")
    preset: Literal["paper"] | None = _setting(None, "paper: the published objectives and nothing added.")
    tokenizer: Tokenizer = _setting(
        DEFAULT_TOKENIZER, "unicode: lower-case words in any script. spaces: only split. words: simpler rules."
    )
    threads: int | None = _setting(None, "Threads; by default every core that the process may use.", 1, 4096)
    device: Literal["cpu", "cuda"] = _setting(
        "cpu", "cuda trains on an NVIDIA GPU: the first, or that of CUDA_VISIBLE_DEVICES.", stored=False
    )
    seed: int | None = _setting(None, "Makes a run repeatable, bit for bit, at the same thread count.", 0, 2**63 - 1)
    init: str | None = _setting(None, "A model or vector file to start from.", stored=False)
    anchor: float = _setting(
        0.0, "With init, the weight of its text against the new one; 0 lets it be forgotten.", chosen=True
    )
    freeze: bool = _setting(False, "With init, keep the vectors of its words and of texts as they are.")
    checkpoint: str | None = _setting(None, "A file in which progress is saved, and resumed from.", stored=False)
    cluster: str | None = _setting(None, "Address of a Dask scheduler to train on.", stored=False)
    scratch: str | None = _setting(None, "Folder for scratch files; by default the system's.", stored=False)

    def __post_init__(self) -> None:
        for setting in dataclasses.fields(self):
            object.__setattr__(self, setting.name, _checked(setting, getattr(self, setting.name)))

    @classmethod
    def of(cls, options: Mapping[str, Any]) -> "Settings":
        """Like the constructor, but a misspelt name is an InputError."""
        names = [setting.name for setting in dataclasses.fields(cls)]
        for name in options.keys() - names:
            close = [FOREIGN_NAMES[name]] if name in FOREIGN_NAMES else difflib.get_close_matches(name, names, 1)
            hint = f"did you mean {close[0]!r}?" if close else f"the settings are {', '.join(names)}"
            raise InputError(f"there is no setting {name!r}; {hint}")
        return cls(**options)

    def stored(self) -> dict[str, Any]:
        """What a model file keeps: no path or address of the machine that trained it."""
        values = {s.name: getattr(self, s.name) for s in dataclasses.fields(self) if s.metadata["stored"]}
        return values | {"links": "file" if self.links_file else self.links}

    @property
    def links_file(self) -> str | None:
        return None if self.links in ("diagonal", "learned") else self.links


class Keywords(TypedDict, total=False):
    """The same fields, as editors and type checkers see them in `train`. None leaves one to its default."""

    architecture: Literal["cbow", "skipgram"] | None
    dim: int | None
    window: int | Literal["line"] | None
    epochs: int | None
    rate: float | None
    min_count: int | None
    max_words: int | None
    sample: float | None
    negative: int | None
    noise_exponent: float | None
    hs: bool | None
    documents: Literal["dm", "dbow"] | None
    train_words: bool | None
    word_ngrams: int | None
    one_step: bool | None
    beta: float | None
    links: str | os.PathLike[str] | None
    skip_linked: bool | None
    contrast: float | None
    retrofit: float | None
    subwords: bool | None
    shortest_ngram: int | None
    discount_rare: bool | None
    phrases: bool | None
    preset: Literal["paper"] | None
    tokenizer: Tokenizer | None
    threads: int | None
    device: Literal["cpu", "cuda"] | None
    seed: int | None
    init: Any  # a path or a Model
    anchor: float | None
    freeze: bool | None
    checkpoint: str | os.PathLike[str] | None
    cluster: str | None
    scratch: str | os.PathLike[str] | None


CHOSEN = tuple(setting.name for setting in dataclasses.fields(Settings) if setting.metadata["chosen"])


def described() -> str:
    """Each setting with its default, for `help(train)`."""
    lines = []
    for setting in dataclasses.fields(Settings):
        default = _USUALLY[setting.name] if setting.metadata["chosen"] else repr(setting.default)
        lines.append(f"    {setting.name} (default: {default})\n        {setting.metadata['help']}\n")
    return "".join(lines)


def _checked(setting: dataclasses.Field[Any], value: Any) -> Any:
    """The value in its declared type, or an error that says what is allowed."""
    kinds = [setting.type] if get_origin(setting.type) in (Literal, None) else get_args(setting.type)
    kind = kinds[0]
    if value is None and type(None) in kinds:
        return None
    names = [name for other in kinds[1:] for name in get_args(other)]  # that may stand in for a number
    if isinstance(value, str) and value.lower() in names:
        return value.lower()
    if get_origin(kind) is Literal:
        if isinstance(value, str) and value.lower() in get_args(kind):
            return value.lower()
        allowed = " or ".join(get_args(kind)) + " (CUDA_VISIBLE_DEVICES picks the card)" * (setting.name == "device")
    elif kind is str:
        if isinstance(value, str | os.PathLike) and os.fspath(value):
            return os.fspath(value)
        allowed = "a name or path"
    elif kind is bool:
        if value in (True, False):
            return bool(value)
        allowed = "True or False"
    else:
        low, high = setting.metadata["range"]
        is_number = isinstance(value, numbers.Integral if kind is int else numbers.Real) and not isinstance(value, bool)
        if is_number and low <= value <= high and value != math.inf:
            return int(value) if kind is int else float(value)
        allowed = "a whole number" if kind is int else "a number"
        allowed += f" of at least {low:g}" if high == math.inf else f" from {low:g} to {high:,}"
    raise InputError(f"{setting.name} must be {' or '.join([allowed, *names])}, not {value!r}")
