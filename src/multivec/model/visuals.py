"""These methods of `Model` show it as a web page, as Matplotlib figures, and as a summary in notebooks."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING, overload

from multivec.base.system.files import PathLike
from multivec.model.translations import TranslationMethods

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from multivec.jobs.explore import InlinePage
    from multivec.jobs.explore.plots import WordList


class VisualMethods(TranslationMethods):
    """A model's pictures of itself."""

    @overload
    def explore(self, path: None = ..., words: int = ..., *, force: bool = ...) -> InlinePage: ...
    @overload
    def explore(self, path: PathLike, words: int = ..., *, force: bool = ...) -> None: ...
    def explore(self, path: PathLike | None = None, words: int = 20_000, *, force: bool = False) -> InlinePage | None:
        """Make a web page on which to browse the model. The page is one file, and works offline.

        Args:
            path: The HTML file to write. Leave it out in a notebook.
            words: How many of the most frequent words to put on the page, up to 100,000.
            force: Whether to replace a file that is not such a page.

        Returns:
            Without a path, the page, which a notebook shows when it ends a cell. Otherwise None.
        """
        from multivec.jobs.explore import InlinePage, write_page

        if path is None:
            return InlinePage(self.space, words)
        write_page(self.space, path, words, force=force)
        return None

    def plot(self, words: WordList | Mapping[str, WordList], lang: str | None = None) -> Figure:
        """Draw words on their two principal components, coloured by language. This needs the `plot` extra.

        Args:
            words: A list of up to 2,000 words, or a dict from languages to such lists.
            lang: The language of a list. By default each word is drawn in the language where it is most frequent.

        Returns:
            A Matplotlib figure.
        """
        from multivec.jobs.explore.plots import plot_words

        return plot_words(self.space, words, lang)

    def plot_loss(self) -> Figure:
        """Draw the training loss of each epoch. This needs the `plot` extra.

        Returns:
            A Matplotlib figure.
        """
        from multivec.jobs.explore.plots import plot_loss

        return plot_loss(self.space)

    def plot_alignment(
        self, first: WordList, second: WordList, lang: str | None = None, to: str | None = None
    ) -> Figure:
        """Draw the links between the words of a sentence and its translation. This needs the `plot` extra.

        Args:
            first: The sentence, as a string or a list of tokens.
            second: Its translation.
            lang: The language of `first`, as in `align`.
            to: The language of `second`, as in `align`.

        Returns:
            A Matplotlib figure: a grid with a row for each word of `first` and a column for each word of `second`.
        """
        from multivec.jobs.explore.plots import plot_alignment, spaced

        sides = spaced(self.space, first), spaced(self.space, second)
        [links] = self.align([sides], lang, to)
        return plot_alignment(*sides, links)

    def _repr_html_(self) -> str:
        from multivec.jobs.explore import summary_html

        return summary_html(self.space)
