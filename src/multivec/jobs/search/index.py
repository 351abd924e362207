"""Search among any texts: BM25 over a query's words and the words near them, and the cosine of the whole texts."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple, overload

import numpy as np

from multivec.base.checks import check_count
from multivec.base.errors import InputError
from multivec.base.system import progress
from multivec.base.system.files import PathLike
from multivec.base.system.threads import in_order
from multivec.base.text.lines import Lines
from multivec.base.text.patterns import HAN
from multivec.base.text.scan import Scanned, expanded, scan
from multivec.base.text.tokenizers import Block, Rules, has_letter_or_digit, rules_for
from multivec.data.io.sources import Text, as_text
from multivec.data.model_files import native
from multivec.data.model_files.job_files import read_index_file
from multivec.data.space import Space
from multivec.data.vectors.storage import Storage, unit
from multivec.data.vectors.stored import Name, pack_names, under
from multivec.data.vectors.top_k import best_of
from multivec.engines.embedding.methods import default_method
from multivec.engines.embedding.texts import embedder
from multivec.engines.language_choice import open_any_text, open_text
from multivec.engines.minhash import near_duplicates
from multivec.jobs.search.postings import Postings
from multivec.jobs.search.query_expansion import RelatedWords

_COSINE, _COSINE_ACROSS = 0.5, 1.0  # its weight, beside the share of the query that is matched; from another language
_COMPARED = 20_000  # of more texts, only so many get a cosine: those that match best, if any do
_HAN = re.compile(f"[{HAN}]")


class Hit(NamedTuple):
    """A text that matches a query. It unpacks as `(id, score)`."""

    id: Name
    score: float


@dataclass(frozen=True, eq=False, repr=False)
class Index:
    """Texts that can be searched. It never changes, so threads may share it."""

    space: Space
    lang: str
    ids: Sequence[Name]
    postings: Postings
    vectors: Storage  # of length 1

    @classmethod
    def of(
        cls, space: Space, texts: Any, lang: str | None, ids: Iterable[Any] | None = None, likely: str | None = None
    ) -> "Index":
        text = as_text(texts, lang) if ids is None else Text(as_text(texts, lang), ids=ids)
        opened = open_any_text(space, text, lang, likely)
        read, vectors = _Reader(space, opened.langs[0]), list[Storage]()

        def scanned() -> Iterator[Scanned]:
            with progress.task("Indexing", None, "texts") as task:
                for words, own in in_order(read, (sides[0] for sides in opened.blocks), None):
                    vectors.append(Storage(own).quantised())
                    task.advance(len(own))
                    yield words

        postings = Postings.of(scanned())
        if not postings.words:
            raise InputError(f"{text.name} has no words to search among")
        names = range(len(postings.lengths)) if text.ids is None else text.ids
        return cls(space, opened.langs[0], names, postings, Storage.joined(vectors))

    def __len__(self) -> int:
        return len(self.ids)

    def __repr__(self) -> str:
        return f"<multivec.Index of {len(self):,} texts>"

    def info(self) -> dict[str, Any]:
        return {"texts": len(self), "words": len(self.postings.words), "languages": [*self.space.languages]}

    @cached_property
    def _related(self) -> RelatedWords:
        return RelatedWords(self.space, self.lang, self.postings)

    @overload
    def search(self, queries: str, k: int = ..., lang: str | None = ...) -> list[Hit]: ...  # type: ignore[overload-overlap]
    @overload
    def search(self, queries: Iterable[str], k: int = ..., lang: str | None = ...) -> list[list[Hit]]: ...
    def search(self, queries: Any, k: int = 10, lang: str | None = None) -> list[Any]:
        """For each query, up to k (id, score), best first; for one string, just its list.

        `lang` is the queries' language. Without it, each query's is told by its words.
        """
        check_count("k", k)
        if isinstance(queries, str):
            return self.search([queries], k, lang)[0]
        if lang or len(self.space.languages) == 1:
            opened = open_text(self.space, queries, lang)
            return [own for (block,) in opened.blocks for own in self._search(block, k, opened.langs[0])]
        blocks = as_text(queries).open(self.space.tokenizer).blocks
        return [own for (block,) in blocks for own in self._search_in_any(block, k)]

    def _search_in_any(self, block: Block, k: int) -> list[list[Hit]]:
        lines = block.split("\n")[:-1] if isinstance(block, str) else block
        langs, found = self._related.languages(scan(block, _rules(self.space, self.lang))), {}
        for lang in dict.fromkeys(langs):
            if lang != self.lang:
                progress.note(f"Queries read as {lang}, among texts in {self.lang}: {langs.count(lang):,}.")
            own: Any = [line for line, name in zip(lines, langs, strict=True) if name == lang]
            found[lang] = self._search("\n".join([*own, ""]) if isinstance(block, str) else own, k, lang)
        return [next(found[lang]) for lang in langs]

    def _search(self, block: Block, k: int, lang: str) -> Iterator[list[Hit]]:
        (words, lines), vectors = _Reader(self.space, lang)(block)
        related = self._related.of(words, lang)
        for line, vector in enumerate(vectors):
            own = np.unique(lines.tokens[lines.starts[line] : lines.starts[line + 1]]).tolist()
            matches = self.postings.matches([related[word] for word in own])
            yield self._best(matches, vector * (_COSINE if lang == self.lang else _COSINE_ACROSS), k)

    def _best(self, matches: np.ndarray, vector: np.ndarray, k: int) -> list[Hit]:
        rows = np.flatnonzero(matches > matches.max() / 4) if len(matches) > _COMPARED else np.empty(0, int)
        if len(rows) >= k:
            rows = rows[best_of(matches[rows], max(_COMPARED // 4, k))]
            scores = matches[rows] + self.vectors[rows] @ vector
        else:
            rows, scores = np.arange(len(matches)), matches + self.vectors.products(vector)
        best = best_of(scores, k)
        best = best[scores[best] > 0]
        return [
            Hit(self.ids[row], score) for row, score in zip(rows[best].tolist(), scores[best].tolist(), strict=True)
        ]

    def duplicates(self, threshold: float = 0.7) -> list[list[Any]]:
        """Groups of ids. Each text has that share of its words in common with the first of its group."""
        if not (isinstance(threshold, float | int) and 0.3 <= threshold <= 1):
            raise InputError(
                f"threshold is the share of their words that two texts have in common, from 0.3 to 1, not {threshold!r}"
            )
        return [[self.ids[row] for row in group] for group in near_duplicates(self.postings.by_text(), threshold)]

    def save(self, path: PathLike, *, force: bool = False) -> None:
        """With as much of the model as queries need, but not the texts themselves."""
        arrays, about = native.pack(replace(self.space, documents=None).without_training())
        arrays = under("model/", arrays) | under("", {**self.postings.arrays(), **self.vectors.arrays("vectors")})
        if not isinstance(self.ids, range):
            arrays["ids"] = pack_names(self.ids)
        first = self.ids.start if isinstance(self.ids, range) else None
        native.write_packed(path, "index", arrays, {"lang": self.lang, "first_id": first, "model": about}, force=force)

    @classmethod
    def load(cls, path: PathLike, *, verify: bool = True) -> "Index":
        """Open an index that `save` wrote."""
        return cls.restore(read_index_file(path, verify))

    @classmethod
    def restore(cls, packed: native.Packed) -> "Index":
        with packed.restoring() as stored:
            about = packed.about
            space, postings = native.restore(stored.under("model/"), about["model"]), Postings.restore(stored)
            count, first = len(postings.lengths), about["first_id"]
            ids = stored.names("ids") if first is None else range(first, first + count)
            if len(ids) != count or about["lang"] not in space.languages:
                raise ValueError("its ids or its language do not fit it")
            return cls(space, about["lang"], ids, postings, Storage.restore(stored, "vectors", count, space.dim))


class _Reader:
    def __init__(self, space: Space, lang: str) -> None:
        self._embed = embedder(space, lang, default_method(space))
        self._rules = _rules(space, lang)

    def __call__(self, block: Block) -> tuple[Scanned, np.ndarray]:
        """Its words, without punctuation, and its unit vectors."""
        words, lines = _with_characters(scan(block, self._rules))
        is_word = np.array([has_letter_or_digit(word) for word in words], bool)
        return Scanned(words, lines.where(is_word[lines.tokens])), unit(self._embed(block))


def _rules(space: Space, lang: str) -> Rules:
    return rules_for("words" if space.tokenizer == "words" else "unicode", lang)


def _with_characters(texts: Scanned) -> Scanned:
    """A Han character is a word too: 茶 is to be found in 喝茶."""
    parts = [_HAN.findall(word) if len(word) > 1 and not word.isascii() else [] for word in texts.words]
    if not any(parts):
        return texts
    numbers = {word: number for number, word in enumerate(texts.words)}
    found = [[n, *(numbers.setdefault(char, len(numbers)) for char in own)] for n, own in enumerate(parts)]
    by_word = Lines.of_lengths(np.concatenate(found, dtype=np.int32), list(map(len, found)))
    return Scanned(list(numbers), expanded(texts.lines, by_word.starts, by_word.lengths, by_word.tokens))
