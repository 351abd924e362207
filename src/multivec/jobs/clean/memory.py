"""Provide what the checks read: the memory as a whole, and each block of its pairs with the scorer's findings."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import sparse

from multivec.base.text.block import TextBlock
from multivec.base.text.inline import masked
from multivec.base.text.languages import PLACEHOLDERS, are_one_language
from multivec.data.io.records import Record
from multivec.engines.alignment.table_lexicon import TableLexicon
from multivec.engines.bitext.aligner import TokenizedBlock
from multivec.engines.bitext.score import Findings, PairScorer
from multivec.engines.bitext.spool import SpooledBlock, SpooledPairs
from multivec.engines.bitext.token_evidence import TokenEvidence
from multivec.jobs.clean.constants import COPIED_SHARE, ENOUGH_PAIRS, SAMPLE_SIZE
from multivec.jobs.clean.dictionary import Dictionary
from multivec.jobs.clean.negation_markers import NegationMarkers
from multivec.jobs.clean.word_scores import WordScores
from multivec.jobs.clean.words import words_of

ApprovedTerms = Sequence[tuple[str, Sequence[str]]]  # each source term with its approved translations


@dataclass(frozen=True, eq=False)
class ScoredBlock:
    """A block of scored pairs. Side 0 is the source and side 1 the translation, whichever order the aligner has."""

    records: list[Record]
    lines: Sequence[list[str]]  # each side's texts, without the marks of keyboard shortcuts
    prose: Sequence[list[str]]  # the same, also without tags, placeholders and URLs
    findings: Findings
    tokens: Sequence[TokenEvidence]  # each side's tokens, with their links
    rare_word_shares: np.ndarray  # the share of each pair's words that the scorer has hardly seen

    def __len__(self) -> int:
        return len(self.records)

    @cached_property
    def hashes(self) -> np.ndarray:
        """A row for each side, with a hash of each text's words. That of an empty text is 0."""
        return np.array([[hash(" ".join(line.split())) for line in side] for side in self.lines], np.int64)

    @cached_property
    def is_copy(self) -> np.ndarray:
        """Whether the two sides have nearly the same words, by the Dice coefficient of their sets of words."""
        is_copy = []
        for pair in zip(*self.prose, strict=True):
            source, target = (set(words_of(text.lower())) for text in pair)
            is_copy.append(2 * len(source & target) > COPIED_SHARE * (len(source) + len(target)))
        return np.array(is_copy, bool)


class Memory:
    """The pairs that are being cleaned, and what several checks need to know about them."""

    def __init__(self, pairs: SpooledPairs, scorer: PairScorer, threshold: float, glossary: ApprovedTerms) -> None:
        self.pairs, self.scorer, self.glossary = pairs, scorer, glossary
        self.langs = pairs.langs
        has_model = bool(scorer.aligner.lookups)
        self.is_too_small = not has_model and pairs.count < ENOUGH_PAIRS
        is_reliable = scorer.has_table and not scorer.noise_model.is_uninformative and not self.is_too_small
        self.word_scores = WordScores(threshold, is_reliable)

    def score(self, block: SpooledBlock) -> ScoredBlock:
        """Run the scorer on a block. Several threads may do this at once."""
        reordered = self.scorer.aligner.reordered
        findings = self.scorer.findings(*reordered(block.sides))
        lines = [side.lines() for side in block.sides]
        tokens = reordered(findings.tokens)
        rare_words = np.zeros(len(block.records))
        for side, evidence in enumerate(tokens):
            is_rare = np.isinf(self.ranks(side, evidence.words))
            rare_words += evidence.lines.sums(is_rare[evidence.lines.tokens] & evidence.is_word)
        rare_word_shares = rare_words / findings.word_counts.sum(axis=0).clip(min=1)
        return ScoredBlock(block.records, lines, reordered(findings.prose), findings, tokens, rare_word_shares)

    def tokenize(self, side: int, lines: Sequence[str]) -> TokenizedBlock:
        rules = self.scorer.aligner.reordered(self.scorer.aligner.rules)[side]
        return TokenizedBlock.of(TextBlock.of(lines), rules)

    def ranks(self, side: int, words: Sequence[str]) -> np.ndarray:
        """Give each word's place by frequency in a side's language. It is infinite for an unfamiliar word."""
        return self.scorer.aligner.reordered(self.scorer.noise_model.profiles)[side].rank(words)

    @cached_property
    def dictionaries(self) -> tuple[Dictionary, Dictionary]:
        """The translations of each side's words in the sample. A model without an aligner's table knows none."""
        reordered, lexicon = self.scorer.aligner.reordered, self.scorer.lexicon
        first, second = reordered([side.batch for side in self.sample_tokens])
        exp_pmi = sparse.csr_array((len(first.vocabulary.words), len(second.vocabulary.words)))
        if isinstance(lexicon, TableLexicon) and all(exp_pmi.shape):
            exp_pmi = lexicon.exp_pmi_between(first.vocabulary.words, second.vocabulary.words)
        return reordered([Dictionary(exp_pmi, first, second), Dictionary(exp_pmi.T, second, first)])

    @cached_property
    def sample_tokens(self) -> list[TokenizedBlock]:
        return [self.tokenize(side, lines) for side, lines in enumerate(self.sample)]

    @cached_property
    def negation_markers(self) -> NegationMarkers:
        """How the side that is not English negates. There are no markers unless the other side is English."""
        if (side := self.english_side) is None:
            return NegationMarkers(set(), set())
        return NegationMarkers.learn(self.sample[side], self.sample_tokens[1 - side].batch)

    @cached_property
    def sample(self) -> list[list[str]]:
        """Each side's prose in an evenly spaced sample, without repeated pairs or pairs with two equal sides."""
        step = math.ceil(self.pairs.count / SAMPLE_SIZE)
        pairs = dict.fromkeys(pair for number, pair in enumerate(self.line_pairs()) if number % step == 0)
        return [[masked(pair[side]) for pair in pairs if pair[0] != pair[1]] for side in (0, 1)]

    def line_pairs(self) -> Iterator[tuple[str, ...]]:
        return (pair for block in self.pairs for pair in zip(*(side.lines() for side in block.sides), strict=True))

    @cached_property
    def english_side(self) -> int | None:
        """The side that is English, if just one is. If its language is not named, a frequent "the" shows it."""
        is_english = [
            are_one_language(lang, "en") or (lang in PLACEHOLDERS and _has_many_articles(self.sample[side]))
            for side, lang in enumerate(self.langs)
        ]
        return is_english.index(True) if sum(is_english) == 1 else None


def _has_many_articles(lines: list[str]) -> bool:
    return sum(" the " in line for line in lines) > len(lines) / 20
