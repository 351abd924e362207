"""Converting text and language tags to a form that an XML file can hold."""

import re
from collections.abc import Sequence

from multivec.base.errors import InputError
from multivec.base.text.languages import language_named

_FORBIDDEN_IN_XML = re.compile("[\0-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


def xml_text(text: str) -> str:
    """Replace the characters that XML 1.0 forbids with spaces."""
    return _FORBIDDEN_IN_XML.sub(" ", text)


def language_tags(langs: Sequence[str], format: str) -> list[str]:
    """Return each language's BCP 47 tag. A name such as "src" is an error, because `format` needs real languages."""
    tags = [tag for lang in langs if (tag := language_named(lang))]
    if len(tags) < len(langs):
        raise InputError(f"{format} must name its languages; give them with --langs en,de (in Python, langs=)")
    return tags
