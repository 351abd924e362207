"""Export a blank spaCy pipeline with our vectors. spaCy itself writes the folder, because its layout varies."""

import json
import re
from pathlib import Path
from types import ModuleType
from typing import Any

import numpy as np

from multivec.base.errors import import_extra
from multivec.data.model_files.word_vectors import WordVectors


def write(vectors: WordVectors, folder: Path) -> None:
    spacy = import_extra("spacy", "spacy")
    pipeline = _blank_pipeline(spacy, vectors.lang)
    is_lower_cased = vectors.tokenizer != "spaces"
    strings = pipeline.vocab.strings
    table = spacy.vectors.Vectors(
        strings=strings,
        data=np.ascontiguousarray(vectors.matrix),
        name=f"{pipeline.lang}_multivec.vectors",
        attr="LOWER" if is_lower_cased else "ORTH",
    )
    # spaCy forgets `attr` whenever it saves a pipeline, so the capitalised forms are keys too, and share their word's
    # row. They come first, because `most_similar` names a row by its last key.
    for row, word in enumerate(vectors.words if is_lower_cased else ()):
        for form in _capitalised_forms(word):
            table.add(strings.add(form), row=row)
    for row, word in enumerate(vectors.words):
        table.add(strings.add(word), row=row)
    pipeline.vocab.vectors = table
    pipeline.to_disk(folder)
    config = folder / "vocab/vectors.cfg"
    config.write_text(json.dumps(json.loads(config.read_text()) | {"attr": table.attr}))


def _blank_pipeline(spacy: ModuleType, lang: str) -> Any:
    code = re.split("[^a-z]", lang.lower())[0]  # pt for pt-BR
    try:
        return spacy.blank(code if len(code) in (2, 3) else "xx")  # xx is spaCy's multilingual pipeline.
    except ImportError:  # spaCy lacks the language, or its tokenizer needs another package.
        return spacy.blank("xx")


def _capitalised_forms(word: str) -> list[str]:
    forms = word.capitalize(), word.title(), word.upper()
    return [form for form in forms if form != word and form.lower() == word]
