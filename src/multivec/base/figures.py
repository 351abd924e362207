"""Makes a Matplotlib figure, and chooses its fonts.

Matplotlib's default font lacks Chinese and many other scripts, and Matplotlib does not look for another.
"""

import io
from collections.abc import Iterable
from functools import partial
from types import ModuleType
from typing import TYPE_CHECKING, Any

from multivec.base.errors import import_extra, warn

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure


def new_figure(width: float, height: float) -> tuple["Figure", "Axes"]:
    """Make a figure without pyplot, which would keep it alive, open a window, and show it twice in a notebook."""
    figure = import_extra("matplotlib.figure", "plot").Figure((width, height), layout="constrained")
    import_extra("matplotlib.backends.backend_agg", "plot").FigureCanvasAgg(figure)
    figure._repr_png_ = partial(_png, figure)  # without pyplot, a notebook does not know how to show a figure
    axes = figure.subplots()
    axes.spines[:].set_color("0.75")
    return figure, axes


def _png(figure: "Figure") -> bytes:
    image = io.BytesIO()
    figure.savefig(image, format="png")
    return image.getvalue()


def text_style(words: Iterable[Any]) -> dict[str, Any]:
    """Give the text properties for drawing some words: the user's fonts, then installed ones for any other letters."""
    font_manager = import_extra("matplotlib.font_manager", "plot")
    families = list(font_manager.FontProperties().get_family())
    missing = {letter for word in words for letter in str(word) if letter.isprintable()}
    for family in [*families, *_installed_families(font_manager)]:
        if not missing:
            break
        if covered := _letters_in_font(font_manager, family, missing):
            missing -= covered
            if family not in families:
                families.append(family)
    if missing:
        cache = import_extra("matplotlib", "plot").get_cachedir()
        warn(
            f"Matplotlib knows no font with {' '.join(sorted(missing)[:5])}, and draws boxes; install one, such as "
            f"Noto Sans for that script, and delete the font list in {cache}"
        )
    return {"fontfamily": families, "parse_math": False, "usetex": False}  # "$x$" is a word, not mathematics


def _installed_families(font_manager: ModuleType) -> list[str]:
    """List the regular fonts, sans-serif ones first. Last-resort fonts are left out, since they only draw boxes."""
    regular = {font.name for font in font_manager.fontManager.ttflist if font.style == "normal" and font.weight == 400}
    usable = [name for name in regular if "lastresort" not in name.lower().replace(" ", "")]
    return sorted(usable, key=lambda name: ("Sans" not in name, name))


def _letters_in_font(font_manager: ModuleType, family: str, letters: set[str]) -> set[str]:
    try:
        path = font_manager.findfont(font_manager.FontProperties(family=[family]), fallback_to_default=False)
        font = font_manager.get_font(path)
        return {letter for letter in letters if font.get_char_index(ord(letter))}
    except (ValueError, OSError, RuntimeError):  # the font is gone, or cannot be scaled
        return set()
