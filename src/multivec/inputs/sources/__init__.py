"""`Text` and `Parallel`: a corpus as the user has it, read as blocks of lines."""

from multivec.inputs.sources.opened import Opened
from multivec.inputs.sources.parallel import Parallel, two_encodings
from multivec.inputs.sources.text import Text, as_text

__all__ = ["Opened", "Parallel", "Text", "as_text", "two_encodings"]
