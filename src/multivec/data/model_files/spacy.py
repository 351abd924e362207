"""A blank spaCy pipeline with vectors, for `spacy.load`. spaCy writes it, since its layout follows its version."""

import json
import re
from pathlib import Path

import numpy as np

from multivec.base.errors import import_extra
from multivec.data.model_files.word_vectors import WordVectors


def write(vectors: WordVectors, folder: Path) -> None:
    spacy = import_extra("spacy", "spacy")
    code = re.split("[^a-z]", vectors.lang.lower())[0]
    try:
        pipeline = spacy.blank(code if len(code) in (2, 3) else "xx")
    except ImportError:  # spaCy lacks the language, or its tokenizer needs another package
        pipeline = spacy.blank("xx")
    pipeline.vocab.vectors = spacy.vectors.Vectors(
        strings=pipeline.vocab.strings,
        data=np.ascontiguousarray(vectors.matrix),
        keys=[pipeline.vocab.strings.add(word) for word in vectors.words],
        name=f"{pipeline.lang}_multivec.vectors",
        attr="ORTH" if vectors.tokenizer == "spaces" else "LOWER",
    )
    pipeline.to_disk(folder)
    # spaCy reads the attribute from here, but leaves it out when it writes a plain table.
    config = folder / "vocab/vectors.cfg"
    config.write_text(json.dumps(json.loads(config.read_text()) | {"attr": pipeline.vocab.vectors.attr}))
