"""Write docs/reference/python.md from the docstrings, and docs/reference/commands.md from the commands' help.

Run it after changing either. With --check it writes nothing, and fails if a page is out of date.
"""

import argparse
import contextlib
import inspect
import io
import re
import runpy
import sys
import textwrap
from pathlib import Path
from unittest import mock

import multivec
from multivec import evaluation, sklearn
from multivec.cli import original
from multivec.cli.app import app, dispatch
from multivec.engines.bitext.align import WordLink
from multivec.jobs.classify.explaining import WordEffect
from multivec.jobs.classify.metrics import Confusion, LabelScores
from multivec.jobs.classify.suspects import Suspect
from multivec.jobs.clean.result import Doubt, Finding, Variant
from multivec.jobs.mine import Match
from multivec.jobs.pair import SentenceLink

ROOT = Path(__file__).resolve().parent.parent
WIDTH = 120
NOTICE = "<!-- scripts/reference.py writes this page. Edit the source, and run that script. -->"

# The sections of python.md, with the functions and classes in each. A class is followed by its methods.
SECTIONS = {
    "Training and loading": "train load map quiet Settings",
    "Inputs": "Text Parallel Related",
    "Models": "Model Neighbour DocumentNeighbour Translation Difference WordLink",
    "Searching": "Index Hit",
    "Finding duplicates": "duplicates Duplicates",
    "Classifying": "classifier Classifier ClassifierReport LabelScores Confusion Suspect WordEffect",
    "Pairing and mining": "pair Paired SentenceLink Mined Match",
    "Cleaning": "clean Cleaned Reject Doubt Finding Variant",
    "Glossaries": "terms Glossary Term",
    "Evaluating": " ".join(f"evaluation.{name}" for name in sorted(evaluation.__all__, key=str.swapcase)),
    "Estimators for scikit-learn": "sklearn.Vectorizer sklearn.TextClassifier",
    "Errors": "InputError UnknownWordError",
}
INTRODUCTIONS = {"Evaluating": evaluation, "Estimators for scikit-learn": sklearn}
# Users receive these rows from a method, and never import them.
RETURNED_ROWS = {
    row.__name__: row
    for row in (Confusion, Doubt, Finding, LabelScores, Match, SentenceLink, Suspect, Variant, WordEffect, WordLink)
}
# Users call these classes. The package makes the others, so their constructors are not shown.
CONSTRUCTED = (multivec.Text, multivec.Parallel, multivec.Related, sklearn.Vectorizer, sklearn.TextClassifier)
# The first column's heading for each section of a docstring that lists names.
TABLE_HEADINGS = {"Args": "argument", "Attributes": "attribute", "Raises": "raises", "Settings": "setting"}


def escaped(text):
    """Keep Markdown from taking a text's signs for markup, outside its `code`."""
    parts = re.split(r"(`[^`]*`)", text)
    parts[::2] = [re.sub(r"(?<![\w-])--?[a-z][\w-]*", r"`\g<0>`", part) for part in parts[::2]]
    parts[::2] = [re.sub(r"__\w+__", r"`\g<0>`", part.replace("<", "&lt;").replace("*", r"\*")) for part in parts[::2]]
    return "".join(parts)


def wrapped(text):
    return textwrap.fill(" ".join(text.split()), WIDTH, break_long_words=False, break_on_hyphens=False)


def fenced(language, code):
    return f"```{language}\n{code.strip()}\n```"


def prose(text):
    """Yield the paragraphs of a text as Markdown. An indented one is a formula, and a list keeps its lines."""
    for paragraph in filter(str.strip, text.strip("\n").split("\n\n")):
        if paragraph.startswith(" "):
            yield fenced("text", textwrap.dedent(paragraph))
        else:
            yield escaped(paragraph) if paragraph.startswith("- ") else wrapped(escaped(paragraph))


def table(headings, rows):
    lines = [headings, ["---"] * len(headings), *rows]
    cells = [[" ".join(cell.split()).replace("|", r"\|") for cell in line] for line in lines]
    return "\n".join(f"| {' | '.join(line)} |" for line in cells)


def link(label, heading):
    return f"[`{label}`](#{re.sub(r'[^a-z0-9_ -]', '', heading.lower()).replace(' ', '-')})"


def docstring_blocks(value):
    """Yield a Google-style docstring as Markdown."""
    description, *sections = re.split(r"(?m)^([A-Z]\w+):\n", inspect.getdoc(value))
    yield from prose(description)
    for title, indented in zip(sections[::2], sections[1::2], strict=True):
        body = textwrap.dedent(indented)
        if title == "Example":
            yield fenced("pycon", body)
        elif title == "Returns":
            yield from prose(f"Returns: {body}")
        else:
            entry = r"(?m)^([*\w]+(?:, \w+)*)(?: \(default: (.*?)\))?:(.*(?:\n .*)*)"
            rows = [(f"`{name}`", escaped(default), escaped(text)) for name, default, text in re.findall(entry, body)]
            if title == "Settings":
                yield "These are the settings. Each is also a flag of `multivec train`, such as `--min-count`."
                yield table([TABLE_HEADINGS[title], "default", "description"], rows)
            else:
                yield table([TABLE_HEADINGS[title], "description"], [(name, text) for name, _, text in rows])


def signature(name, value):
    """Show how a function is called. Types are left out, since the descriptions say what each argument takes."""
    parameters = [p.replace(annotation=p.empty) for p in inspect.signature(value).parameters.values()]
    call = f"{name}{inspect.Signature([parameter for parameter in parameters if parameter.name != 'self'])}"
    return fenced("text", textwrap.fill(call, 72, subsequent_indent="    ", break_on_hyphens=False))


def heading_of(name):
    """Give `classifier` and `Classifier` headings with different anchors."""
    return f"multivec.{name}" if name.islower() else f"class {name}"


def python_page():
    # The test of the docstrings decides what is public, so that everything on this page is fully documented.
    objects = dict(runpy.run_path(str(ROOT / "tests/test_public_api.py"))["public_objects"]()) | RETURNED_ROWS
    listed = " ".join(SECTIONS.values()).split()
    if missing := [name for name in objects if name not in listed and name.rpartition(".")[0] not in listed]:
        sys.exit(f"add {', '.join(missing)} to SECTIONS in scripts/reference.py")
    yield "# Python API"
    yield NOTICE
    yield from prose(
        "This page lists every public function, class and method. `help(...)` shows the same text. "
        "[Conventions](conventions.md) has the rules that they share. The examples assume `import multivec`."
    )
    contents = {title: [link(name, heading_of(name)) for name in names.split()] for title, names in SECTIONS.items()}
    yield table(["subject", "functions and classes"], [(title, ", ".join(links)) for title, links in contents.items()])
    for title, names in SECTIONS.items():
        yield f"## {title}"
        if title in INTRODUCTIONS:
            yield from docstring_blocks(INTRODUCTIONS[title])
        for name in names.split():
            yield f"### {heading_of(name)}"
            if inspect.isroutine(objects[name]) or objects[name] in CONSTRUCTED:
                yield signature(f"multivec.{name}", objects[name])
            yield from docstring_blocks(objects[name])
            members = [member for member in objects if member.rpartition(".")[0] == name]
            if len(members) > 4:
                links = [link(member.rpartition(".")[2], member) for member in members]
                yield wrapped(f"Its methods and properties: {', '.join(links)}.")
            for member in members:
                yield f"#### {member}"
                if not isinstance(objects[member], property):
                    yield signature(member, objects[member])
                yield from docstring_blocks(objects[member])


def help_panels(words):
    """Return the panels that `multivec WORDS --help` would draw."""
    panels = []
    app.help_formatter = lambda _console, _options, panel: panels.append(panel)
    with contextlib.redirect_stdout(io.StringIO()):
        dispatch([*words, "--help"])
    return [panel for panel in panels if panel.entries]


def flag_row(entry):
    names = [name for name in entry.display_labels if name != "--k"]  # -k is its usual spelling
    value = f" {entry.metavar}" if entry.metavar and not entry.positional_label else ""
    sentences = [escaped(entry.description.primary_renderable.plain)]
    if entry.choices:
        sentences.append(f"Choices: {', '.join(f'`{choice}`' for choice in entry.choices)}.")
    if entry.default is not None:
        sentences.append(f"Default: `{entry.default}`.")
    if entry.required:
        sentences.append("Required.")
    return ", ".join(f"`{name}{value if name == names[-1] else ''}`" for name in names), " ".join(sentences)


def command_blocks(words, command):
    panels = help_panels(words)
    name = " ".join(["multivec", *words])
    yield f"{'#' * (len(words) + 1)} {name}"
    arguments = [entry for panel in panels for entry in panel.entries if entry.positional_label]
    usage = [entry.positional_label if entry.required else f"[{entry.positional_label}]" for entry in arguments]
    is_group = command.default_command is None
    yield fenced("text", " ".join([name, *(["TEST"] if is_group else usage), "[FLAGS]"]))
    yield from prose(command.help)
    for panel in panels:
        if is_group:
            yield command_table(words, panel)
            continue
        if panel.title not in ("Arguments", "Parameters"):
            yield f"{panel.title}:"
        yield table(["argument" if panel.title == "Arguments" else "flag", "description"], map(flag_row, panel.entries))
    remark, _, examples = re.split(r"(Examples?:\n)", command.help_epilogue)
    yield from prose(remark)
    yield fenced("text", textwrap.dedent(examples))
    for entry in panels[0].entries if is_group else ():
        yield from command_blocks([*words, entry.names[0]], command[entry.names[0]])


def command_table(words, panel):
    commands = [entry for entry in panel.entries if not entry.names[0].startswith("-")]
    links = [link(entry.names[0], " ".join(["multivec", *words, entry.names[0]])) for entry in commands]
    summaries = [escaped(entry.description.primary_renderable.plain) for entry in commands]
    return table([panel.title.lower(), "what it does"], zip(links, summaries, strict=True))


def original_blocks(name, program):
    """Yield the help of one of the two programs that take the original MultiVec's flags."""
    with mock.patch.object(argparse.ArgumentParser, "print_help", autospec=True) as print_help:
        program([])  # with no flags it prints its help, which gives us its parser
    [parser] = print_help.call_args.args
    yield f"## {name}"
    yield from prose(parser.description)
    rows = [
        (", ".join(f"`{flag} {action.metavar or ''}".strip() + "`" for flag in action.option_strings), action.help)
        for action in parser._actions[1:]
    ]
    yield table(["flag", "description"], [(flags, escaped(text)) for flags, text in rows])


def commands_page():
    yield "# Commands"
    yield NOTICE
    yield from prose(
        "This page lists every command and flag. `multivec COMMAND --help` shows the same text, and "
        "`multivec --version` shows the release. [Conventions](conventions.md) has the rules that all commands share, "
        "such as their outputs and exit statuses."
    )
    panels = help_panels([])
    yield from (command_table([], panel) for panel in panels)
    for name in [entry.names[0] for panel in panels for entry in panel.entries if not entry.names[0].startswith("-")]:
        yield from command_blocks([name], app[name])
    yield from original_blocks("multivec-mono", original.mono)
    yield from original_blocks("multivec-bi", original.bi)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--check", action="store_true", help="Write nothing, and fail if a page is out of date.")
    check = parser.parse_args().check
    for name, blocks in {"python.md": python_page(), "commands.md": commands_page()}.items():
        path, text = ROOT / "docs/reference" / name, "\n\n".join(blocks) + "\n"
        if not check:
            path.write_text(text, encoding="utf-8", newline="\n")
        elif path.read_text(encoding="utf-8") != text:
            sys.exit(f"docs/reference/{name} is out of date; run python scripts/reference.py")


if __name__ == "__main__":
    main()
