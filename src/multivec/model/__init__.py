"""Defines `Model`, the object that users hold. Its methods are grouped by subject in the modules of this package.

A method only checks its arguments and delegates. It imports its engine or job when it is called, so that loading a
model and asking about its words does not import Numba.
"""

from __future__ import annotations

import dataclasses
from typing import TYPE_CHECKING, NoReturn

from multivec.base.errors import InputError
from multivec.base.system import progress as reporting
from multivec.base.system.files import PathLike
from multivec.data.vectors.weights import WeightKind
from multivec.engines.language_choice import choose_language
from multivec.model.comparing import ComparisonMethods
from multivec.model.gensim_hints import GENSIM_ATTRIBUTES
from multivec.model.texts import TextMethods
from multivec.model.translations import TranslationMethods
from multivec.model.visuals import VisualMethods
from multivec.model.words import WordMethods


class Model(WordMethods, TextMethods, ComparisonMethods, VisualMethods, TranslationMethods):
    """The vectors of the words of one or several languages, and perhaps of the training texts, in one space.

    Get one from `multivec.train`, `multivec.map` or `Model.load`. A model never changes, so threads may share it.
    It can be pickled.

    Example:
        >>> from multivec import sample
        >>> corpus = multivec.Parallel(sample.ENGLISH, sample.GERMAN)
        >>> model = multivec.train(corpus, dim=32, seed=1, threads=1, progress=False)
        >>> model.languages, model.dim, "Hund" in model
        (('en', 'de'), 32, True)
    """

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
        """Open a MultiVec model, a vector file of word2vec, GloVe, fastText or NumPy, or a pretrained static model.

        The file's content decides how it is read. A fastText classifier is read as its word vectors. A static
        model is a folder that model2vec or sentence-transformers saved, and needs the extra `pretrained`.

        Args:
            path: The file or folder, or `-` for standard input.
            limit: Read only this many of the most frequent words of each language.
            encoding: The encoding of the words in a vector file. The default is UTF-8.
            verify: Whether to check a MultiVec file against its checksum. The check reads the whole file, so a large
            model opens much faster without it.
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
        """Take one language out of the model.

        Args:
            lang: The language to keep.

        Returns:
            A model of that language alone, which shares this model's arrays.
        """
        name = choose_language(self.space, lang)
        return Model(dataclasses.replace(self.space, languages={name: self.space.languages[name]}, pairs={}))

    def compacted(self) -> Model:
        """Quantise the vectors to 8 bits, and drop what only training needs.

        Returns:
            A model that gives nearly the same answers in a fraction of the bytes. It cannot be trained further.
        """
        from multivec.jobs.compact import compacted

        return Model(compacted(self.space))

    def save(self, path: PathLike, *, force: bool = False) -> None:
        """Write the whole model to one file, which `Model.load` opens.

        Args:
            path: The file, usually with the extension `.multivec`. An earlier model there is replaced.
            force: Whether to replace a file that is not a model.
        """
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
        """Write one language's word vectors, or the paragraph vectors, for another tool.

        Args:
            path: The file or folder to write.
            lang: The language. It may be left out if the model has only one.
            weights: Which weights to write, as in `matrix`.
            format: `text` or `binary` (word2vec's formats), `npy`, `projector`, `spacy`, `model2vec` or
                `sentence-transformers`. By default the extension of `path` decides.
            limit: Write only this many of the most frequent words.
            float16: Whether to write the vectors at half precision.
            documents: Whether to write the paragraph vectors of the training texts in place of the words.
            force: Whether to replace a file of another kind.
        """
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

    if not TYPE_CHECKING:  # a type checker that saw this method would accept any misspelt name

        def __getattr__(self, name: str) -> NoReturn:
            hint = f"; that is gensim's name: use {GENSIM_ATTRIBUTES[name]}" if name in GENSIM_ATTRIBUTES else ""
            raise AttributeError(f"'Model' object has no attribute {name!r}{hint}", name=name, obj=self)

    def __repr__(self) -> str:
        sizes = ", ".join(f"{name}: {len(lang.vocabulary):,} words" for name, lang in self.space.languages.items())
        return f"<multivec.Model dim {self.dim}, {sizes}>"
