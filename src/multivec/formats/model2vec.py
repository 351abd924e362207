"""A folder that model2vec and sentence-transformers load, and in which a text's vector is our `mean`."""

import json
from pathlib import Path
from typing import Any

from multivec.formats.arrays import write_safetensors
from multivec.formats.word_vectors import WordVectors

_SPACE = r"\x{9}-\x{d}\x{1c}-\x{20}\x{85}\x{a0}\x{1680}\x{2000}-\x{200a}\x{2028}\x{2029}\x{202f}\x{205f}\x{3000}"
_LETTER = r"[[\p{L}\p{M}\p{N}_]&&[^\p{Han}\p{Hiragana}\p{Katakana}]]"
_TOKEN = {"words": rf"{_LETTER}+(?:[\x{{200c}}\x{{200d}}]+{_LETTER}+)*|[^{_SPACE}]", "spaces": rf"[^{_SPACE}]+"}
_CASELESS_IN_WORD = rf"[[{_LETTER}\x{{200c}}\x{{200d}}]&&\p{{Case_Ignorable}}]"
_FINAL_SIGMA = rf"(?<=\p{{Cased}}{_CASELESS_IN_WORD}*)Σ(?!{_CASELESS_IN_WORD}*\p{{Cased}})"
_LOWER_CASE = [
    {"type": "NFC"},
    # Lowercase looks at one character at a time, so it knows no final sigma.
    {"type": "Replace", "pattern": {"Regex": _FINAL_SIGMA}, "content": "ς"},
    {"type": "Lowercase"},
    {"type": "NFC"},
    {"type": "Replace", "pattern": {"Regex": r"i\x{307}+"}, "content": "i"},
    {"type": "NFC"},
]


def _tokenizer(vectors: WordVectors) -> dict[str, Any]:
    """Our tokenizer in the terms of Hugging Face's, giving no token for an unknown word.

    sentence-transformers would count an [UNK] into the mean. So this is a BPE without merges or [UNK]: it takes a
    known word whole and drops unknown pieces. A space before each word keeps a piece from being a one-letter word.
    """
    split = {"type": "Split", "pattern": {"Regex": _TOKEN[vectors.tokenizer]}, "behavior": "Removed", "invert": True}
    mark = {"type": "Metaspace", "replacement": " ", "prepend_scheme": "always", "split": False}
    vocabulary = {f" {word}": row for row, word in enumerate(vectors.words)}
    return {
        "version": "1.0",
        "added_tokens": [],
        "normalizer": {"type": "Sequence", "normalizers": _LOWER_CASE} if vectors.tokenizer == "words" else None,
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
