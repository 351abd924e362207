"""`multivec-mono` and `multivec-bi`: the original C++ programs' flags, defaults and files, over this library."""

import argparse
import dataclasses
import sys
import time
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from multivec import api
from multivec.base.errors import InputError, warn
from multivec.base.system import progress
from multivec.base.system.files import is_pipe
from multivec.base.system.outputs import check_output
from multivec.cli.failures import guarded
from multivec.data.io.sources import Parallel, Text
from multivec.data.model_files import export, export_documents, original
from multivec.data.model_files.word_vectors import write_numbers
from multivec.data.settings import Settings
from multivec.data.vectors.weights import WeightKind
from multivec.model import Model

# Each flag's setting, the original's default, and its help.
_NUMBERS = {
    "--dimension": ("dim", 100, "length of a vector"),
    "--min-count": ("min_count", 5, "leave out words seen fewer times"),
    "--window-size": ("window", 5, "farthest context word on each side"),
    "--threads": ("threads", 4, "threads"),
    "--iter": ("epochs", 5, "passes over the corpus"),
    "--negative": ("negative", 5, "noise words for each prediction; 0 turns negative sampling off"),
    "--alpha": ("rate", 0.05, "learning rate at the start"),
    "--subsampling": ("sample", 0.001, "threshold for dropping frequent words; 0 keeps all"),
}
_DEFAULTS: dict[str, Any] = {name: value for name, value, _ in _NUMBERS.values()} | {
    "architecture": "cbow",
    "hs": False,
    "documents": None,
    "beta": 1.0,
}
_FILES = {"--load": "start from a saved model, whose settings replace the defaults", "--save": "write the whole model"}
_MONO_FILES = {
    "--train": "corpus, with a tokenised sentence on each line",
    "--save-vectors": "export the words' vectors as text",
    "--save-vectors-bin": "export the words' vectors in word2vec's binary form",
    "--save-sent-vectors": "export the sentence vectors",
    "--train-online": "infer a vector for each line of this file, and print them",
}
_BI_FILES = {
    "--train-src": "source side of the corpus",
    "--train-trg": "target side, line by line",
    "--save-src": "write the source half as a monolingual model",
    "--save-trg": "write the target half as a monolingual model",
}
_POLICIES: tuple[WeightKind, ...] = ("input", "concat", "sum", "output")
_NO_NEW_WORDS = 2**62


def mono(arguments: Sequence[str] | None = None) -> int:
    parser = _parser("multivec-mono", _MONO_FILES)
    parser.add_argument("--sent-vector", dest="documents", action="store_const", const="dm", help="learn one a line")
    parser.add_argument(
        "--saving-policy", type=int, choices=range(4), default=0, help="export 0 input, 1 joined, 2 summed, 3 output"
    )
    return guarded(lambda: _run_mono(parser, parser.parse_args(arguments)))


def bi(arguments: Sequence[str] | None = None) -> int:
    parser = _parser("multivec-bi", _BI_FILES)
    parser.add_argument("--beta", type=float, metavar="X", help="weight of the cross-lingual updates (1)")
    return guarded(lambda: _run_bi(parser, parser.parse_args(arguments)))


def _parser(program: str, more_files: dict[str, str]) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(program, description="The original MultiVec's flags. See also `multivec --help`.")
    parser.add_argument("-v", "--verbose", action="store_true", help="also report vocabulary sizes and progress")
    for flag, (name, default, meaning) in _NUMBERS.items():
        metavar = "N" if isinstance(default, int) else "X"
        parser.add_argument(flag, dest=name, type=type(default), metavar=metavar, help=f"{meaning} ({default})")
    parser.add_argument("--sg", dest="architecture", action="store_const", const="skipgram", help="use skip-gram")
    parser.add_argument("--hs", action="store_const", const=True, help="add hierarchical softmax")
    parser.add_argument("--force", action="store_true", help="let an output replace a file of another kind")
    for flag, meaning in (_FILES | more_files).items():
        parser.add_argument(flag, metavar="FILE", help=meaning)
    return parser


def _run_mono(parser: argparse.ArgumentParser, flags: argparse.Namespace) -> None:
    if not (flags.train or flags.load):
        return parser.print_help()
    exports = {"save_vectors": "text", "save_vectors_bin": "binary", "save_sent_vectors": "numbers"}
    _check_outputs(flags, exports, flags.train, flags.train_online)
    new_texts = Text(flags.train_online) if flags.train_online else None
    with progress.shown(flags.verbose):
        model = _model(flags, _loaded(flags.load, 1), Text(flags.train) if flags.train else None)
        if flags.save:
            original.write(model.space, flags.save)
        weights = _POLICIES[flags.saving_policy if model.settings and model.settings.negative else 0]
        for path, form in ((flags.save_vectors, "text"), (flags.save_vectors_bin, "binary")):
            if path:
                export(model.space, path, lang=model.languages[0], weights=weights, format=form, force=flags.force)
        if flags.save_sent_vectors and model.documents is None:
            warn(f"{flags.save_sent_vectors} was not written, as the model was trained without --sent-vector")
        elif flags.save_sent_vectors:
            export_documents(model.space, flags.save_sent_vectors, "text", force=flags.force)
        if new_texts is not None:
            write_numbers(sys.stdout.buffer, model.embed(new_texts, method="infer"), " ")


def _run_bi(parser: argparse.ArgumentParser, flags: argparse.Namespace) -> None:
    if bool(flags.train_src) != bool(flags.train_trg):
        raise InputError("a corpus needs both --train-src and --train-trg")
    if not (flags.train_src or flags.load):
        return parser.print_help()
    _check_outputs(flags, {"save_src": "original", "save_trg": "original"}, flags.train_src, flags.train_trg)
    with progress.shown(flags.verbose):
        loaded = _loaded(flags.load, 2)
        source, target = loaded.languages if loaded else original.SIDES
        corpus = Parallel(flags.train_src, flags.train_trg, langs=(source, target)) if flags.train_src else None
        model = _model(flags, loaded, corpus)
        for path, part in (
            (flags.save, model),
            (flags.save_src, model.select(source)),
            (flags.save_trg, model.select(target)),
        ):
            if path:
                original.write(part.space, path)


def _check_outputs(flags: argparse.Namespace, formats: dict[str, str], *texts: str | None) -> None:
    """Only --save may write over the model of --load. `formats` has the other flags that name an output."""
    outputs = filter(None, (getattr(flags, name) for name in ("save", *formats)))
    paths = [Path(output).resolve() for output in outputs if not is_pipe(output)]
    if twice := [path.name for path in paths if paths.count(path) > 1]:
        raise InputError(f"{twice[0]} is given for two outputs, so one would be lost; give each its own name")
    check_output(flags.save, "original", *texts, force=flags.force)
    for name, format in formats.items():
        check_output(getattr(flags, name), format, *texts, flags.load, force=flags.force)


def _loaded(path: str | None, languages: int) -> Model | None:
    model = Model.load(path, progress=False) if path else None
    if model and len(model.languages) != languages:
        other = (
            "multivec-bi, and write its halves with --save-src and --save-trg" if languages == 1 else "multivec-mono"
        )
        raise InputError(f"{path} is a model of {len(model.languages)} language(s); load it with {other}")
    return model


def _model(flags: argparse.Namespace, loaded: Model | None, corpus: Text | Parallel | None) -> Model:
    """Trained if there is a corpus, and with the flags as its settings in any case."""
    # With --train-online, standard output is for the vectors alone.
    report = sys.stderr if getattr(flags, "train_online", None) else sys.stdout
    settings = _settings(flags, loaded)
    for name, value in settings.items():
        if value is not None and name in flags:  # each program has flags for the settings that apply to it
            print(f"{name + ':':14}{value}", file=report, flush=True)
    model = loaded
    if corpus is not None:
        began = time.monotonic()
        start = {"init": flags.load, "min_count": _NO_NEW_WORDS} if loaded else {"tokenizer": "spaces"}
        model = api.train(corpus, progress=flags.verbose, preset="paper", **settings | start)
        print(f"Training time: {time.monotonic() - began:.2f} s", file=report)
    assert model is not None
    for lang in model.languages if flags.verbose else ():
        print(f"Vocabulary size: {len(model.words(lang))}", file=report)
    return Model(
        dataclasses.replace(model.space, settings=Settings.of(settings | {"tokenizer": model.space.tokenizer}))
    )


def _settings(flags: argparse.Namespace, loaded: Model | None) -> dict[str, Any]:
    stored = loaded.settings.stored() if loaded and loaded.settings else {}
    settings = _DEFAULTS | ({"dim": loaded.dim} if loaded else {})
    for layer in (stored, vars(flags)):
        settings |= {name: layer[name] for name in _DEFAULTS if layer.get(name) is not None}
    if loaded and settings["dim"] != loaded.dim:
        raise InputError(f"the vectors of {flags.load} have {loaded.dim} numbers; leave --dimension out")
    if settings["documents"]:
        settings["documents"] = "dm" if settings["architecture"] == "cbow" else "dbow"
    return settings | {"min_count": max(settings["min_count"], 1)}
