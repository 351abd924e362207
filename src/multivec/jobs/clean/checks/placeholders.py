"""Find the placeholders, tags and inline codes that differ between the sides."""

from collections import Counter, defaultdict
from collections.abc import Iterator

import numpy as np

from multivec.base.text.format_strings import PARSERS, format_arguments
from multivec.base.text.inline import placeholders, placeholders_differ
from multivec.data.io.records import Record
from multivec.engines.bitext.score import SURE_FAULT_FACTOR
from multivec.jobs.clean.checks.check import Check, Fault, Tier
from multivec.jobs.clean.memory import Memory, ScoredBlock


class PlaceholderOrTag(Check):
    """The translation has other placeholders, tags or inline codes than its source.

    A PO message with a format flag is judged as `msgfmt --check` judges it. In any other text the placeholders are
    recognised by their look.
    """

    name, tier, score_factor = "placeholder or tag", Tier.REJECT, SURE_FAULT_FACTOR

    def __init__(self, memory: Memory) -> None:
        super().__init__(memory)
        self._rows_read = 0
        # This holds the (row, record) of each plural form, by message. They are compared together in `conclude`.
        self._plural_messages: dict[int, list[tuple[int, Record]]] = defaultdict(list)

    def read(self, block: ScoredBlock) -> Iterator[Fault]:
        for row, record in enumerate(block.records):
            if record.codes_differ:
                yield Fault(row, "the inline codes differ")
            elif record.plural_group:
                self._plural_messages[record.plural_group].append((self._rows_read + row, record))
            elif record.format_flag or block.findings.changed_placeholders[row]:
                yield from _compare(row, record.texts[0], record.texts[1], record.format_flag)
        self._rows_read += len(block)

    def conclude(self, is_rejected: np.ndarray) -> Iterator[Fault]:
        """Check the plural forms. One may leave out the number, as "one file" does, if another form has it."""
        for forms in self._plural_messages.values():
            sources = list(dict.fromkeys(record.texts[0] for _, record in forms))
            _, first_form = forms[0]
            flag, plural_source = first_form.format_flag, sources[-1]
            faults = [list(_compare(row, record.texts[0], record.texts[1], flag)) for row, record in forms]
            # A whole form has all the placeholders of the plural source.
            has_whole_form = any(not list(_compare(0, plural_source, record.texts[1], flag)) for _, record in forms)
            for (_, record), form_faults in zip(forms, faults, strict=True):
                is_shortened = any(_only_omits(source, record.texts[1], flag) for source in sources)
                if not (has_whole_form and is_shortened):
                    yield from form_faults


def _compare(row: int, source: str, target: str, flag: str) -> Iterator[Fault]:
    """Yield the pair's fault, if it has one. `flag` is a PO format flag such as `c-format`, or is empty."""
    if flag.startswith("no-"):  # A flag such as no-c-format says that % is plain text.
        source, target = source.replace("%", " "), target.replace("%", " ")
    arguments = format_arguments(source, flag) if flag in PARSERS else None
    if arguments is not None and format_arguments(target, flag) != arguments:
        yield Fault(row, f"the {flag} placeholders do not fit those of the source")
    elif placeholders_differ(source, target):
        source_codes, target_codes = Counter(placeholders(source)), Counter(placeholders(target))
        lost, added = source_codes - target_codes, target_codes - source_codes
        if arguments is not None:  # The placeholders are known to be right, so only the tags are left to compare.
            lost, added = (Counter(code for code in codes.elements() if _is_tag(code)) for codes in (lost, added))
        if lost or added:
            # A placeholder that is repeated, or used once instead of twice, harms no program.
            is_certain = source_codes.keys() != target_codes.keys() or any(map(_is_tag, lost + added))
            yield Fault(row, _describe(lost, added), is_certain)


def _only_omits(source: str, target: str, flag: str) -> bool:
    """Tell whether each of the translation's placeholders is one of the source's."""
    if flag in PARSERS and (arguments := format_arguments(source, flag)) is not None:
        used = format_arguments(target, flag)
        return used is not None and used.items() <= arguments.items()
    return set(placeholders(target)) <= set(placeholders(source))


def _is_tag(code: str) -> bool:
    return code.startswith("<")


def _describe(lost: Counter[str], added: Counter[str]) -> str:
    def listed(codes: Counter[str]) -> str:
        return ", ".join(f"{code}>" if _is_tag(code) else code for code in codes)

    changes = [f"{verb} {listed(codes)}" for verb, codes in (("lacks", lost), ("adds", added)) if codes]
    return f"the translation {' and '.join(changes)}"
