"""The list of commands. Only the one that runs is imported."""

import inspect
from collections.abc import Sequence
from typing import Literal

from cyclopts import App, CycloptsError, Group, MissingArgumentError, Parameter, UnknownOptionError

from multivec.cli.failures import UsageError

_HELP = """Word, sentence and document vectors from your own text, in one language or several.

Examples:
  multivec demo
  multivec train --parallel news.en news.de -o news.multivec
  multivec nearest news.multivec dog --lang en --to de
"""
_JOBS = {
    "Train": {"demo": "demo:demo", "train": "train:train", "map": "dictionary:map_models"},
    "Ask about words and texts": {
        "nearest": "words:nearest",
        "analogy": "words:analogy",
        "similarity": "texts:similarity",
        "embed": "texts:embed",
        "explore": "export:explore",
    },
    "Search": {"search": "search:search", "duplicates": "search:duplicates"},
    "Label": {"classifier": "labels:classifier", "classify": "labels:classify"},
    "Work with translations": {
        "pair": "pairing:pair",
        "clean": "clean:clean",
        "terms": "dictionary:terms",
        "lexicon": "dictionary:lexicon",
        "align": "alignment:align",
        "score": "alignment:score",
        "mine": "pairing:mine",
    },
    "Check and hand on a model": {
        "info": "info:info",
        "evaluate": "evaluate:app",
        "compact": "export:compact",
        "export": "export:export",
    },
    "Other": {"completion": "app:completion"},
}


def _version() -> str:
    from importlib.metadata import version

    return version("multivec-toolkit")


app = App(
    name="multivec",
    help=_HELP,
    version=_version,
    help_format="plaintext",
    default_parameter=Parameter(negative=()),
    result_action="return_value",
    suppress_keyboard_interrupt=False,
)
for _number, (_job, _commands) in enumerate(_JOBS.items()):
    _group = Group(_job, sort_key=_number)
    for _order, (_name, _place) in enumerate(_commands.items()):
        app.command(f"multivec.cli.{_place}", name=_name, group=_group, sort_key=_order)
app["--help"].group = app["--version"].group = _group


def completion(shell: Literal["bash", "zsh", "fish", "powershell"], /) -> None:
    """Print a script that lets the shell complete commands and flags.

    Example:
      eval "$(multivec completion bash)"    # in ~/.bashrc
    """
    print(app.generate_completion(shell=shell))
    if shell == "bash":
        print("compopt -o default multivec 2>/dev/null")  # file names, wherever there is nothing else to offer


def _prepare_help(command: App) -> None:
    """Import the commands below for their summaries, and keep the examples, which cyclopts drops from docstrings."""
    _, heading, examples = inspect.cleandoc(command.help).partition("Example")
    command.help_epilogue = heading + examples
    for name in command:
        if not name.startswith("-"):
            _prepare_help(command[name])


def dispatch(arguments: Sequence[str]) -> None:
    if list(arguments) in ([], ["evaluate"]) or set(arguments) & set(app.help_flags):
        _prepare_help(
            app[arguments[0]] if arguments and any(arguments[0] in names for names in _JOBS.values()) else app
        )
    try:
        app(arguments, print_error=False, exit_on_error=False)
    except CycloptsError as error:
        command = " ".join(["multivec", *(error.command_chain or ())])
        raise UsageError(f"{_explained(error)}\nSee `{command} --help`.") from None


def _explained(error: CycloptsError) -> str:
    from multivec.data.settings import FOREIGN_NAMES

    if isinstance(error, MissingArgumentError) and error.argument and not (error.keyword or error.argument.tokens):
        return f"{' or '.join(error.argument.names)} is required."
    if isinstance(error, UnknownOptionError) and tuple(error.command_chain or ()) == ("train",):
        flag = (error.token.keyword or error.token.value).partition("=")[0]
        if ours := FOREIGN_NAMES.get(flag.lstrip("-").replace("-", "_")):
            return f"Unknown option: {flag}. Did you mean --{ours.replace('_', '-')}?"
    return str(error)
