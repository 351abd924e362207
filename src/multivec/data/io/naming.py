"""The one place that decides which language each source of a training run is in."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

from multivec.base.errors import InputError, warn
from multivec.base.text.languages import PLACEHOLDERS, UNNAMED, UNNAMED_PAIR, common_names
from multivec.data.io.file_names import warn_of_other_marks
from multivec.data.io.sources import Parallel, Text


@dataclass(frozen=True)
class NamedSource:
    corpus: Text | Parallel
    langs: tuple[str, ...]  # the model's name for each side


def name_languages(sources: Iterable[Any], existing: Sequence[str] = ()) -> list[NamedSource]:
    """Each language gets one name: that of the model being continued, if it has the language, or else the first given.

    An extension is only a hint (`split` makes x.aa and x.ab), so hints alone never make a second language.
    """
    corpora = [source if isinstance(source, Text | Parallel) else Text(source) for source in sources]
    # Documents go by their row, unless the user asked for ids.
    corpora = [corpus.without_table_ids() if isinstance(corpus, Text) else corpus for corpus in corpora]
    labels = [corpus.langs if isinstance(corpus, Parallel) else (corpus.lang,) for corpus in corpora]
    names = common_names([*existing, *(lang for langs in labels for lang in langs)], apart=[existing, *labels])
    known = sorted({names[lang] for langs in labels for lang in langs} - {UNNAMED})
    hinted = [corpus for corpus in corpora if isinstance(corpus, Text) and not corpus.lang_given]
    if len(hinted) == len(corpora) and len(known) > 1:
        warn(
            "the files are read as one language, whatever their extensions; if they translate each other, "
            "use --parallel (in Python, Parallel)"
        )
        labels, known = [(UNNAMED,)] * len(corpora), []
    named = []
    for corpus, langs in zip(corpora, labels, strict=True):
        if isinstance(corpus, Parallel):
            warn_of_other_marks(corpus.marks, langs, langs)
            if langs == UNNAMED_PAIR and existing and not PLACEHOLDERS & {*existing}:
                raise InputError(
                    f"init has the languages {', '.join(existing)}, but {corpus.name} names none; "
                    "name its two sides with --langs (in Python, Parallel(..., langs=))"
                )
        if langs == (UNNAMED,) and (corpus in hinted or not known):
            named.append(NamedSource(corpus, (_only_choice(corpus, known, existing),)))
        else:
            named.append(NamedSource(corpus, tuple(names[lang] for lang in langs)))
    return named


def _only_choice(text: Text | Parallel, known: list[str], existing: Sequence[str]) -> str:
    """A text without a language is in that of the other sources, or else in that of the model being continued."""
    choices = known or ([] if UNNAMED in existing else existing) or [UNNAMED]
    if len(choices) > 1:
        doubt = (
            f"is {text.name} in {' or '.join(known)}?" if known else f"init has the languages {', '.join(existing)}."
        )
        raise InputError(f"{doubt} Name the text's language with --text LANG FILE (in Python, Text(..., lang=))")
    return choices[0]
