"""How a figure writes words. Matplotlib's own font lacks Chinese and many other scripts, and it looks for no other."""

from collections.abc import Iterable
from contextlib import suppress
from typing import Any

from multivec.base.errors import import_extra, warn


def text_style(words: Iterable[Any]) -> dict[str, Any]:
    """The user's fonts, and after them installed ones that have the letters which those lack."""
    fonts = import_extra("matplotlib.font_manager", "plot")
    families = list(fonts.FontProperties().get_family())
    missing = {letter for word in words for letter in str(word) if letter.isprintable()}
    installed = {font.name for font in fonts.fontManager.ttflist if font.style == "normal" and font.weight == 400}
    # A last-resort font has a box for every letter.
    others = [name for name in installed if "lastresort" not in name.lower().replace(" ", "")]
    for family in [*families, *sorted(others, key=lambda name: ("Sans" not in name, name))]:
        with suppress(ValueError, OSError, RuntimeError):  # the font is gone, or cannot be scaled
            font = fonts.get_font(fonts.findfont(fonts.FontProperties(family=[family]), fallback_to_default=False))
            if found := {letter for letter in missing if font.get_char_index(ord(letter))}:
                families, missing = list(dict.fromkeys([*families, family])), missing - found
        if not missing:
            break
    else:
        cache = import_extra("matplotlib", "plot").get_cachedir()
        warn(
            f"Matplotlib knows no font with {' '.join(sorted(missing)[:5])}, and draws boxes; install one, such as "
            f"Noto Sans for that script, and delete the font list in {cache}"
        )
    return {"fontfamily": families, "parse_math": False, "usetex": False}  # "$x$" is a word, not mathematics
