"""Everything that users can reach is documented, with each of its arguments and its result."""

import dataclasses
import inspect
import re

import multivec
from multivec import evaluation, sklearn

# Public in Python's sense, but only for other modules of the package. The manual names none of them.
INTERNAL = {
    *("Classifier.from_stored", "Classifier.language", "Classifier.probability_batches", "Index.of", "Index.restore"),
    *("Parallel.blocks", "Parallel.files", "Parallel.open", "Parallel.in_one_language", "Related.open"),
    *("Settings.links_file", "Settings.of", "Settings.stored"),
    *("Index.without_stored", "Index.word_sets"),
    *("Text.blocks", "Text.blocks_by_file", "Text.offer_options", "Text.open", "Text.without_table_ids"),
    "Text.keep_rows",
}
SETTINGS = [setting.name for setting in dataclasses.fields(multivec.Settings)]
# Users never call these classes, so their constructors' arguments are not part of the API.
MADE_BY_THE_PACKAGE = [multivec.Classifier, multivec.Cleaned, multivec.Duplicates, multivec.Index, multivec.Model]


def public_objects():
    """Yield the name and the object of every public function, class, method and property."""
    named = {name: getattr(multivec, name) for name in multivec.__all__}
    named |= {f"evaluation.{name}": getattr(evaluation, name) for name in evaluation.__all__}
    named |= {f"sklearn.{name}": getattr(sklearn, name) for name in ("TextClassifier", "Vectorizer")}
    for name, value in named.items():
        yield name, value
        for attribute in dir(value) if inspect.isclass(value) else ():
            member = getattr(value, attribute, None)
            function = member.fget if isinstance(member, property) else member
            is_ours = inspect.isroutine(function) and getattr(function, "__module__", None) is not None
            is_ours = is_ours and function.__module__.startswith("multivec")
            if is_ours and not attribute.startswith("_") and f"{name}.{attribute}" not in INTERNAL:
                yield f"{name}.{attribute}", member


def what_is_undocumented(value):
    """List the arguments or fields that a docstring leaves out, and "Returns" if it leaves out the result."""
    docstring = inspect.getdoc(value) or ""
    if not docstring or docstring.startswith(f"{getattr(value, '__name__', '')}("):  # Python's own, for a dataclass
        return ["the docstring"]
    if isinstance(value, property) or value in MADE_BY_THE_PACKAGE:
        return []
    if inspect.isclass(value) and issubclass(value, Exception | list):
        return []
    describe_settings = re.findall(r"(?m)^ {4}\**(\w+)(?: \(.*?\))?:", docstring)
    signature = inspect.signature(value)
    missing = [name for name in signature.parameters if name not in ("self", *describe_settings)]
    if value in (multivec.Settings, sklearn.Vectorizer):  # The settings are described once, under `train`.
        missing = [name for name in missing if name not in SETTINGS]
    has_result = inspect.isroutine(value) and signature.return_annotation not in (None, "None")
    if has_result and not re.search(r"(?m)^(Returns|Yields):$", docstring):
        missing.append("Returns")
    return missing


def test_every_argument_and_result_is_documented():
    problems = {name: what_is_undocumented(value) for name, value in public_objects()}
    assert {"train", "Model.nearest", "Model.load", "Index.search", "evaluation.lexicon"} <= problems.keys()
    assert {name: missing for name, missing in problems.items() if missing} == {}


def test_an_argument_that_is_left_out_is_noticed():
    def function(text, lang=None) -> int:
        """Count the words of a text in lang.

        Args:
            text: The text.
        """

    assert what_is_undocumented(function) == ["lang", "Returns"]


def test_train_describes_every_setting():
    assert [name for name in SETTINGS if f" {name} (default: " not in multivec.train.__doc__] == []
