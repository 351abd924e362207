"""`multivec clean --check`: print the faults of some files in the form that compilers use, and write nothing."""

import textwrap
import warnings
from collections import Counter
from pathlib import Path
from typing import Any

from multivec import Model, api
from multivec.base.errors import InputError, NoPairsError
from multivec.base.system import progress
from multivec.base.system.files import display_name
from multivec.cli.failures import ExitStatus
from multivec.cli.output import write_lines
from multivec.data.io.glossary import read_glossary
from multivec.data.io.parallel_files import translation_files
from multivec.data.io.sources import Parallel
from multivec.jobs.clean import Finding
from multivec.jobs.clean.checks import checks_without
from multivec.jobs.clean.checks.glossary import GlossaryTerm

_FAULTS_FOUND = 3  # the exit status
_LONGEST_EXCERPT = 60  # characters


def check_files(
    first: str,
    second: str | None,
    model_path: str | None,
    glossary_path: str | None,
    reading: dict[str, Any],
    options: dict[str, Any],
) -> None:
    """Check one corpus, or each file of a folder. `reading` is passed to `Parallel`, and `options` to `clean`."""
    is_folder = second is None and Path(first).is_dir()
    checks_without(options["keep"])  # This refuses an unknown name in --keep once, and not for each file.
    model = Model.load(model_path) if model_path else None
    counts = Counter[str]()  # of "files", "pairs", "unread" files, and the findings by severity: "error" and "warning"
    for path in translation_files(first) if is_folder else [first]:
        try:
            pairs = Parallel(path, second, **reading)
            glossary = _glossary_for(glossary_path, pairs, may_lack_language=is_folder)
            with warnings.catch_warnings(), progress.shown(not is_folder):
                if is_folder:  # Most catalogues are small and partly translated, and each would say so.
                    warnings.filterwarnings("ignore", ".*(is too small to learn|fuzzy or untranslated)")
                cleaned = api.clean(pairs, model, glossary=glossary, **options)
        except InputError as error:
            if not is_folder:
                raise
            if not isinstance(error, NoPairsError):
                progress.write(f"error: {error}")
                counts["unread"] += 1
            continue
        counts.update(files=1, pairs=len(cleaned.kept))
        # The plural forms of a message often give the same report, so a dict drops the repeats.
        reports = {_report(display_name(second or path), each): _severity(each) for each in cleaned.findings()}
        write_lines(reports)
        counts.update(reports.values())

    if counts["unread"]:
        raise InputError(f"{counts['unread']:,} of the files in {first} could not be checked")
    if not counts["files"]:
        raise InputError(f"{first} has no PO, XLIFF or TMX file with translations to check")
    checked = f"{counts['pairs']:,} pairs" + (f" in {counts['files']:,} of the folder's files" if is_folder else "")
    progress.note(f"Checked {checked}. Errors: {counts['error']:,}. Warnings: {counts['warning']:,}.")
    if counts["error"]:
        raise ExitStatus(_FAULTS_FOUND)


def _glossary_for(path: str | None, pairs: Parallel, may_lack_language: bool) -> dict[str, list[str]] | None:
    """Read the glossary for the pairs' languages. With `may_lack_language`, a missing language is only a warning."""
    if path is None:
        return None
    langs = pairs.langs
    try:
        return dict(read_glossary(path, langs))
    except NoPairsError as error:
        if not may_lack_language:
            raise
        warnings.warn(str(error), stacklevel=1)
        return None


def _severity(finding: Finding) -> str:
    """Return "error" for a rejected unit or a broken glossary term, and "warning" for any other finding.

    `clean` itself only lists a broken term for review, but whoever gives a glossary to a check wants it enforced.
    """
    return "error" if finding.is_rejected or finding.reason == GlossaryTerm.name else "warning"


def _report(name: str, finding: Finding) -> str:
    detail = finding.detail or f'"{textwrap.shorten(finding.first_text, _LONGEST_EXCERPT, placeholder="...")}"'
    return f"{name}:{finding.line or finding.id}: {_severity(finding)}: {finding.reason}: {detail}"
