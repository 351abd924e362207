"""A model's facts and its loss curve as HTML, for notebooks and for the page."""

import math
from collections.abc import Iterator, Sequence
from html import escape

from multivec.base.text.languages import UNNAMED
from multivec.data.settings import Settings
from multivec.data.space import Space

_CURVE_POINTS = 300


def summary_html(space: Space) -> str:
    """Has no style or script of its own, so it takes its host's colours and survives a notebook's sanitiser."""
    rows = "".join(
        f'<tr><th scope="row" align="left"><bdi>{escape(name)}</bdi></th><td align="left">{escape(value)}</td></tr>'
        for name, value in _facts(space)
    )
    # The classes keep a notebook from reading dollar signs as mathematics.
    return f'<div class="tex2jax_ignore mathjax_ignore"><table>{rows}</table>{_loss_curve(space.losses)}</div>'


def _facts(space: Space) -> Iterator[tuple[str, str]]:
    for name, language in space.languages.items():
        vocabulary = language.vocabulary
        size = _counted(len(vocabulary), "word")
        if vocabulary.counts is not None:
            size += f", seen {_counted(int(vocabulary.counts.sum()), 'time')}"
        yield "Vocabulary" if name == UNNAMED else name, size
    yield "Dimensions", f"{space.dim:,}"
    yield "Tokenizer", space.tokenizer
    if ngrams := space.facts()["subwords"]:
        yield "Subwords", f"{ngrams:,} n-grams"
    if space.documents is not None:
        yield "Documents", f"{len(space.documents.vectors):,}"
    if space.settings is not None:
        yield "Training", _training(space.settings, multilingual=len(space.languages) > 1)
    if space.losses:
        yield "Loss", f"{space.losses[-1]:.4g} after {_counted(len(space.losses), 'epoch')}"


def _counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}" + "s" * (number != 1)


def _training(settings: Settings, multilingual: bool) -> str:
    """The main settings, and any other that was changed."""
    main = ["architecture", "window", "epochs", "rate", "min_count", "negative"] + ["beta", "links"] * multilingual
    stored, usual = settings.stored(), Settings().stored()
    changed = [name for name in stored if stored[name] != usual[name] and name not in ("dim", "tokenizer", "threads")]
    return ", ".join(f"{name}={stored[name]}" for name in dict.fromkeys(main + changed))


def _loss_curve(losses: Sequence[float]) -> str:
    known = [(epoch, loss) for epoch, loss in enumerate(losses, 1) if math.isfinite(loss)]
    if len(known) < 2:
        return ""
    known = [*known[: -1 : math.ceil(len(known) / _CURVE_POINTS)], known[-1]]
    first, last = known[0][0], known[-1][0]
    low, high = min(loss for _, loss in known), max(loss for _, loss in known)
    points = " ".join(
        f"{60 + 270 * (epoch - first) / (last - first):.1f},{110 - 96 * (loss - low) / (high - low or 1):.1f}"
        for epoch, loss in known
    )
    return (
        '<svg viewBox="0 0 340 142" width="340" height="142" role="img" aria-label="Loss by epoch" font-size="11" '
        'fill="currentColor"><path d="M54 8V118H334" fill="none" stroke="currentColor" opacity="0.3"/>'
        f'<polyline points="{points}" fill="none" stroke="#3b82e0" stroke-width="2" stroke-linejoin="round"/>'
        f'<g text-anchor="end"><text x="48" y="18">{high:.4g}</text><text x="48" y="66" opacity="0.7">loss</text>'
        f'<text x="48" y="114">{low:.4g}</text><text x="334" y="134">{last}</text></g><text x="57" y="134">{first}'
        '</text><text x="195" y="134" text-anchor="middle" opacity="0.7">epoch</text></svg>'
    )
