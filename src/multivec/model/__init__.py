"""The model that users hold. It only delegates, and imports a layer when a method needs it."""

from __future__ import annotations

import dataclasses
from typing import TYPE_CHECKING, Any

from multivec.base.errors import InputError
from multivec.base.system import progress as reporting
from multivec.data.vectors.weights import WeightKind
from multivec.engines.language_choice import choose_language
from multivec.model.gensim_hints import GENSIM
from multivec.model.texts import TextMethods
from multivec.model.translations import TranslationMethods
from multivec.model.words import WordMethods

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from multivec.base.system.files import PathLike
    from multivec.jobs.explore import InlinePage
    from multivec.jobs.explore.plots import WordList


class Model(WordMethods, TextMethods, TranslationMethods):
    """Vectors of words, and perhaps of documents, in one space. It never changes, so threads may share it."""

    @classmethod
    def load(
        cls,
        path: PathLike,
        *,
        limit: int | None = None,
        encoding: str | None = None,
        verify: bool = True,
        progress: bool = True,
    ) -> Model:
        """Open a MultiVec model, or a vector file of word2vec, GloVe, fastText or NumPy.

        The file's content decides how it is read. A fastText classifier gives its word vectors.

        Args:
            path: The file, or `-` for standard input.
            limit: Read only this many of the most frequent words of each language.
            encoding: The encoding of the words in a vector file. The default is UTF-8.
            verify: Whether to compare a MultiVec file with its checksum. Without that, a large model opens at once.
            progress: Whether to show a progress bar on standard error.

        Returns:
            The model.

        Raises:
            InputError: The file is damaged, or holds something else, such as a search index.

        Example:
            >>> from multivec import sample
            >>> multivec.train(sample.ENGLISH, dim=16, seed=1, threads=1, progress=False).save("sample.multivec")
            >>> multivec.Model.load("sample.multivec", limit=100)
            <multivec.Model dim 16, en: 100 words>
        """
        from multivec.data import model_files

        with reporting.shown(progress):
            return cls(model_files.load(path, limit, encoding, verify))

    def select(self, lang: str) -> Model:
        """A model of that language alone."""
        name = choose_language(self.space, lang)
        return Model(dataclasses.replace(self.space, languages={name: self.space.languages[name]}, pairs={}))

    def compacted(self) -> Model:
        """Nearly the same, in a fraction of the bytes. It cannot be trained further."""
        from multivec.jobs.compact import compacted

        return Model(compacted(self.space))

    def save(self, path: PathLike, *, force: bool = False) -> None:
        """Write the whole model. Only with `force` does it replace a file that is not a model."""
        from multivec.data.model_files import native

        native.write(self.space, path, force=force)

    def export(
        self,
        path: PathLike,
        lang: str | None = None,
        weights: WeightKind = "input",
        *,
        format: str | None = None,
        limit: int | None = None,
        float16: bool = False,
        documents: bool = False,
        force: bool = False,
    ) -> None:
        """Write one language's vectors, or the paragraph vectors, for another tool. The extension sets the format."""
        from multivec.data import model_files

        if not documents:
            lang = choose_language(self.space, lang)
            model_files.export(
                self.space, path, lang=lang, weights=weights, format=format, limit=limit, float16=float16, force=force
            )
        elif weights != "input" or limit is not None or float16:
            raise InputError("weights, limit and float16 are for words' vectors; leave them out with documents")
        else:
            model_files.export_documents(self.space, path, format, force=force)

    def explore(self, path: PathLike | None = None, words: int = 20_000, *, force: bool = False) -> InlinePage | None:
        """Write a web page, one file that works offline, on which to browse that many frequent words.

        With no path, return the page for a notebook to show.
        """
        from multivec.jobs.explore import InlinePage, write_page

        if path is None:
            return InlinePage(self.space, words)
        write_page(self.space, path, words, force=force)
        return None

    def plot(self, words: Any, lang: str | None = None) -> Figure:
        """Draw a list of words, or a mapping from languages to such lists."""
        from multivec.jobs.explore.plots import plot_words

        return plot_words(self.space, words, lang)

    def plot_loss(self) -> Figure:
        from multivec.jobs.explore.plots import plot_loss

        return plot_loss(self.space)

    def plot_alignment(
        self, first: WordList, second: WordList, lang: str | None = None, to: str | None = None
    ) -> Figure:
        """Draw the links between the words of two sentences, or between two lists of tokens."""
        from multivec.jobs.explore.plots import plot_alignment, spaced

        sides = spaced(self.space, first), spaced(self.space, second)
        [links] = self.align([sides], lang, to)
        return plot_alignment(*sides, links)

    if not TYPE_CHECKING:  # which would take any name for valid

        def __getattr__(self, name: str) -> Any:
            hint = f"; that is gensim's name: use {GENSIM[name]}" if name in GENSIM else ""
            raise AttributeError(f"'Model' object has no attribute {name!r}{hint}", name=name, obj=self)

    def __repr__(self) -> str:
        sizes = ", ".join(f"{name}: {len(lang.vocabulary):,} words" for name, lang in self.space.languages.items())
        return f"<multivec.Model dim {self.dim}, {sizes}>"

    def _repr_html_(self) -> str:
        from multivec.jobs.explore import summary_html

        return summary_html(self.space)
