"""`Text`, `Parallel` and `Related`: a corpus as the user has it, read as blocks of lines."""

from multivec.data.io.sources.opened import Opened
from multivec.data.io.sources.parallel import Parallel, two_encodings
from multivec.data.io.sources.related import Related
from multivec.data.io.sources.text import Text, as_text, secondary_text

__all__ = ["Opened", "Parallel", "Related", "Text", "as_text", "secondary_text", "two_encodings"]
