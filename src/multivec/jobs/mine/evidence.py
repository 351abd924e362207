"""Check candidate pairs by their words, numbers and names, which sentence vectors blur.

Each function gives what it adds to the log odds of each pair. A row of `pairs` indexes `firsts` and `seconds`.
"""

from collections import defaultdict
from collections.abc import Iterator
from itertools import chain

import numpy as np

from multivec.base.system import progress
from multivec.base.text.block import TextBlock
from multivec.base.text.inline import masked
from multivec.base.text.lines import Lines, slices
from multivec.base.text.scan import scan
from multivec.base.text.tokenizers import Rules, has_letter
from multivec.engines.bitext.aligner import WordAligner
from multivec.engines.bitext.score import PairScorer
from multivec.jobs.mine import constants

_PAIRS_PER_BLOCK = 5000
_LINES_PER_BLOCK = 50_000


def word_evidence(scorer: PairScorer, firsts: list[str], seconds: list[str], pairs: np.ndarray) -> np.ndarray:
    """Give the pair scorer's log odds. They are -inf for an untranslated copy, or if a side is in another language."""
    runs = (pairs[run].T.tolist() for run in slices(len(pairs), _PAIRS_PER_BLOCK))
    blocks = ([TextBlock.of(firsts[i] for i in left), TextBlock.of(seconds[j] for j in right)] for left, right in runs)
    evidence = [np.empty(0)]
    with progress.task("Checking", len(pairs), "pairs") as task:
        for findings in scorer.aligner.stream(blocks, scorer.findings):
            # The rows are the probability of a translation, then of each kind of noise. 1e-30 prevents a log of 0.
            translated, misaligned, *truncated, copied, foreign_first, foreign_second = findings.probabilities + 1e-30
            if scorer.has_table:
                log_odds = np.log(translated / (misaligned + sum(truncated)))
                log_odds = log_odds.clip(constants.MIN_WORD_LOG_ODDS, constants.MAX_WORD_LOG_ODDS)
            else:  # links from vectors alone are only roughly calibrated
                log_odds = np.zeros(len(translated))
            log_odds[findings.changed_numbers | findings.changed_placeholders] += constants.CHANGED_LOG_ODDS
            log_odds[copied + foreign_first + foreign_second > translated] = -np.inf
            evidence.append(log_odds)
            task.advance(len(log_odds))
    return np.concatenate(evidence)


def name_evidence(aligner: WordAligner, firsts: list[str], seconds: list[str], pairs: np.ndarray) -> np.ndarray:
    """Compare names, which a translation carries over. A name is a word that both texts have and the model lacks."""
    first_rules, second_rules = aligner.reordered(aligner.rules)
    vocabularies = [lookup.language.vocabulary.rows for lookup in aligner.lookups]
    names = {
        word
        for word in _words(firsts, first_rules) & _words(seconds, second_rules)
        if has_letter(word) and not any(word in vocabulary for vocabulary in vocabularies)
    }
    first_names = _names_by_line(firsts, np.unique(pairs[:, 0]), first_rules, names)
    second_names = _names_by_line(seconds, np.unique(pairs[:, 1]), second_rules, names)

    def log_odds(i: int, j: int) -> float:
        total = constants.SHARED_NAME_LOG_ODDS if first_names[i] & second_names[j] else 0.0
        if _is_any_missing(first_names[i] - second_names[j], seconds[j]):
            total += constants.LOST_NAME_LOG_ODDS
        if _is_any_missing(second_names[j] - first_names[i], firsts[i]):
            total += constants.LOST_NAME_LOG_ODDS
        return total

    return np.array([log_odds(i, j) for i, j in pairs.tolist()])


def _scan_blocks(texts: list[str], rules: Rules) -> Iterator[tuple[slice, list[str], Lines]]:
    """Tokenise the texts a block at a time. Yield each block's place among them, its words and its lines."""
    for block in slices(len(texts), _LINES_PER_BLOCK):
        yield block, *scan(TextBlock.of(map(masked, texts[block])), rules)


def _words(texts: list[str], rules: Rules) -> set[str]:
    return set(chain.from_iterable(words for _, words, _ in _scan_blocks(texts, rules)))


def _names_by_line(texts: list[str], rows: np.ndarray, rules: Rules, names: set[str]) -> defaultdict[int, set[str]]:
    """Find the names in some rows of the texts, in lower case."""
    by_line = defaultdict[int, set[str]](set)
    for block, words, lines in _scan_blocks([texts[row] for row in rows.tolist()], rules):
        is_name = np.array([word in names for word in words], bool)
        only_names = lines.where(is_name[lines.tokens])
        for row, token in zip(rows[block][only_names.line_ids].tolist(), only_names.tokens.tolist(), strict=True):
            by_line[row].add(words[token].lower())
    return by_line


def _is_any_missing(names: set[str], text: str) -> bool:
    """Tell whether the text lacks any of the names. They are sought as substrings, since they may be inflected."""
    return any(name not in text.lower() for name in names)
