"""The list of commands, and the code that runs one. A command's module is imported only when it is needed."""

import inspect
from collections.abc import Sequence
from typing import Annotated, Literal

from cyclopts import App, CycloptsError, Group, MissingArgumentError, Parameter, UnknownOptionError

from multivec.cli.failures import UsageError

_HELP = """Train word, sentence and document vectors on your own text, in one language or several."""
_EXAMPLES = """Examples:
  multivec demo
  multivec train --parallel news.en news.de -o news.multivec
  multivec nearest news.multivec dog --lang en --to de

Run `multivec COMMAND --help` to see what a command takes."""

# The groups of commands, in the order of `multivec --help`. Each command has its function, as `module:name` within
# this package, and a summary. The summaries are written here so that listing them imports no command, nor NumPy.
_COMMANDS = {
    "Train": {
        "demo": ("demo:demo", "Try MultiVec on a small English-German sample."),
        "train": ("train:train", "Train a model on text or on translations."),
        "map": ("dictionary:map_models", "Map two models into one bilingual space."),
    },
    "Ask about words and texts": {
        "nearest": ("words:nearest", "List the nearest words or documents."),
        "analogy": ("words:analogy", "Complete an analogy: A is to B as C is to what?"),
        "similarity": ("texts:similarity", "Measure how similar two words or texts are."),
        "embed": ("texts:embed", "Turn each text of a file into a vector."),
        "explore": ("export:explore", "Write a web page on which to browse a model."),
    },
    "Search": {
        "search": ("search:search", "Find the texts that match a query."),
        "duplicates": ("duplicates:duplicates", "Find the rows or texts that are nearly the same."),
    },
    "Label": {
        "classifier": ("labels:classifier", "Train a classifier on labelled texts."),
        "classify": ("labels:classify", "Label texts with a classifier."),
    },
    "Work with translations": {
        "pair": ("pairing:pair", "Align the sentences of a document and its translation."),
        "clean": ("clean:clean", "Check a translation memory, and remove or mark its faulty units."),
        "terms": ("dictionary:terms", "Extract a glossary from a translation memory."),
        "lexicon": ("dictionary:lexicon", "List a model's words with their translations."),
        "align": ("alignment:align", "Align the words of each sentence pair."),
        "score": ("alignment:score", "Score how likely each pair is to be a translation."),
        "mine": ("pairing:mine", "Find the translations between two unaligned files."),
    },
    "Check and share a model": {
        "info": ("info:info", "Show what a model, a classifier or an index holds."),
        "evaluate": ("evaluate:app", "Measure a model on a test set."),
        "compact": ("export:compact", "Write a much smaller copy of a model or a classifier."),
        "export": ("export:export", "Write a model's vectors in another tool's format."),
    },
    "Other": {
        "completion": ("app:completion", "Print a script that completes commands in the shell."),
    },
}
_COMMAND_NAMES = {name for commands in _COMMANDS.values() for name in commands}


def _version() -> str:
    from importlib.metadata import version

    return version("multivec-toolkit")


def _build_app() -> App:
    root = App(
        name="multivec",
        help=_HELP,
        help_epilogue=_EXAMPLES,
        version=_version,
        help_format="plaintext",
        default_parameter=Parameter(negative=()),  # no flag gets a --no-NAME form unless it asks for one
        result_action="return_value",
        suppress_keyboard_interrupt=False,
    )
    for position, (title, commands) in enumerate(_COMMANDS.items()):
        group = Group(title, sort_key=position)
        for order, (name, (function, summary)) in enumerate(commands.items()):
            root.command(f"multivec.cli.{function}", name=name, help=summary, group=group, sort_key=order)
    root["--help"].group = root["--version"].group = group  # They are listed in the last group.
    return root


app = _build_app()


def completion(
    shell: Annotated[Literal["bash", "zsh", "fish", "powershell"], Parameter(help="The shell that you use.")], /
) -> None:
    """Print a script that lets the shell complete commands and flags.

    Example:
      eval "$(multivec completion bash)"    # put this line in ~/.bashrc
    """
    print(app.generate_completion(shell=shell))
    if shell == "bash":
        print("compopt -o default multivec 2>/dev/null")  # offer file names wherever there is nothing else to offer


def dispatch(arguments: Sequence[str]) -> None:
    """Run the command that the arguments name. Raise `UsageError` if they cannot be parsed."""
    wants_help = list(arguments) == ["evaluate"] or any(flag in arguments for flag in app.help_flags)
    if wants_help and arguments[0] in _COMMAND_NAMES:
        _use_docstring_as_help(app[arguments[0]])
    try:
        app(arguments, print_error=False, exit_on_error=False)
    except CycloptsError as error:
        command = " ".join(["multivec", *(error.command_chain or ())])
        raise UsageError(f"{_explain(error)}\nSee `{command} --help`.") from None


def _use_docstring_as_help(command: App) -> None:
    """Give a command and its subcommands their full help. The examples go last, since Cyclopts would drop them."""
    if command.default_command:
        description, heading, examples = (inspect.getdoc(command.default_command) or "").partition("Example")
        # A paragraph becomes one line, which Cyclopts wraps to the terminal's width.
        command.help = "\n\n".join(" ".join(paragraph.split()) for paragraph in description.split("\n\n"))
        command.help_epilogue = heading + examples
    for name in command:
        if not name.startswith("-"):
            _use_docstring_as_help(command[name])


def _explain(error: CycloptsError) -> str:
    """Improve on Cyclopts' message for a missing argument, and for a flag of word2vec, fastText or gensim."""
    from multivec.data.settings import FOREIGN_NAMES

    if isinstance(error, MissingArgumentError) and error.argument and not (error.keyword or error.argument.tokens):
        return f"{' or '.join(error.argument.names)} is required."
    if isinstance(error, UnknownOptionError) and tuple(error.command_chain or ()) == ("train",):
        flag = (error.token.keyword or error.token.value).partition("=")[0]
        if setting := FOREIGN_NAMES.get(flag.lstrip("-").replace("-", "_")):
            return f"Unknown option: {flag}. Did you mean --{setting.replace('_', '-')}?"
    return str(error)
