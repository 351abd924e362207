"""The settings of training.

One dataclass defines them. The keywords of `multivec.train`, its docstring, the flags of `multivec train` and the
settings in a model file are all derived from it. `engines/training/recipe.py` chooses the defaults that suit a corpus.
"""

import dataclasses
import difflib
import math
import os
import textwrap
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Literal, TypedDict

from multivec.base.errors import InputError
from multivec.base.text.tokenizers import DEFAULT_TOKENIZER, Tokenizer
from multivec.data.setting_values import checked_value

# The highest `dim`.
MAX_DIM = 65_536
# The highest `dim` on a GPU, which keeps a step's rows in registers.
MAX_GPU_DIM = 1024
# The widest `window`, and the longest line for window="line".
MAX_WINDOW = 10_000
# The names that gensim, word2vec and fastText give to our settings. Error messages use them to suggest ours.
FOREIGN_NAMES = {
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


def _setting(
    default: Any, description: str, low: float = 0, high: float = math.inf, *, stored: bool = True, usually: str = ""
) -> Any:
    """Define a field of `Settings`.

    Args:
        default: The value if nothing chooses another.
        description: The text for `--help` and for the docstring of `multivec.train`.
        low: The lowest value of a number.
        high: The highest value of a number.
        stored: Whether a model file keeps the setting.
        usually: The values that are usually chosen, if the default depends on the corpus.
    """
    metadata = {
        "help": description,
        "range": (low, high),
        "stored": stored,
        "chosen": bool(usually),  # whether the default depends on the corpus
        "usually": usually,
    }
    return field(default=default, metadata=metadata)


@dataclass(frozen=True, kw_only=True)
class Settings:
    """How a model is trained. A trained model's `settings` hold the values that were used.

    Each field is a keyword of `multivec.train`, and `help(multivec.train)` describes them all. The defaults here are
    close to word2vec's. `train` replaces many of them with values that suit the corpus, unless they are given.
    """

    architecture: Literal["cbow", "skipgram"] = _setting(
        "skipgram",
        "How a word is predicted from its context: cbow uses the mean of the context words, and skipgram uses each of "
        "them in turn.",
        usually="'skipgram'; 'cbow' for dm",
    )
    dim: int = _setting(100, "The number of dimensions of each vector.", low=1, high=MAX_DIM)
    window: int | Literal["line"] = _setting(
        5,
        "The most words on each side of a word that count as its context. The value line takes the whole line, in any "
        "order.",
        low=1,
        high=MAX_WINDOW,
        usually="5; 2 for dm",
    )
    epochs: int = _setting(
        5, "The number of passes over the corpus.", low=1, high=1_000_000, usually="5 to 50, more for less text"
    )
    rate: float = _setting(
        0.05, "The initial learning rate. It falls linearly during training.", low=1e-12, usually="0.05; 0.03 for pairs"
    )
    min_count: int = _setting(
        5,
        "The fewest times that a word must occur to get a vector of its own.",
        low=1,
        usually="1 to 5, higher for more text",
    )
    max_words: int = _setting(5_000_000, "The most words to keep in each language. The most frequent are kept.", low=1)
    sample: float = _setting(
        1e-4,
        "The threshold for subsampling. Words that make up more than about this share of the text are randomly "
        "dropped, and 0 keeps them all.",
        low=0,
        high=1,
        usually="2e-05 to 0.01, lower for more text",
    )
    negative: int = _setting(
        5,
        "The number of negative samples for each prediction. 0 turns negative sampling off.",
        low=0,
        high=10_000,
        usually="5; 13 for dbow without train_words",
    )
    noise_exponent: float = _setting(
        0.75,
        "Negative samples are drawn in proportion to their count raised to this power.",
        low=-2,
        high=2,
        usually="0.75; 1 for dbow without train_words",
    )
    hs: bool = _setting(False, "Train with hierarchical softmax, alone or beside negative sampling.")
    documents: Literal["dm", "dbow"] | None = _setting(
        None,
        "Also learn a paragraph vector (doc2vec) for each line or pair. With dm it is added to each context window. "
        "With dbow it predicts the line's words by itself.",
    )
    train_words: bool = _setting(
        True,
        "With dbow, also train the word vectors on their context windows.",
        usually="True; False for dbow on many long texts",
    )
    word_ngrams: int = _setting(
        1,
        "With dbow, a paragraph vector also predicts the word n-grams of its text, up to this length.",
        low=1,
        high=5,
        usually="1; 3 for dbow",
    )
    one_step: bool = _setting(
        False,
        "With dbow, compute each paragraph vector after training, as one gradient step from zero. This usually "
        "classifies better.",
        usually="False; True for dbow",
    )
    beta: float = _setting(
        1.0,
        "The weight of the cross-lingual objective (bivec), which predicts a word from the context of its translation.",
        usually="2 for pairs",
    )
    links: str = _setting(
        "diagonal",
        "How the words of a sentence pair are aligned: diagonal goes by their positions, and learned uses the "
        "built-in aligner. Any other value is a file of i-j links.",
        usually="'learned' for pairs",
    )
    skip_linked: bool = _setting(
        False,
        "When a word is predicted from the context of its translation, leave the translation itself out, as the bivec "
        "paper does.",
    )
    contrast: float = _setting(
        0.0,
        "The initial learning rate of the contrastive objective, which pulls each sentence's vector towards its "
        "translation's. 0 turns it off.",
        usually="0.4 for pairs",
    )
    text_steps: int = _setting(
        0,
        "The number of batches of the text-level objective, in which a span of a line must pick out the rest of that "
        "line, or a text its related text. It trains the vectors that embed averages. 0 turns it off.",
        high=10_000_000,
        usually="up to 1200 in one language with subwords; otherwise 0",
    )
    retrofit: float = _setting(
        0.0,
        "How far each word is moved, after training, towards the words that it was most often aligned with. 0 turns "
        "this off.",
        usually="0.5 for pairs",
    )
    subwords: bool = _setting(
        False,
        "Build word vectors from character n-grams, as fastText does, so that unseen words get a vector too.",
        usually="True; False for cbow, or if the tokens are ids",
    )
    shortest_ngram: int = _setting(
        4,
        "The length of the shortest character n-grams. The longest have 5 characters.",
        low=1,
        high=5,
        usually="3; 4 for pairs",
    )
    discount_rare: bool = _setting(
        False,
        "Rank rare words lower when the model lists a word's nearest neighbours.",
        usually="True for 100,000 tokens or more",
    )
    phrases: bool = _setting(
        False, "Find collocations such as new york, and give them vectors beside those of their words."
    )
    preset: Literal["paper"] | None = _setting(
        None,
        "The preset paper trains only the published objectives, with fixed settings that are close to word2vec's. Any "
        "other setting that you give overrides it.",
    )
    tokenizer: Tokenizer = _setting(
        DEFAULT_TOKENIZER,
        "How text is split into words: unicode finds the words in any script and lower-cases them, words has simpler "
        "rules, and spaces only splits at white space.",
    )
    threads: int | None = _setting(
        None, "The number of threads. By default, training uses every core that is available.", low=1, high=4096
    )
    device: Literal["cpu", "cuda"] = _setting(
        "cpu",
        "Where to train: cpu, or cuda for an NVIDIA GPU. The first GPU is used, unless CUDA_VISIBLE_DEVICES names "
        "another.",
        stored=False,
    )
    seed: int | None = _setting(
        None,
        "A random seed. With the same seed and the same number of threads, a run repeats bit for bit.",
        low=0,
        high=2**63 - 1,
    )
    init: str | None = _setting(
        None, "A model, a vector file or the folder of a static model to start from.", stored=False
    )
    anchor: float = _setting(
        0.0,
        "With init, how strongly the old words are held to their earlier vectors. 0 lets the model forget its earlier "
        "text.",
        usually="1 with init",
    )
    freeze: bool = _setting(False, "With init, keep the old model's word and document vectors exactly as they are.")
    checkpoint: str | None = _setting(
        None, "A file in which progress is saved. If the file exists, training resumes from it.", stored=False
    )
    cluster: str | None = _setting(None, "The address of a Dask scheduler, to train on its workers.", stored=False)
    scratch: str | None = _setting(
        None, "The folder for scratch files. By default it is the system's temporary folder.", stored=False
    )

    def __post_init__(self) -> None:
        for setting in dataclasses.fields(self):
            object.__setattr__(self, setting.name, checked_value(setting, getattr(self, setting.name)))

    @classmethod
    def of(cls, options: Mapping[str, Any]) -> "Settings":
        """Make settings from a mapping. An unknown name raises an `InputError` that suggests the right one."""
        names = [setting.name for setting in dataclasses.fields(cls)]
        for name in options.keys() - names:
            similar = [FOREIGN_NAMES[name]] if name in FOREIGN_NAMES else difflib.get_close_matches(name, names, 1)
            hint = f"did you mean {similar[0]!r}?" if similar else f"the settings are {', '.join(names)}"
            raise InputError(f"there is no setting {name!r}; {hint}")
        return cls(**options)

    def stored(self) -> dict[str, Any]:
        """Return the settings that a model file keeps. They hold no path or address of the machine that trained it."""
        names = [setting.name for setting in dataclasses.fields(self) if setting.metadata["stored"]]
        return {name: getattr(self, name) for name in names} | {"links": "file" if self.links_file else self.links}

    @property
    def links_file(self) -> str | None:
        """The file of word links, if `links` names one."""
        return None if self.links in ("diagonal", "learned") else self.links


# These settings have defaults that depend on the corpus.
CHOSEN = tuple(setting.name for setting in dataclasses.fields(Settings) if setting.metadata["chosen"])


class Keywords(TypedDict, total=False):
    """The fields of `Settings`, as editors and type checkers see them. None leaves a setting to its default."""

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
    text_steps: int | None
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


def describe_settings() -> str:
    """Return each setting's name, default and description, indented as the body of a docstring's section."""
    entries = []
    for setting in dataclasses.fields(Settings):
        default = setting.metadata["usually"] or repr(setting.default)
        entry = f"{setting.name} (default: {default}): {setting.metadata['help']}"
        entries.append(textwrap.fill(entry, width=116, initial_indent=" " * 8, subsequent_indent=" " * 12) + "\n")
    return "".join(entries)
