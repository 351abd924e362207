"""Find text that was decoded with the wrong encoding."""

import re
from collections.abc import Iterator

from ftfy import fix_encoding
from ftfy.fixes import fix_c1_controls

from multivec.engines.bitext.score import SURE_FAULT_FACTOR
from multivec.jobs.clean.checks.check import Check, Fault, Tier
from multivec.jobs.clean.memory import ScoredBlock

_REPLACEMENT_CHARACTER = "\ufffd"
# The first byte of a character in UTF-8 is never followed by an ASCII letter. So garbled text has a character outside
# ASCII that no such letter follows, or else a control code or the replacement character.
_SUSPECT = re.compile(r"[^\x00-\x7f](?:(?![A-Za-z])|(?<=[\x80-\x9f\ufffd]))")


class GarbledEncoding(Check):
    """A text has mojibake, such as fÃ¼r, or the replacement character."""

    name, tier, score_factor = "garbled encoding", Tier.REJECT, SURE_FAULT_FACTOR

    def read(self, block: ScoredBlock) -> Iterator[Fault]:
        for row, record in enumerate(block.records):
            if suspects := [text for text in record.texts if _may_be_garbled(text)]:
                yield Fault(row, is_certain=any(map(_is_garbled_throughout, suspects)))


def _may_be_garbled(text: str) -> bool:
    is_suspect = not text.isascii() and bool(_SUSPECT.search(text))  # This spares most texts ftfy's slow test.
    return is_suspect and (_REPLACEMENT_CHARACTER in text or fix_encoding(text) != text)


def _is_garbled_throughout(text: str) -> bool:
    """Tell whether a text has the replacement character, or is mojibake as a whole.

    Mojibake in only a part is uncertain, because correct text can look like it, as the end of “AMANHÃ” does. A stray
    control code does not count either.
    """
    repaired = fix_encoding(text, decode_inconsistent_utf8=False)
    return _REPLACEMENT_CHARACTER in text or repaired not in (text, fix_c1_controls(text))
