"""`multivec demo`: train on the sample that comes with the package, and show what the model has learned."""

import time
from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

from multivec import api, sample
from multivec.base.errors import InputError
from multivec.base.system import progress
from multivec.base.system.outputs import check_output
from multivec.base.system.writing import atomic_write, replaced_together
from multivec.cli.options import OUTPUT_FILE, File, Force, Json
from multivec.cli.output import print_json, write_lines
from multivec.data.io.sources import Parallel

# The files that --copy-sample copies.
_SAMPLE_FILES = (sample.ENGLISH, sample.GERMAN, sample.TICKETS)
# The English words whose nearest German words are shown.
_WORDS = ("dog", "cat", "horse", "bread", "water", "mother", "queen", "garden", "red", "sleeps")
# An English sentence, which is compared with its German translation and with an unrelated German sentence.
_SENTENCE = "The cat drinks water in the garden."
_CANDIDATES = ("Die Katze trinkt Wasser im Garten.", "Mein Vater kauft ein Auto.")
_NEXT_STEPS = """
To train on two files of your own that translate each other line by line:
  multivec train --parallel news.en news.de -o news.multivec
  multivec nearest news.multivec dog --lang en --to de
To train on text in one language:
  multivec train corpus.txt -o en.multivec"""


def demo(
    *,
    output: Annotated[File | None, OUTPUT_FILE, Parameter(help="Also save the model to this file.")] = None,
    copy_sample: Annotated[
        File | None,
        Parameter(metavar="FOLDER", help="Also copy sample.en, sample.de and tickets.csv into this folder."),
    ] = None,
    json: Json = False,
    force: Force = False,
) -> None:
    """Train on a small English-German sample and show the result.

    No file is written unless you give --output or --copy-sample.

    Examples:
      multivec demo
      multivec demo -o sample.multivec --copy-sample .
    """
    check_output(output, "model", force=force)
    if copy_sample is not None:
        _check_sample_folder(Path(copy_sample))
    pair_count = sample.ENGLISH.read_bytes().count(b"\n")
    progress.note(f"Training on {pair_count} model-written English-German sentence pairs.")
    started = time.monotonic()
    model = api.train(Parallel(sample.ENGLISH, sample.GERMAN), seed=1)
    progress.note(f"Trained in {time.monotonic() - started:.1f} s.\n")
    with replaced_together():
        if copy_sample is not None:
            _copy_sample(Path(copy_sample))
        if output is not None:
            model.save(output, force=force)
    neighbours = dict(zip(_WORDS, model.nearest(_WORDS, "en", "de", k=3), strict=True))
    similarities = {text: model.similarity(_SENTENCE, text, "en", "de") for text in _CANDIDATES}
    if json:
        print_json({"neighbours": neighbours, "sentence": _SENTENCE, "similarities": similarities})
        return
    lines = ["English   nearest German words"]
    lines += [f"{word:<9} {', '.join(german for german, _ in nearest)}" for word, nearest in neighbours.items()]
    lines += ["", f'Similarity to "{_SENTENCE}"']
    lines += [f"{similarity:5.2f}  {text}" for text, similarity in similarities.items()]
    write_lines([*lines, _NEXT_STEPS])


def _check_sample_folder(folder: Path) -> None:
    for original in _SAMPLE_FILES:
        copy = folder / original.name
        if copy.exists() and copy.read_bytes() != original.read_bytes():
            raise InputError(f"{copy} exists, and would be overwritten; choose another folder")


def _copy_sample(folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    for original in _SAMPLE_FILES:
        with atomic_write(folder / original.name) as stream:
            stream.write(original.read_bytes())
