"""Draws Matplotlib figures of words, of word alignments and of the training loss. They need the `plot` extra."""

import math
import re
from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from multivec.base.errors import InputError, UnknownWordError
from multivec.base.figures import new_figure, text_style
from multivec.base.text.patterns import UNSPACED
from multivec.base.text.tokenizers import locate
from multivec.data.space import Space
from multivec.engines.language_choice import choose_language, guesser_for
from multivec.engines.neighbours.words import find_all
from multivec.jobs.explore.projection import centred, principal_plane

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

# The most words in a figure of words.
MAX_LABELS = 2000
# The most words of each sentence in a figure of an alignment.
_MAX_SENTENCE_WORDS = 250
# A language is centred on the mean of this many of its most frequent words.
_CENTRING_WORDS = 10_000
# The directions from a dot in which its label may be put, in order of preference.
_LABEL_DIRECTIONS = ((1, 0), (-1, 0), (0, 1), (0, -1), (1, 1), (1, -1), (-1, 1), (-1, -1))

WordList = str | Iterable[str]  # a string is split at its spaces


def plot_words(space: Space, words: WordList | Mapping[str, WordList], lang: str | None = None) -> "Figure":
    """Draw words on their first two principal components, coloured by language.

    `words` may map languages to their words. Without `lang`, a listed word is drawn in the language that uses it most.
    """
    groups = _by_language(space, words, lang)
    count = sum(map(len, groups.values()))
    if not 0 < count <= MAX_LABELS:
        raise InputError(f"a figure holds 1 to {MAX_LABELS:,} words, not {count:,}; the explore page holds more")
    vectors = [
        centred(find_all(space, name, group).vectors, space.languages[name].frequent_vectors(_CENTRING_WORDS))
        for name, group in groups.items()
    ]
    points = principal_plane(np.concatenate(vectors))
    height = min(16, max(5, 0.6 * math.sqrt(count)))  # in inches
    figure, axes = new_figure(1.4 * height, height)
    points_by_language = np.split(points, np.cumsum(list(map(len, vectors)))[:-1])
    dots = [axes.scatter(part[:, 0], part[:, 1], s=18) for part in points_by_language]
    axes.set(xticks=[], yticks=[])
    axes.margins(0.12)
    axes.set_aspect("equal", adjustable="datalim")  # a stretched axis would pull near words apart
    labels = [word for group in groups.values() for word in group]
    style = text_style([*labels, *groups])
    if len(space.languages) > 1:
        # The names are set afterwards, because a legend would hide a name that starts with an underscore.
        legend = figure.legend(
            dots, ["-"] * len(dots), loc="outside upper right", ncols=6, frameon=False, handletextpad=0
        )
        for text, name in zip(legend.get_texts(), groups, strict=True):
            text.set(text=name, **style)
    _place_labels(figure, axes, points, labels, style)
    return figure


def spaced(space: Space, sentence: WordList) -> Any:
    """Put spaces between the words of scripts that have none, such as Chinese.

    `Model.align` links the words that spaces separate, so it would otherwise see a whole sentence as one word.
    """
    if not isinstance(sentence, str):
        return list(sentence)

    def split_word(word: str) -> list[str]:
        is_in_vocabulary = any(word in language.vocabulary.rows for language in space.languages.values())
        if is_in_vocabulary or not re.search(UNSPACED, word):
            return [word]
        return [token.spelling for token in locate(word, "words" if space.tokenizer == "words" else "unicode")]

    return " ".join(part for word in sentence.split() for part in split_word(word))


def plot_alignment(first_words: WordList, second_words: WordList, links: Iterable[tuple[int, int]]) -> "Figure":
    """Draw the first sentence's words as the rows of a grid and the second's as its columns, and fill the links."""
    rows, columns = _listed(first_words), _listed(second_words)
    if not (0 < len(rows) <= _MAX_SENTENCE_WORDS and 0 < len(columns) <= _MAX_SENTENCE_WORDS):
        raise InputError(
            f"each sentence needs 1 to {_MAX_SENTENCE_WORDS} words; these have {len(rows)} and {len(columns)}"
        )
    grid = np.zeros((len(rows), len(columns)))
    for row, column in links:
        if not (0 <= row < len(rows) and 0 <= column < len(columns)):
            raise InputError(
                f"the link {row}-{column} is outside sentences of {len(rows)} and {len(columns)} words; "
                "links count from 0, the first sentence first"
            )
        grid[row, column] = 1
    figure, axes = new_figure(2 + 0.3 * len(columns), 1.6 + 0.3 * len(rows))
    axes.imshow(grid, cmap="Blues", vmin=0, vmax=1.3)
    axes.xaxis.tick_top()
    style = text_style([*rows, *columns])
    axes.set_xticks(range(len(columns)), columns, rotation=45, ha="left", rotation_mode="anchor", **style)
    axes.set_yticks(range(len(rows)), rows, **style)
    axes.hlines(np.arange(1, len(rows)) - 0.5, -0.5, len(columns) - 0.5, color="0.85", linewidth=0.8)
    axes.vlines(np.arange(1, len(columns)) - 0.5, -0.5, len(rows) - 0.5, color="0.85", linewidth=0.8)
    axes.tick_params(length=0)
    return figure


def plot_loss(space: Space) -> "Figure":
    """Draw the mean loss of each epoch."""
    if not space.losses:
        raise InputError("the model has no loss to plot; only a model trained by MultiVec and saved whole keeps it")
    figure, axes = new_figure(5.5, 3.4)
    axes.plot(range(1, len(space.losses) + 1), space.losses, marker="o" if len(space.losses) <= 50 else "")
    axes.locator_params("x", integer=True, min_n_ticks=1)
    axes.set(xlabel="epoch", ylabel="loss")
    return figure


def _listed(words: WordList) -> list[str]:
    return words.split() if isinstance(words, str) else list(words)


def _by_language(space: Space, words: WordList | Mapping[str, WordList], lang: str | None) -> dict[str, list[str]]:
    """Group the distinct words by their language, in the order of the model's languages."""
    if isinstance(words, Mapping):
        tagged = [(choose_language(space, name), word) for name, group in words.items() for word in _listed(group)]
    elif lang is not None:
        tagged = [(choose_language(space, lang), word) for word in _listed(words)]
    else:
        tagged = [(_language_of(space, word), word) for word in _listed(words)]
    groups: dict[str, list[str]] = {name: [] for name in space.languages}
    for name, word in dict.fromkeys(tagged):
        groups[name].append(word)
    return {name: group for name, group in groups.items() if group}


def _language_of(space: Space, word: str) -> str:
    """Choose the language in which the word ranks highest by frequency, among those that have it."""
    langs = [lang for lang in space.languages if space.lookup(lang).rows([word])[0] >= 0]
    if len(langs) > 1:
        scores = guesser_for(space).scores([word])
        return max(langs, key=scores.__getitem__)
    if not langs and space.has_subwords and len(space.languages) > 1:
        raise UnknownWordError(f"no language of the model has {word!r}; set lang, or map languages to their words")
    return langs[0] if langs else next(iter(space.languages))


def _place_labels(
    figure: "Figure", axes: "Axes", points: np.ndarray, words: Sequence[str], style: dict[str, Any]
) -> None:
    """Write each word on the side of its dot where it covers the least of the dots and of the earlier labels.

    A box is a row of left, bottom, right and top, in pixels.
    """
    figure.draw_without_rendering()
    dots = axes.transData.transform(points)
    occupied_boxes = np.hstack([dots - 3, dots + 3])  # a dot's radius is about 3 pixels
    for word, point, dot in zip(words, points, dots, strict=True):
        label = axes.annotate(
            word, point, (0, 0), textcoords="offset points", ha="center", va="center", in_layout=False, **style
        )
        half_size = np.array(label.get_window_extent().size) / 2
        margin = np.array([5, 3])  # the pixels between a dot and its label, across and up
        offsets = np.array(_LABEL_DIRECTIONS) * (half_size + margin)
        candidate_boxes = np.hstack([dot + offsets - half_size, dot + offsets + half_size])
        best = _overlapping_areas(candidate_boxes, occupied_boxes).argmin()
        label.set_position(offsets[best] * 72 / figure.dpi)  # from pixels to points
        occupied_boxes = np.vstack([occupied_boxes, candidate_boxes[best]])


def _overlapping_areas(boxes: np.ndarray, others: np.ndarray) -> np.ndarray:
    """Give the total area that each of `boxes` shares with the `others`."""
    lower_corners = np.maximum(boxes[:, None, :2], others[:, :2])
    upper_corners = np.minimum(boxes[:, None, 2:], others[:, 2:])
    return (upper_corners - lower_corners).clip(0).prod(axis=2).sum(axis=1)
