"""Write the folder of a static embedding model, which model2vec and sentence-transformers load.

Those libraries split a text with a Hugging Face tokenizer and take the plain mean of the tokens' rows. The export makes
that mean point the same way as the vector from `embed`:

- Each row is multiplied by its word's weight beforehand, which is its idf for a trained model.
- The tokenizer first looks for the model's compounds: phrases, codes, and words in scripts without spaces. It splits
  the remaining text finely, as our lookup does with a token that the model lacks.

The format has no way to build an unseen word's vector from character n-grams, so such a word is left out.
"""

import json
import re
from pathlib import Path
from typing import Any

import numpy as np

from multivec.base.text import patterns
from multivec.base.text.tokenizers import Rules, rules_for
from multivec.data.model_files.arrays import write_safetensors
from multivec.data.model_files.word_vectors import WordVectors
from multivec.data.vectors.word_pieces import WordPieces

_Json = dict[str, Any]

_LIGATURES = {"ﬀ": "ff", "ﬁ": "fi", "ﬂ": "fl", "ﬃ": "ffi", "ﬄ": "ffl"}
_WORD_MARK = " "  # Each plain word has this prefix, so that no letter of an unknown word is taken for a word.
_MODULES = [
    {"idx": 0, "name": "0", "path": ".", "type": "sentence_transformers.models.StaticEmbedding"},
    {"idx": 1, "name": "1", "path": "1_Normalize", "type": "sentence_transformers.models.Normalize"},
]


def write(vectors: WordVectors, folder: Path) -> None:
    # Their mean divides by the number of tokens and not by the weights, so only its direction is right.
    _write_files(folder, vectors.matrix, _tokenizer(vectors), normalize=True, max_length=None)


def write_static(pieces: WordPieces, matrix: np.ndarray, folder: Path) -> None:
    """Write a pretrained static model with its own tokenizer. `matrix` has the pieces' vectors."""
    assert pieces.tokenizer is not None
    _write_files(folder, matrix, json.loads(pieces.tokenizer.definition), pieces.normalize, pieces.tokenizer.max_pieces)


def _write_files(folder: Path, matrix: np.ndarray, tokenizer: _Json, normalize: bool, max_length: int | None) -> None:
    config = {
        "model_type": "model2vec",
        "architectures": ["StaticModel"],
        "hidden_dim": matrix.shape[1],
        "embedding_dtype": matrix.dtype.name,
        "normalize": normalize,
        "max_length": max_length,
    }
    modules = _MODULES if normalize else _MODULES[:1]
    for name, content in (("tokenizer.json", tokenizer), ("config.json", config), ("modules.json", modules)):
        (folder / name).write_text(json.dumps(content, ensure_ascii=False), "utf-8")
    with (folder / "model.safetensors").open("wb") as stream:
        write_safetensors(stream, {"embeddings": matrix}, {"format": "pt"})


def _tokenizer(vectors: WordVectors) -> _Json:
    """Describe our tokenizer and lookup in Hugging Face's terms.

    sentence-transformers would count an [UNK] token into the mean. So the model is a BPE without merges or [UNK],
    which takes a known word whole and drops an unknown one. Compounds are "added tokens", which are matched first.
    """
    rules = rules_for(vectors.tokenizer, vectors.lang)
    compounds = _compound_rows(vectors, rules)
    vocabulary = {word if row in compounds else _WORD_MARK + word: row for row, word in enumerate(vectors.words)}
    fine_rules = "words" if rules == "spaces" else rules
    pattern = patterns.token_pattern(fine_rules, patterns.NAMED_CLASSES, split_compounds=True)
    split = {"type": "Split", "pattern": {"Regex": pattern.replace("{sc=", "{")}, "behavior": "Removed", "invert": True}
    mark = {"type": "Metaspace", "replacement": _WORD_MARK, "prepend_scheme": "always", "split": False}
    return {
        "version": "1.0",
        "added_tokens": [_added_token(vectors.words[row], row) for row in sorted(compounds)],
        "normalizer": {"type": "Sequence", "normalizers": _normalizers(vectors, rules)},
        "pre_tokenizer": {"type": "Sequence", "pretokenizers": [split, mark]},
        "model": {"type": "BPE", "unk_token": None, "ignore_merges": True, "vocab": vocabulary, "merges": []},
    }


def _compound_rows(vectors: WordVectors, rules: Rules) -> set[int]:
    """Find the rows of the words that the exported pattern would split."""
    if rules == "words":
        return set(vectors.phrase_rows)
    separator = r"\W" if rules == "spaces" else patterns.CODE_SIGN
    would_split = re.compile(f"{separator}|{patterns.UNSPACED}").search
    # A vector file's key such as "New York" is no phrase: `embed` does not look for it within a text.
    return set(vectors.phrase_rows) | {
        row for row, word in enumerate(vectors.words) if len(word) > 1 and would_split(word) and word.split() == [word]
    }


def _added_token(word: str, row: int) -> _Json:
    needs_boundaries = not re.match(patterns.UNSPACED, word)
    flags = {"single_word": needs_boundaries, "lstrip": False, "rstrip": False, "normalized": True, "special": False}
    return {"id": row, "content": word, **flags}


def _normalizers(vectors: WordVectors, rules: Rules) -> list[_Json]:
    one_space_in_phrases = _replace({r"\s+": " "}) if vectors.phrase_rows else []
    if rules == "spaces":  # Our lookup falls back on lower case. Here that only works if no word has a capital.
        has_capitals = any(word != word.lower() for word in vectors.words)
        return one_space_in_phrases + ([] if has_capitals else [{"type": "Lowercase"}])
    return _spelling_normalizers(rules) + _lower_case_normalizers() + one_space_in_phrases


def _spelling_normalizers(rules: Rules) -> list[_Json]:
    """Express the tokenizer's spelling rules as Hugging Face's normalizers.

    Those replace with fixed strings, so numeric escapes and most compatibility forms stay as they are.
    """
    if rules == "words":
        return []
    replacements = {f"&(?:amp;)*{name};": character for name, character in patterns.XML_ESCAPES.items()}
    if rules in patterns.FOR_LANGUAGES:
        replacements.update([patterns.FOR_LANGUAGES[rules]])
    return _replace(replacements | _LIGATURES | patterns.REPLACEMENTS)


def _lower_case_normalizers() -> list[_Json]:
    """Lower-case as our tokenizer does.

    Hugging Face lower-cases one character at a time, so the Greek final sigma needs a step of its own. A later step
    removes the combining dot that lower-casing İ leaves.
    """
    # A sigma is final if a cased letter comes before it and none after. Any `caseless` marks between are skipped.
    caseless = r"[[[\p{L}\p{M}\x{200c}\x{200d}]&&[^\p{Han}\p{Hiragana}\p{Katakana}]]&&\p{Case_Ignorable}]"
    final_sigma = rf"(?<=\p{{Cased}}{caseless}*)Σ(?!{caseless}*\p{{Cased}})"
    compose, lower = {"type": "NFC"}, {"type": "Lowercase"}
    return [compose, *_replace({final_sigma: "ς"}), lower, compose, *_replace({"i\u0307+": "i"}), compose]


def _replace(replacements: dict[str, str]) -> list[_Json]:
    return [{"type": "Replace", "pattern": {"Regex": old}, "content": new} for old, new in replacements.items()]
