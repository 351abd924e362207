"""Find where the tokenizer has cut a Japanese word: before a suffix or an inflected ending, or inside a loanword."""

import numpy as np

from multivec.base.text.patterns import HAN, KATAKANA
from multivec.jobs.terms.links import AlignedSide

_HIRAGANA = "[ぁ-ゖ]"
# A text is Japanese if more than this share of its tokens end in kana. Chinese must be left alone: its 的 is no suffix.
_MIN_KANA_SHARE = 0.05
# The suffixes that form a new word, such as 化 ("-ation") and 者 ("-er").
_SUFFIX = "[化的語性度者]|すべき?"
# What follows a whole word: a particle, or a word for "be", "do" or "not".
_PARTICLE = (
    "[のをにはがとでもやへてだ].*|[かなま]|から|ま[しすせたで].*|な[いどしの].*|より|ごと|あ[たり]+|およ.*|する|すべて"
)
# The most tokens by which an inflected ending is extended.
_MAX_ENDING_TOKENS = 4


def continues_japanese_word(side: AlignedSide, touches_word: np.ndarray, is_content: np.ndarray) -> np.ndarray:
    """Mark the tokens that continue the word before them. `touches_word` marks those with no space before them."""
    if side.matching(f".*({_HIRAGANA}|{KATAKANA})").sum() <= _MIN_KANA_SHARE * len(touches_word):
        return np.zeros_like(touches_word)

    def follows(marks: np.ndarray) -> np.ndarray:
        return touches_word & np.roll(marks, 1)

    def precedes(marks: np.ndarray) -> np.ndarray:
        return np.roll(marks, -1)

    is_suffix = side.matching(_SUFFIX) & follows(side.matching(f".*([{HAN}]|{KATAKANA})"))  # 暗号 化

    # No loanword is a single katakana or starts with a small one, and no word ends in a small tsu.
    continues_cut_word = side.matching(f"{KATAKANA}|[ァィゥェォッャュョンー].*") & follows(
        side.matching(f"{KATAKANA}+")
    )
    continues_cut_word |= follows(side.matching(".*[ッっ]|しま"))

    # An inflected ending (okurigana) starts with hiragana after a single kanji, as in 高 さ.
    is_plain_hiragana = side.matching(f"{_HIRAGANA}+") & ~side.matching(_PARTICLE)
    is_ending = is_plain_hiragana & follows(side.matching(f"[{HAN}]") & is_content & ~is_suffix)
    # It goes on through single hiragana, as in 壊 れ た. So does a word whose own token ends in hiragana.
    may_extend_ending = is_plain_hiragana & side.matching("[^さしす]")  # these three begin forms of "do"
    may_extend_ending |= side.matching("か") & precedes(may_extend_ending)  # it is no particle in 見 つ か り
    may_extend_ending |= side.matching("さ") & ~precedes(side.matching("[れせ].*"))  # 大 き さ, but not the passive
    ends_in_hiragana = is_content & side.matching(f".*{_HIRAGANA}")
    for _ in range(_MAX_ENDING_TOKENS):
        is_ending |= may_extend_ending & follows(is_ending | ends_in_hiragana)
    return is_suffix | continues_cut_word | is_ending
