"""Find a word that was translated as its opposite. One of the languages must be English."""

from collections import defaultdict
from collections.abc import Iterator
from functools import cache, lru_cache

import numpy as np

from multivec.jobs.clean.checks.check import Check, Fault, Tier
from multivec.jobs.clean.constants import POSSIBLE_TRANSLATION
from multivec.jobs.clean.memory import Memory, ScoredBlock
from multivec.jobs.clean.negation_markers import ENGLISH_NEGATION
from multivec.jobs.clean.words import stemmer_for

# The words before a slash are opposite to those after it. The list is model-written, and each word stands for all the
# forms with its stem.
_OPPOSITES = """
    above/below; accept allow approve permit/deny forbid prohibit refuse reject; add insert/delete remove
    after later/before earlier; agree/disagree; alive/dead; always/never; arrive/depart; ascending/descending
    back backward/forward; bad worse worst/best better good; begin start/end finish stop; big large larger/small smaller
    black/white; bottom/top; buy/sell; cheap/expensive; close/open; cold/hot warm; common frequent often/rare seldom
    dangerous/safe; dark/light; day/night; decline decrease drop fall reduce reduction/grow growth increase raise rise
    decrypt/encrypt; difficult/easy; disable/enable; download/upload; dry/wet; early/late; east/west
    empty/full; exclude/include; export/import; external/internal; fail failure/succeed success; false/true
    fast quick/slow; female woman women/male man men; few fewer less/many more; first/last; future/past
    hide/show; high higher highest/low lower lowest; horizontal/vertical; input/output; inside/outside
    least/most; left/right; long longer/short shorter; lose loss lost/gain profit win won; major/minor
    maximum/minimum; mild/severe; narrow/wide; negative/positive; new young/old; next/previous; north/south
    optional/mandatory; poor/rich; private/public; read/write; receive/send; strong/weak; with/without
"""
_NEGATING_PREFIXES = ("un", "dis")
_SHORTEST_NEGATED = 4  # letters, so that "unit" is not the opposite of "it"


class Opposite(Check):
    """An English word is not translated, and the word in its place usually translates its opposite."""

    name, tier = "opposite", Tier.REVIEW

    def __init__(self, memory: Memory) -> None:
        super().__init__(memory)
        self._stem = stemmer_for("en") or str  # `str` leaves a word as it is.
        self._cached_opposites_of = cache(self._opposites_of)
        self._opposite_stems: dict[str, set[str]] = defaultdict(set)
        for entry in _OPPOSITES.strip().replace("\n", ";").split(";"):
            one, other = ({self._stem(word) for word in words.split()} for words in entry.split("/"))
            for stems, opposites in ((one, other), (other, one)):
                for stem in stems:
                    self._opposite_stems[stem] |= opposites

    def read(self, block: ScoredBlock) -> Iterator[Fault]:
        if (english_side := self.memory.english_side) is None:
            return
        english, other = block.tokens[english_side], block.tokens[1 - english_side]
        from_english, to_english = (self.memory.dictionaries[side] for side in (english_side, 1 - english_side))
        is_negated, _ = self.memory.negation_markers.find(other.read.batch)
        stems = [self._stem(word.lower()) for word in english.words]
        block_stems = set(stems)
        # Each word of the other side gets a dict from the stems of its English opposites to its English meaning.
        # For the German "kalt", that is {"hot": "cold", "warm": "cold"}.
        opposites = [
            {
                stem: meaning
                for meaning in to_english.meanings(word, POSSIBLE_TRANSLATION)
                for stem in self._cached_opposites_of(meaning) & block_stems
            }
            for word in other.words
        ]

        has_opposite = np.array(list(map(bool, opposites)), bool)
        english_tokens, english_starts = english.lines.tokens.tolist(), english.lines.starts.tolist()

        @lru_cache(1)
        def stems_of(row: int) -> set[str]:
            return set(map(stems.__getitem__, english_tokens[english_starts[row] : english_starts[row + 1]]))

        tokens = np.flatnonzero(has_opposite[other.lines.tokens])
        rows, words = other.lines.line_ids[tokens].tolist(), other.lines.tokens[tokens].tolist()
        for token, row, word in zip(tokens.tolist(), rows, words, strict=True):
            if stems_of(row).isdisjoint(opposites[word]):
                continue
            if is_negated[row] and not ENGLISH_NEGATION.search(block.prose[english_side][row]):
                continue  # "Not easy" is a right translation of "difficult".
            for candidate in english.tokens_of(row, english.is_word):
                english_word, written = english.word_at(candidate), other.words[word]
                meaning = opposites[word].get(stems[english.lines.tokens[candidate]])
                if not meaning or self._stem(meaning) in stems_of(row):
                    continue
                if english.is_replaced_by(candidate, other, token) and not from_english.may_mean(english_word, written):
                    yield Fault(row, f'"{written}" may mean "{meaning}", not "{english_word}"')

    def _opposites_of(self, word: str) -> set[str]:
        """Give the stems of an English word's opposites: those in the list, and the word with or without a prefix."""
        forms = [prefix + word for prefix in _NEGATING_PREFIXES if len(word) >= _SHORTEST_NEGATED]
        forms += [word.removeprefix(prefix) for prefix in _NEGATING_PREFIXES if word.startswith(prefix)]
        prefixed = {self._stem(form) for form in forms if len(form) >= _SHORTEST_NEGATED}
        return prefixed | self._opposite_stems.get(self._stem(word), set())
