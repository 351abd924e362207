"""Several sources in one model: which language a text is in when the user has not said."""

from collections.abc import Iterable
from typing import Any

from multivec.errors import InputError, warn
from multivec.inputs.sources import Parallel, Text
from multivec.text.languages import UNNAMED


def settle_languages(sources: Iterable[Any]) -> list[Text | Parallel]:
    """An extension is only a hint (`split` makes x.aa and x.ab), so hints alone never make a second language."""
    read = [source if isinstance(source, Text | Parallel) else Text(source) for source in sources]
    hinted = [source for source in read if isinstance(source, Text) and not source.lang_given]
    named = {lang for source in read if source not in hinted for lang in _languages(source)}
    hints = {text.lang for text in hinted} - {UNNAMED}
    if len(hinted) == len(read) and len(hints) > 1:
        warn(
            "the files are read as one language, whatever their extensions; if they translate each other, "
            "use --parallel (in Python, Parallel)"
        )
        return [Text(text, lang=UNNAMED) for text in hinted]
    known = sorted(named | hints)
    unnamed = [text for text in hinted if text.lang == UNNAMED]
    if unnamed and len(known) > 1:
        raise InputError(
            f"is {unnamed[0].name} in {' or '.join(known)}? Say so with --text LANG FILE (in Python, Text(..., lang=))"
        )
    return [Text(source, lang=known[0]) if source in unnamed and known else source for source in read]


def _languages(source: Text | Parallel) -> tuple[str, ...]:
    return (source.lang,) if isinstance(source, Text) else tuple(source.langs)
