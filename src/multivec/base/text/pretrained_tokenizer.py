"""The tokenizer of a pretrained static model, which Hugging Face's package `tokenizers` runs.

It splits text into *pieces*: whole words, and parts of rarer words. Each kind of tokenizer marks the start of a word in
its own way, so `spellings` rewrites all of them in one way: a piece that starts a word begins with a space.
"""

import json
import re
from collections.abc import Callable, Sequence
from dataclasses import astuple, dataclass
from functools import cached_property
from itertools import accumulate, chain
from typing import Any

import numpy as np

from multivec.base.errors import InputError, import_extra
from multivec.base.text.lines import Lines

_PLACEHOLDER = re.compile(r"\[unused\d+\]|<0x[0-9A-F]{2}>")  # BERT's spare ids, and SentencePiece's single bytes
_LONE_SURROGATE = re.compile(r"[\ud800-\udfff]")

# A byte-level tokenizer (GPT-2's) writes a printable byte as its Latin-1 character, and the others from U+0100 on.
_UNPRINTABLE_BYTES = [*range(33), *range(127, 161), 173]
_TO_LATIN_1 = {256 + index: byte for index, byte in enumerate(_UNPRINTABLE_BYTES)}


@dataclass(frozen=True, eq=False)
class PretrainedTokenizer:
    """A tokenizer's definition, and the rules by which a static model's library chooses the pieces of a text."""

    definition: str  # the content of tokenizer.json
    max_characters: int | None = None  # A text is cut to this length before it is split.
    max_pieces: int | None = None  # Only this many of a text's first pieces count.
    dropped_id: int | None = None  # the id of the unknown piece, if the library leaves it out

    def __reduce__(self) -> tuple[Any, ...]:
        """Leave the compiled tokenizer out of a pickle."""
        return PretrainedTokenizer, astuple(self)

    @cached_property
    def encode_batch(self) -> Callable[..., list[Any]]:
        """The library's function from texts to encodings, without its own padding and truncation."""
        library = import_extra("tokenizers", "pretrained")
        definition = json.loads(self.definition) | {"truncation": None, "padding": None}
        try:
            tokenizer = library.Tokenizer.from_str(json.dumps(definition))
            # From release 1.0 on, a tokenizer is compiled before use. Before it, the fast method skips the offsets.
            encode = tokenizer.compile().encode_batch if hasattr(tokenizer, "compile") else tokenizer.encode_batch_fast
        except Exception as error:  # The library raises this bare class.
            raise InputError(
                f"tokenizers {library.__version__} cannot read the model's tokenizer.json ({error}); try another "
                'release, such as with pip install "tokenizers<1"'
            ) from error
        return encode

    @property
    def has_merges(self) -> bool:
        """Whether it builds pieces from characters by byte pair encoding."""
        model = json.loads(self.definition)["model"]
        return bool(model.get("merges")) and not (
            model.get("continuing_subword_prefix") or model.get("end_of_word_suffix")
        )

    def encode(self, texts: Sequence[str]) -> Lines:
        """Return the ids of each text's pieces."""
        texts = [text[: self.max_characters] for text in texts]
        texts = [text if text.isascii() else _LONE_SURROGATE.sub("\ufffd", text) for text in texts]
        ids = [encoding.ids for encoding in self.encode_batch(texts, add_special_tokens=False)]
        if self.max_pieces:
            ids = [line[: self.max_pieces] for line in ids]
        tokens = np.fromiter(chain.from_iterable(ids), np.int32)
        lines = Lines(tokens, np.fromiter(accumulate(map(len, ids), initial=0), np.int64))
        if self.dropped_id is not None and (is_dropped := tokens == self.dropped_id).any():
            return lines.where(~is_dropped)
        return lines


def pieces_by_id(definition: dict[str, Any]) -> list[str]:
    """List a tokenizer's pieces as it writes them. An id that no piece has gets an empty string."""
    vocabulary = definition["model"]["vocab"]
    if isinstance(vocabulary, dict):
        pieces = {number: piece for piece, number in vocabulary.items()}
    else:  # A Unigram model lists each piece with its score.
        pieces = {number: piece for number, (piece, _) in enumerate(vocabulary)}
    pieces |= {token["id"]: token["content"] for token in definition.get("added_tokens") or []}
    if max(pieces) >= 2 * len(pieces):
        raise ValueError("most of its ids have no piece")
    return [pieces.get(number, "") for number in range(max(pieces) + 1)]


def unknown_id(definition: dict[str, Any], pieces: list[str]) -> int | None:
    """Return the id of the piece that stands for unknown text, if there is one."""
    model = definition["model"]
    return pieces.index(model["unk_token"]) if model.get("unk_token") in pieces else model.get("unk_id")


def spellings(definition: dict[str, Any], pieces: list[str]) -> list[str]:
    """Spell each piece as it stands in a text, with a space before it if it starts a word.

    A piece that is no text, such as [CLS] or a part of a character, gets an empty string.
    """
    spelled = list(map(_speller(definition, pieces), pieces))
    for token in definition.get("added_tokens") or []:
        spelled[token["id"]] = "" if token.get("special") else " " + token["content"].strip(" ▁")
    if (unknown := unknown_id(definition, pieces)) is not None:
        spelled[unknown] = ""
    return ["" if _PLACEHOLDER.fullmatch(piece) else text for piece, text in zip(pieces, spelled, strict=True)]


def _speller(definition: dict[str, Any], pieces: list[str]) -> Callable[[str], str]:
    model = definition["model"]
    if prefix := model.get("continuing_subword_prefix"):  # WordPiece marks the pieces that continue a word.
        return lambda piece: piece.removeprefix(prefix) if piece.startswith(prefix) else " " + piece
    if model.get("byte_level") or '"ByteLevel"' in json.dumps(definition.get("pre_tokenizer")):
        return _from_bytes
    if any(piece.startswith(("▁", " ")) for piece in pieces):  # SentencePiece writes a space as ▁.
        return lambda piece: piece.replace("▁", " ")
    return lambda piece: " " + piece.removesuffix(model.get("end_of_word_suffix") or "")


def _from_bytes(piece: str) -> str:
    try:
        return piece.translate(_TO_LATIN_1).encode("latin-1").decode()
    except UnicodeError:
        return ""
