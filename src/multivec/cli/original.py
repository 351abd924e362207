"""`multivec-mono` and `multivec-bi`: stand-ins for the two C++ programs of the original MultiVec.

They take the same flags, have the same defaults and write the same files, so that old scripts keep working.
"""

import argparse
import dataclasses
import sys
import time
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

from multivec import api
from multivec.base.errors import InputError, warn
from multivec.base.system import progress
from multivec.base.system.files import is_pipe
from multivec.base.system.outputs import check_output
from multivec.base.system.writing import replaced_together
from multivec.cli.failures import guarded
from multivec.data.io.sources import Parallel, Text, secondary_text
from multivec.data.model_files import export, export_documents, original
from multivec.data.model_files.word_vectors import write_numbers
from multivec.data.settings import Settings
from multivec.data.vectors.weights import WeightKind
from multivec.model import Model


class _NumberFlag(NamedTuple):
    """A flag of the original programs that takes a number."""

    setting: str  # the field of `Settings` that it sets
    default: float  # the original program's default
    help: str


_NUMBER_FLAGS = {
    "--dimension": _NumberFlag("dim", 100, "The length of a vector."),
    "--min-count": _NumberFlag("min_count", 5, "Leave out the words that occur fewer times than this."),
    "--window-size": _NumberFlag("window", 5, "The largest distance between a word and its context words."),
    "--threads": _NumberFlag("threads", 4, "The number of threads."),
    "--iter": _NumberFlag("epochs", 5, "The number of passes over the corpus."),
    "--negative": _NumberFlag("negative", 5, "The number of negative samples. 0 turns negative sampling off."),
    "--alpha": _NumberFlag("rate", 0.05, "The learning rate at the start."),
    "--subsampling": _NumberFlag("sample", 0.001, "The threshold for subsampling frequent words. 0 keeps them all."),
}
# The original's default for every setting that the two programs have.
_DEFAULTS: dict[str, Any] = {
    **{flag.setting: flag.default for flag in _NUMBER_FLAGS.values()},
    "architecture": "cbow",
    "hs": False,
    "documents": None,
    "beta": 1.0,
}
# The flags that name a file, with their help: those of both programs, then those of each.
_FILE_FLAGS = {
    "--load": "Start from this saved model. Its settings replace the defaults.",
    "--save": "Write the whole model to this file.",
}
_MONO_FILE_FLAGS = {
    "--train": "Train on this corpus, which has a tokenised sentence on each line.",
    "--save-vectors": "Write the word vectors in word2vec's text format.",
    "--save-vectors-bin": "Write the word vectors in word2vec's binary format.",
    "--save-sent-vectors": "Write the sentence vectors that --sent-vector learned.",
    "--train-online": "Infer a vector for each line of this file, and print the vectors.",
}
_BI_FILE_FLAGS = {
    "--train-src": "The source side of the corpus, with a tokenised sentence on each line.",
    "--train-trg": "The target side of the corpus, line by line.",
    "--save-src": "Write the source language as a monolingual model.",
    "--save-trg": "Write the target language as a monolingual model.",
}
# The weights that each number of --saving-policy exports.
_SAVING_POLICIES: tuple[WeightKind, ...] = ("input", "concat", "sum", "output")
# A min_count that no word reaches. The original keeps a loaded model's vocabulary as it is.
_NO_NEW_WORDS = 2**62


def mono(arguments: Sequence[str] | None = None) -> int:
    """Run `multivec-mono` and return its exit status."""
    parser = _parser("multivec-mono", "a monolingual", _MONO_FILE_FLAGS)
    parser.add_argument(
        "--sent-vector", dest="documents", action="store_const", const="dm", help="Also learn a vector for each line."
    )
    parser.add_argument(
        "--saving-policy",
        type=int,
        choices=range(len(_SAVING_POLICIES)),
        default=0,
        help="Export the input weights (0), both weights side by side (1), their sum (2) or the output weights (3).",
    )
    return guarded(lambda: _run_mono(parser, parser.parse_args(arguments)))


def bi(arguments: Sequence[str] | None = None) -> int:
    """Run `multivec-bi` and return its exit status."""
    parser = _parser("multivec-bi", "a bilingual", _BI_FILE_FLAGS)
    parser.add_argument("--beta", type=float, metavar="X", help="The weight of the cross-lingual updates. (default: 1)")
    parser.add_argument(
        "--header", action=argparse.BooleanOptionalAction, help="If a side is a table, say whether it has a header."
    )
    return guarded(lambda: _run_bi(parser, parser.parse_args(arguments)))


def _parser(program: str, kind: str, file_flags: dict[str, str]) -> argparse.ArgumentParser:
    description = f"Train {kind} model with the original MultiVec's flags. For all else, see `multivec --help`."
    parser = argparse.ArgumentParser(program, description=description)
    parser.add_argument("-v", "--verbose", action="store_true", help="Also show progress and the vocabulary's size.")
    for name, flag in _NUMBER_FLAGS.items():
        metavar = "N" if isinstance(flag.default, int) else "X"
        text = f"{flag.help} (default: {flag.default})"
        parser.add_argument(name, dest=flag.setting, type=type(flag.default), metavar=metavar, help=text)
    parser.add_argument("--sg", dest="architecture", action="store_const", const="skipgram", help="Use skip-gram.")
    parser.add_argument("--hs", action="store_const", const=True, help="Also use hierarchical softmax.")
    parser.add_argument("--encoding", metavar="NAME", help="The encoding of the input files, if it is not UTF-8.")
    parser.add_argument("--force", action="store_true", help="Let an output replace a file of another kind.")
    for name, text in (_FILE_FLAGS | file_flags).items():
        parser.add_argument(name, metavar="FILE", help=text)
    return parser


def _run_mono(parser: argparse.ArgumentParser, flags: argparse.Namespace) -> None:
    if not (flags.train or flags.load):
        parser.print_help()
        return
    export_formats = {"save_vectors": "text", "save_vectors_bin": "binary", "save_sent_vectors": "numbers"}
    _check_outputs(flags, export_formats, flags.train, flags.train_online)
    new_texts = secondary_text(flags.train_online, encoding=flags.encoding) if flags.train_online else None
    with progress.shown(flags.verbose):
        loaded = _load(flags.load, flags.encoding, language_count=1)
        corpus = secondary_text(flags.train, encoding=flags.encoding) if flags.train else None
        model = _train(flags, loaded, corpus)
        with replaced_together():
            _save_mono(model, flags)
        if new_texts is not None:
            write_numbers(sys.stdout.buffer, model.embed(new_texts, method="infer"), " ")


def _save_mono(model: Model, flags: argparse.Namespace) -> None:
    if flags.save:
        original.write(model.space, flags.save)
    has_output_weights = model.settings is not None and model.settings.negative
    weights: WeightKind = _SAVING_POLICIES[flags.saving_policy] if has_output_weights else "input"
    for path, format in ((flags.save_vectors, "text"), (flags.save_vectors_bin, "binary")):
        if path:
            export(model.space, path, lang=model.languages[0], weights=weights, format=format, force=flags.force)
    if flags.save_sent_vectors and model.documents is None:
        warn(f"{flags.save_sent_vectors} was not written, because the model was trained without --sent-vector")
    elif flags.save_sent_vectors:
        export_documents(model.space, flags.save_sent_vectors, "text", force=flags.force)


def _run_bi(parser: argparse.ArgumentParser, flags: argparse.Namespace) -> None:
    if bool(flags.train_src) != bool(flags.train_trg):
        raise InputError("a corpus needs both --train-src and --train-trg")
    if not (flags.train_src or flags.load):
        parser.print_help()
        return
    _check_outputs(flags, {"save_src": "original", "save_trg": "original"}, flags.train_src, flags.train_trg)
    with progress.shown(flags.verbose):
        loaded = _load(flags.load, flags.encoding, language_count=2)
        source, target = loaded.languages if loaded else original.SIDES
        corpus = None
        if flags.train_src:
            corpus = Parallel(flags.train_src, flags.train_trg, (source, target), flags.encoding, header=flags.header)
        model = _train(flags, loaded, corpus)
        with replaced_together():
            if flags.save:
                original.write(model.space, flags.save)
            for path, lang in ((flags.save_src, source), (flags.save_trg, target)):
                if path:
                    original.write(model.select(lang).space, path)


def _check_outputs(flags: argparse.Namespace, formats: dict[str, str], *corpora: str | None) -> None:
    """Check every output before the work. `formats` gives the format of each output flag other than --save."""
    outputs = [getattr(flags, name) for name in ("save", *formats)]
    paths = [Path(output).resolve() for output in outputs if output and not is_pipe(output)]
    if repeated := [path.name for path in paths if paths.count(path) > 1]:
        raise InputError(f"{repeated[0]} is given for two outputs, so one would be lost; give each its own name")
    check_output(flags.save, "original", *corpora, force=flags.force)  # only --save may replace the file of --load
    for name, format in formats.items():
        check_output(getattr(flags, name), format, *corpora, flags.load, force=flags.force)


def _load(path: str | None, encoding: str | None, language_count: int) -> Model | None:
    if not path:
        return None
    model = Model.load(path, encoding=encoding, progress=False)
    if len(model.languages) == language_count:
        return model
    if language_count == 1:
        remedy = "write a model of each with `multivec-bi --load FILE --save-src FILE --save-trg FILE`"
    else:
        remedy = "load it with multivec-mono"
    raise InputError(f"{path} is a model of {len(model.languages)} language(s); {remedy}")


def _train(flags: argparse.Namespace, loaded: Model | None, corpus: Text | Parallel | None) -> Model:
    """Train if there is a corpus, and print what the original prints.

    Even without a corpus, the returned model records the settings that the flags ask for.
    """
    # With --train-online, standard output must hold only the vectors.
    report = sys.stderr if getattr(flags, "train_online", None) else sys.stdout
    settings = _settings(flags, loaded)
    for name, value in settings.items():
        if value is not None and name in flags:  # a program reports only the settings that it has a flag for
            print(f"{name + ':':14}{value}", file=report, flush=True)
    model = loaded
    if corpus is not None:
        started = time.monotonic()
        starting_point = {"init": loaded, "min_count": _NO_NEW_WORDS} if loaded else {"tokenizer": "spaces"}
        model = api.train(corpus, progress=flags.verbose, preset="paper", **settings | starting_point)
        print(f"Training time: {time.monotonic() - started:.2f} s", file=report)
    assert model is not None
    if flags.verbose:
        for lang in model.languages:
            print(f"Vocabulary size: {len(model.words(lang))}", file=report)
    recorded = Settings.of(settings | {"tokenizer": model.space.tokenizer})
    return Model(dataclasses.replace(model.space, settings=recorded))


def _settings(flags: argparse.Namespace, loaded: Model | None) -> dict[str, Any]:
    """Take each setting from its flag, or else from the loaded model, or else from the original's defaults."""
    settings = _DEFAULTS | ({"dim": loaded.dim} if loaded else {})
    stored = loaded.settings.stored() if loaded and loaded.settings else {}
    for overrides in (stored, vars(flags)):
        settings |= {name: overrides[name] for name in _DEFAULTS if overrides.get(name) is not None}
    if loaded and settings["dim"] != loaded.dim:
        raise InputError(f"the vectors of {flags.load} have {loaded.dim} numbers; leave --dimension out")
    if settings["documents"]:
        settings["documents"] = "dm" if settings["architecture"] == "cbow" else "dbow"
    settings["min_count"] = max(settings["min_count"], 1)  # the original accepts 0
    return settings
