"""A folder that model2vec and sentence-transformers load, and in which a text's vector is our `mean`."""

import json
import re
from pathlib import Path
from typing import Any

from multivec.base.errors import warn
from multivec.base.text import patterns
from multivec.base.text.tokenizers import Rules, rules_for, token_pattern
from multivec.data.model_files.arrays import write_safetensors
from multivec.data.model_files.word_vectors import WordVectors

_LIGATURES = {"ﬀ": "ff", "ﬁ": "fi", "ﬂ": "fl", "ﬃ": "ffi", "ﬄ": "ffl"}


def _replacing(replacements: dict[str, str]) -> list[dict[str, Any]]:
    return [{"type": "Replace", "pattern": {"Regex": old}, "content": new} for old, new in replacements.items()]


def _normalizer(rules: Rules) -> dict[str, Any]:
    """It cannot compute a replacement, so numeric escapes and most compatibility forms stay as they are."""
    respellings = {}
    if rules != "words":
        respellings = {f"&(?:amp;)*{name};": plain for name, plain in patterns.XML_ESCAPES.items()}
        respellings |= dict(filter(None, [patterns.FOR_LANGUAGES.get(rules)])) | _LIGATURES | patterns.REPLACEMENTS
    # Lowercase looks at one character at a time, so it knows no final sigma.
    caseless = r"[[[\p{L}\p{M}\x{200c}\x{200d}]&&[^\p{Han}\p{Hiragana}\p{Katakana}]]&&\p{Case_Ignorable}]"
    final_sigma = rf"(?<=\p{{Cased}}{caseless}*)Σ(?!{caseless}*\p{{Cased}})"
    compose, lower = {"type": "NFC"}, {"type": "Lowercase"}
    steps = [*_replacing(respellings), compose, *_replacing({final_sigma: "ς"}), lower, compose]
    return {"type": "Sequence", "normalizers": [*steps, *_replacing({"i\u0307+": "i"}), compose]}


def _tokenizer(vectors: WordVectors) -> dict[str, Any]:
    """Our tokenizer in the terms of Hugging Face's, giving no token for an unknown word.

    sentence-transformers would count an [UNK] into the mean. So this is a BPE without merges or [UNK]: it takes a
    known word whole and drops unknown pieces. A space before each word keeps a piece from being a one-letter word.
    """
    rules = rules_for(vectors.tokenizer, vectors.lang)
    unspaced = list(filter(re.compile(patterns.UNSPACED * 2).match, vectors.words))
    if rules != "words" and len(unspaced) > len(vectors.words) / 100:
        warn(
            "the exported tokenizer cannot find words in text that has no spaces, such as Chinese, Japanese or Thai; "
            'give it " ".join(token.word for token in model.tokenize(text))'
        )
    split = {
        "type": "Split",
        "pattern": {"Regex": token_pattern(rules).replace("{sc=", "{")},
        "behavior": "Removed",
        "invert": True,
    }
    mark = {"type": "Metaspace", "replacement": " ", "prepend_scheme": "always", "split": False}
    vocabulary = {f" {word}": row for row, word in enumerate(vectors.words)}
    return {
        "version": "1.0",
        "added_tokens": [],
        "normalizer": None if rules == "spaces" else _normalizer(rules),
        "pre_tokenizer": {"type": "Sequence", "pretokenizers": [split, mark]},
        "model": {"type": "BPE", "unk_token": None, "ignore_merges": True, "vocab": vocabulary, "merges": []},
    }


def write(vectors: WordVectors, folder: Path) -> None:
    contents = {
        "tokenizer.json": _tokenizer(vectors),
        "config.json": {
            "model_type": "model2vec",
            "architectures": ["StaticModel"],
            "hidden_dim": vectors.matrix.shape[1],
            "embedding_dtype": vectors.matrix.dtype.name,
            "normalize": False,
            "max_length": None,
        },
        "modules.json": [{"idx": 0, "name": "0", "path": ".", "type": "sentence_transformers.models.StaticEmbedding"}],
    }
    for name, content in contents.items():
        (folder / name).write_text(json.dumps(content, ensure_ascii=False), "utf-8")
    with (folder / "model.safetensors").open("wb") as stream:
        write_safetensors(stream, {"embeddings": vectors.matrix}, {"format": "pt"})
