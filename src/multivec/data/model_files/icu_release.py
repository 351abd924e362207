"""Check that a stored file was made with the ICU release whose dictionaries will split its texts.

ICU finds the words of Chinese, Japanese, Thai, Khmer, Lao and Burmese, and another release may find other words.
"""

from typing import Any

from multivec.base.errors import InputError, warn
from multivec.base.text import segmenter
from multivec.data.space import Space

KEY = "icu"  # A file's metadata has the release under this key.
_DEFAULT_RELEASE = "78"  # Every file without the key was made with this release.
_STRAY_SHARE = 0.01  # If no more of a vocabulary than this is in those scripts, the words are stray foreign ones.


def check_model(space: Space, metadata: dict[str, Any], name: str) -> None:
    """Refuse a model whose language depends on another release, and warn if only a few stray words do."""
    difference = _describe_difference(metadata, name)
    if not difference or space.tokenizer != "unicode":
        return
    share = max(segmenter.unspaced_share(language.vocabulary.words) for language in space.languages.values())
    if share > _STRAY_SHARE:
        raise InputError(f"{difference}; use the release of MultiVec that saved it, or make it again")
    if share > 0:
        warn(f"{difference}; the model has only a few such words, and other text is split as before")


def check_job_file(metadata: dict[str, Any], kind: str, name: str) -> None:
    """Warn about a classifier or index of another release. Hashed features do not show which scripts they are in."""
    about = metadata[kind]
    tokenizer = about.get("model", about).get("tokenizer")  # fastText's classifiers have none.
    if tokenizer not in (None, "words") and (difference := _describe_difference(metadata, name)):
        warn(f"{difference}; if the {kind} is for such a language, make it again")


def _describe_difference(metadata: dict[str, Any], name: str) -> str | None:
    release = metadata.get(KEY, _DEFAULT_RELEASE)
    if release == segmenter.ICU_RELEASE:
        return None
    return (
        f"{name} was made with the dictionaries of ICU {release}, but this MultiVec has ICU {segmenter.ICU_RELEASE}, "
        "which may find other words in Chinese, Japanese, Thai, Khmer, Lao and Burmese"
    )
