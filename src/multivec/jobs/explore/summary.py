"""Writes a model's facts and its loss curve as HTML, for notebooks and for the page."""

import math
from collections.abc import Iterator, Sequence
from html import escape

from multivec.base.text.languages import UNNAMED
from multivec.data.settings import Settings
from multivec.data.space import Space

# A longer loss curve is thinned to about this many points.
_CURVE_POINTS = 300


def summary_html(space: Space) -> str:
    """Write a table of the model's facts, and its loss curve.

    The HTML has no style or script, so it takes its host's colours and survives a notebook's sanitiser.
    """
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
        yield "Training", _training_settings(space.settings, multilingual=len(space.languages) > 1)
    if space.losses:
        yield "Loss", f"{space.losses[-1]:.4g} after {_counted(len(space.losses), 'epoch')}"


def _counted(number: int, noun: str) -> str:
    return f"1 {noun}" if number == 1 else f"{number:,} {noun}s"


def _training_settings(settings: Settings, multilingual: bool) -> str:
    """List the main settings, and any other that differs from its default."""
    main = ["architecture", "window", "epochs", "rate", "min_count", "negative"]
    if multilingual:
        main += ["beta", "links"]
    stored, defaults = settings.stored(), Settings().stored()
    left_out = ("dim", "tokenizer", "threads")  # dim and tokenizer have rows of their own
    changed = [name for name in stored if stored[name] != defaults[name] and name not in left_out]
    return ", ".join(f"{name}={stored[name]}" for name in dict.fromkeys(main + changed))


def _loss_curve(losses: Sequence[float]) -> str:
    """Draw the loss of each epoch as an SVG line. Fewer than two finite losses give no picture."""
    curve = [(epoch, loss) for epoch, loss in enumerate(losses, 1) if math.isfinite(loss)]
    if len(curve) < 2:
        return ""
    stride = math.ceil(len(curve) / _CURVE_POINTS)
    curve = [*curve[:-1:stride], curve[-1]]
    first, last = curve[0][0], curve[-1][0]
    low, high = min(loss for _, loss in curve), max(loss for _, loss in curve)

    def point(epoch: int, loss: float) -> str:
        """The line fills an area of 270 by 96 pixels whose lower left corner is at (60, 110)."""
        x = 60 + 270 * (epoch - first) / (last - first)
        y = 110 - 96 * (loss - low) / (high - low or 1)
        return f"{x:.1f},{y:.1f}"

    points = " ".join(point(epoch, loss) for epoch, loss in curve)
    return (
        '<svg viewBox="0 0 340 142" width="340" height="142" role="img" aria-label="Loss by epoch" font-size="11" '
        'fill="currentColor"><path d="M54 8V118H334" fill="none" stroke="currentColor" opacity="0.3"/>'
        f'<polyline points="{points}" fill="none" stroke="#3b82e0" stroke-width="2" stroke-linejoin="round"/>'
        f'<g text-anchor="end"><text x="48" y="18">{high:.4g}</text><text x="48" y="66" opacity="0.7">loss</text>'
        f'<text x="48" y="114">{low:.4g}</text><text x="334" y="134">{last}</text></g><text x="57" y="134">{first}'
        '</text><text x="195" y="134" text-anchor="middle" opacity="0.7">epoch</text></svg>'
    )
