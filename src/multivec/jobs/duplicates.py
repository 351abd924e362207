"""Groups the texts that have nearly the same words. The algorithm is in `engines/minhash.py`."""

from collections.abc import Iterator
from typing import NamedTuple

from multivec.base.errors import InputError
from multivec.base.system import progress
from multivec.base.system.threads import in_order
from multivec.base.text.scan import Scanned
from multivec.data.io.sources import Opened, Text
from multivec.data.space import Space
from multivec.engines.bag_of_words import BagsOfWords, word_rules, words_without_punctuation
from multivec.engines.language_choice import open_any_text
from multivec.engines.minhash import check_jaccard_threshold, near_duplicates


class DuplicateGroups(NamedTuple):
    """The groups of near-duplicates among some texts."""

    groups: list[list[int]]  # the rows of each group's texts, from 0
    text_count: int
    lang: str  # the language that the texts were read in


def find_duplicates(space: Space, text: Text, lang: str | None, threshold: float) -> DuplicateGroups:
    """Group the texts whose word sets have a Jaccard similarity of at least `threshold` with their group's first.

    The model only decides how the texts are split into words. No vector is computed.
    """
    check_jaccard_threshold(threshold)
    opened = open_any_text(space, text, lang)
    word_sets = BagsOfWords.of(_read_words(space, opened)).texts
    if not len(word_sets.tokens):
        raise InputError(f"{text.name} has no words to compare")
    return DuplicateGroups(near_duplicates(word_sets, threshold), word_sets.line_count, opened.langs[0])


def _read_words(space: Space, opened: Opened) -> Iterator[Scanned]:
    rules = word_rules(space, opened.langs[0])
    with progress.task("Reading", None, "texts") as task:
        for texts in in_order(lambda sides: words_without_punctuation(sides[0], rules), opened.blocks, None):
            task.advance(texts.lines.line_count)
            yield texts
