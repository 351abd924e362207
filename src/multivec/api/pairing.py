"""`multivec.pair` aligns the sentences of translated documents."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING

from multivec.api.arguments import check_probability, space_of
from multivec.base.system import progress as reporting
from multivec.base.system.files import PathLike
from multivec.base.text.block import TextBlock
from multivec.engines.language_choice import infer_direction
from multivec.model import Model

if TYPE_CHECKING:
    from multivec.data.io.parallel_documents import DocumentPairs
    from multivec.jobs.pair import Paired

# The most sentences of a document that are looked at to check its language.
_HEAD_SENTENCES = 3000


def pair(
    first: PathLike | Iterable[PathLike] | DocumentPairs,
    second: PathLike | Iterable[PathLike] | None,
    model: Model | PathLike | None = None,
    *,
    langs: Sequence[str] | None = None,
    lines: bool = False,
    threshold: float = 0.0,
    encoding: str | Sequence[str | None] | None = None,
    progress: bool = True,
) -> Paired:
    """Link the sentences of two documents that translate each other, or of two folders of such documents.

    Args:
        first: The original: the path of a document or a folder, a list of `Path` objects, or a list of strings,
            which are the paragraphs of one document.
        second: The translation, in any of the same forms.
        model: A bilingual model, or its path. By default the words' translations are learned from the documents.
        langs: The languages of the two sides, such as `("en", "de")`. By default they are taken from the names of
            the files or folders.
        lines: Whether each line or string is one sentence. By default paragraphs are split into sentences.
        threshold: The lowest probability, from 0 to 1, of a link that is kept. The sentences of the other links
            are left without a partner.
        encoding: The encoding of the files, or a pair with one for each side. The default is UTF-8.
        progress: Whether to show progress bars and notes on standard error.

    Returns:
        A `Paired`: a list of links between sentences, each with its probability and its two texts. Its `save`
        writes TMX, a table or two text files, and its `pairs()` is a `Parallel`.

    Example:
        >>> from multivec import sample
        >>> links = multivec.pair(sample.ENGLISH, sample.GERMAN, lines=True, progress=False)
        >>> links[0].first_text, links[0].second_text
        ('The dog sleeps in the garden.', 'Der Hund schläft im Garten.')
    """
    from multivec.data.io.parallel_documents import DocumentPairs
    from multivec.jobs.pair import pair_documents

    check_probability(threshold)
    with reporting.shown(progress):
        sources = first if isinstance(first, DocumentPairs) else DocumentPairs(first, second, langs)
        space = None if model is None else space_of(model)
        documents = list(sources.read(encoding, lines))
        languages = sources.langs
        if space:
            lang, to = sources.langs if sources.langs_given else (None, None)
            # The beginnings of the first two documents show whether the languages are the right way round.
            heads = [TextBlock.of([document.text(0, _HEAD_SENTENCES)]) for document in documents[0]]
            languages = infer_direction(space, lang, to, labels=sources.langs, marks=[], heads=heads)
        return pair_documents(sources, documents, languages, space, threshold)
