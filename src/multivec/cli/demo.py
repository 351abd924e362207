"""`multivec demo`: the whole path from text to translations, on the sample in the package."""

import time
from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

from multivec import api, sample
from multivec.base.errors import InputError
from multivec.base.system import progress
from multivec.base.system.outputs import check_output
from multivec.base.system.writing import atomic_write
from multivec.cli.options import OUTPUT_FILE, File, Force, Json
from multivec.cli.output import print_json, write_lines
from multivec.data.io.sources import Parallel

_WORDS = ("dog", "cat", "horse", "bread", "water", "mother", "queen", "garden", "red", "sleeps")
_SENTENCE = "The cat drinks water in the garden."
_CANDIDATES = ("Die Katze trinkt Wasser im Garten.", "Mein Vater kauft ein Auto.")
_NEXT_STEPS = """
On your own files, which translate each other line by line:
  multivec train --parallel news.en news.de -o news.multivec
  multivec nearest news.multivec dog --lang en --to de
In one language:
  multivec train corpus.txt -o en.multivec"""


def demo(
    *,
    output: Annotated[File | None, OUTPUT_FILE, Parameter(help="Also save the model.")] = None,
    copy_sample: Annotated[
        File | None, Parameter(metavar="FOLDER", help="Also copy sample.en and sample.de into this folder.")
    ] = None,
    json: Json = False,
    force: Force = False,
) -> None:
    """Train on a small English-German sample and show the result.

    No file is written unless you ask.

    Examples:
      multivec demo
      multivec demo -o sample.multivec --copy-sample .
    """
    check_output(output, "model", force=force)
    if copy_sample is not None:
        _copy_sample(Path(copy_sample))
    pairs = sample.ENGLISH.read_bytes().count(b"\n")
    progress.note(f"Training on {pairs} model-written English-German sentence pairs.")
    started = time.monotonic()
    model = api.train(Parallel(sample.ENGLISH, sample.GERMAN), seed=1)
    progress.note(f"Trained in {time.monotonic() - started:.1f} s.\n")
    if output is not None:
        model.save(output, force=force)
    neighbours = dict(zip(_WORDS, model.nearest(_WORDS, "en", "de", k=3), strict=True))
    similarities = {text: model.similarity(_SENTENCE, text, "en", "de") for text in _CANDIDATES}
    if json:
        print_json({"neighbours": neighbours, "sentence": _SENTENCE, "similarities": similarities})
        return
    write_lines(["English   nearest German words"])
    write_lines(f"{word:<9} {', '.join(near for near, _ in found)}" for word, found in neighbours.items())
    write_lines([f'\nSimilarity to "{_SENTENCE}"', *(f"{value:5.2f}  {text}" for text, value in similarities.items())])
    write_lines([_NEXT_STEPS])


def _copy_sample(folder: Path) -> None:
    files = {path.name: path.read_bytes() for path in (sample.ENGLISH, sample.GERMAN)}
    for name, content in files.items():
        if (folder / name).exists() and (folder / name).read_bytes() != content:
            raise InputError(f"{folder / name} exists, and would be overwritten; choose another folder")
    folder.mkdir(parents=True, exist_ok=True)
    for name, content in files.items():
        with atomic_write(folder / name) as stream:
            stream.write(content)
