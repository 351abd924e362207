"""Deciding which of the model's languages each source of a training run is in."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

from multivec.base.errors import InputError, warn
from multivec.base.text.languages import PLACEHOLDERS, UNNAMED, UNNAMED_PAIR, common_names
from multivec.data.io.file_names import warn_of_other_marks
from multivec.data.io.sources import Parallel, Related, Text

Source = Text | Parallel | Related


@dataclass(frozen=True)
class NamedSource:
    """A corpus to train on, with the model's name for the language of each side."""

    corpus: Source
    langs: tuple[str, ...]


def name_languages(sources: Iterable[Any], existing: Sequence[str] = ()) -> list[NamedSource]:
    """Give each language one name, however the sources spell it: en, EN and en-US are one language.

    Args:
        sources: `Text`, `Parallel` and `Related` objects, or anything that `Text` takes.
        existing: The languages of the model that is being continued. A language keeps its spelling from there, or else
            from the first source that has it.
    """
    corpora = list(map(_as_corpus, sources))
    tags = [corpus.langs if isinstance(corpus, Parallel) else (corpus.lang,) for corpus in corpora]
    all_tags = [tag for corpus_tags in tags for tag in corpus_tags]
    name_of = common_names([*existing, *all_tags], apart=[existing, *tags])
    languages = sorted({name_of[tag] for tag in all_tags} - {UNNAMED})

    # An extension is only a hint, since `split` makes x.aa and x.ab. So extensions alone never make two languages.
    if len(languages) > 1 and all(map(_has_no_stated_language, corpora)):
        warn(
            "the files are read as one language, whatever their extensions; if they translate each other, "
            "use --parallel (in Python, Parallel)"
        )
        tags, languages = [(UNNAMED,)] * len(corpora), []

    named_sources = []
    for corpus, corpus_tags in zip(corpora, tags, strict=True):
        if isinstance(corpus, Parallel):
            _check_pair(corpus, existing)
        if corpus_tags == (UNNAMED,) and (_has_no_stated_language(corpus) or not languages):
            names: tuple[str, ...] = (_implied_language(corpus, languages, existing),)
        else:
            names = tuple(name_of[tag] for tag in corpus_tags)
        named_sources.append(NamedSource(corpus, names * 2 if isinstance(corpus, Related) else names))
    return named_sources


def _as_corpus(source: Any) -> Source:
    if isinstance(source, Parallel | Related):
        return source
    # A trained document is identified by its row number, unless the user asked for ids.
    return (source if isinstance(source, Text) else Text(source)).without_table_ids()


def _has_no_stated_language(corpus: Source) -> bool:
    return not isinstance(corpus, Parallel) and not corpus.lang_given


def _check_pair(corpus: Parallel, existing: Sequence[str]) -> None:
    """Warn if the sides' file names contradict their languages. Refuse unnamed sides for a model of named ones."""
    warn_of_other_marks(corpus.name_langs, corpus.langs, corpus.langs)
    if corpus.langs == UNNAMED_PAIR and existing and not PLACEHOLDERS & {*existing}:
        raise InputError(
            f"init has the languages {', '.join(existing)}, but {corpus.name} names none; "
            "name its two sides with --langs (in Python, Parallel(..., langs=))"
        )


def _implied_language(text: Source, languages: list[str], existing: Sequence[str]) -> str:
    """Return the language of a text that names none: that of the other sources, or else of the continued model."""
    remedy = "Name the text's language with --text LANG FILE (in Python, Text(..., lang=))"
    if isinstance(text, Related):
        remedy = "Name the pairs' language with --lang (in Python, Related(..., lang=))"
    if len(languages) > 1:
        raise InputError(f"is {text.name} in {' or '.join(languages)}? {remedy}")
    if languages:
        return languages[0]
    if not existing or UNNAMED in existing:
        return UNNAMED
    if len(existing) > 1:
        raise InputError(f"init has the languages {', '.join(existing)}. {remedy}")
    return existing[0]
