"""Joins the page's files and a model's data into one HTML file, which loads nothing from anywhere else."""

import base64
import hashlib
import html
import json
import re
from importlib.resources import files as package_files

from multivec.base.checks import check_count
from multivec.base.errors import InputError, warn
from multivec.base.system import files
from multivec.base.system.outputs import check_output
from multivec.base.system.writing import atomic_write
from multivec.base.text.languages import UNNAMED
from multivec.data.space import Space
from multivec.jobs.explore.summary import summary_html

# The most words on a page. The time to find their neighbours grows with the square of their number.
MAX_WORDS = 100_000
# The most vector values on a page, which is words times dimensions. That many make a page of about 70 MB.
MAX_NUMBERS = 50_000_000
# The scripts in page/, in the order in which they run.
_SCRIPTS = "text space elements address choice completion camera dots labels map neighbours sentences main"


def write_page(space: Space, path: files.PathLike, words: int = 20_000, *, force: bool = False) -> None:
    """Write a page that explores the most frequent `words`, which the languages share evenly."""
    words = _checked_words(space, words)
    check_output(path, "page", force=force)
    page = _page(space, words)
    with atomic_write(path) as stream:
        stream.write(page)


class InlinePage:
    """The page that `Model.explore` returns when it is given no path.

    A notebook shows it in a frame, whose scripts cannot reach the notebook.

    Args:
        space: The model's contents.
        words: The number of frequent words to show, which the languages share evenly.
    """

    def __init__(self, space: Space, words: int = 20_000) -> None:
        self._html = _page(space, _checked_words(space, words)).decode()

    def __repr__(self) -> str:
        return "<multivec page: a notebook shows it; elsewhere, give explore() a path to write it to>"

    def _repr_html_(self) -> str:
        # Jupyter removes the frame from a notebook that it does not trust, and shows the text inside it instead.
        return (
            '<iframe title="MultiVec" sandbox="allow-scripts" width="100%" height="640" style="border: 0" '
            f'srcdoc="{html.escape(self._html)}">To see this MultiVec page, trust the notebook or run the cell again.'
            "</iframe>"
        )


def _page(space: Space, words: int) -> bytes:
    """Fill the slots of index.html. Its content security policy lets only the page's own style and scripts run."""
    from multivec.jobs.explore.content import page_content  # imports Numba, which a notebook's summary can do without

    style = _source("style.css")
    scripts = [_source(f"{name}.js") for name in _SCRIPTS.split()]
    names = [name for name in space.languages if name != UNNAMED]
    slots = {
        "policy": f"default-src 'none'; base-uri 'none'; form-action 'none'; img-src data:; "
        f"style-src {_policy_hash(style)}; script-src {' '.join(map(_policy_hash, scripts))}",
        "title": html.escape(" · ".join(["MultiVec", *names])),
        "style": style,
        "summary": summary_html(space),
        # With no "<" in it, nothing can close the script element or open a comment.
        "data": json.dumps(page_content(space, words), separators=(",", ":")).replace("<", "\\u003c"),
        "scripts": "\n".join(f"<script>{script}</script>" for script in scripts),
    }
    # The slots are filled in one pass, so that a model's word such as {{title}} is not taken for a slot.
    page = re.sub(r"\{\{(\w+)\}\}", lambda slot: slots[slot[1]], _source("index.html"))
    return page.encode(errors="xmlcharrefreplace")


def _checked_words(space: Space, words: int) -> int:
    """Give the number of words that the page will show, which the vocabularies and the browser may limit."""
    check_count("words", words)
    words = min(int(words), sum(len(language.vocabulary) for language in space.languages.values()))
    if not words:
        raise InputError("the model has no words to show")
    if words > MAX_WORDS:
        raise InputError(f"a page holds at most {MAX_WORDS:,} words, not {words:,}; ask for fewer")
    if words > (fitting := MAX_NUMBERS // space.dim):
        warn(f"the page shows {fitting:,} words: more vectors of {space.dim:,} numbers would be too much for a browser")
    return min(words, fitting)


def _source(name: str) -> str:
    return (package_files("multivec.jobs.explore") / "page" / name).read_text(encoding="utf-8")


def _policy_hash(source: str) -> str:
    """Give the hash by which a content security policy allows one inline script or style."""
    return f"'sha256-{base64.b64encode(hashlib.sha256(source.encode()).digest()).decode()}'"
