"""Where the tokenizer cuts a Japanese word: before its ending or its suffix, or inside a loanword."""

import numpy as np

from multivec.base.text.patterns import HAN, KATAKANA
from multivec.jobs.terms.aligned_corpus import LinkedSide

_HIRAGANA = "[ぁ-ゖ]"
_JAPANESE_SHARE = 0.05  # of a Japanese text's tokens have kana; in Chinese, 的 is no suffix
_SUFFIX = "[化的語性度者]|すべき?"
# What follows a whole word: a particle, or a word for "be", "do" or "not".
_PARTICLE = (
    "[のをにはがとでもやへてだ].*|[かなま]|から|ま[しすせたで].*|な[いどしの].*|より|ごと|あ[たり]+|およ.*|する|すべて"
)
_LONGEST_ENDING = 4  # tokens


def inside_a_word(side: LinkedSide, touching: np.ndarray, content: np.ndarray) -> np.ndarray:
    """Of the tokens that touch the one before them, those that continue its word."""
    if not side.matching(f".*({_HIRAGANA}|{KATAKANA})").sum() > _JAPANESE_SHARE * len(touching):
        return np.zeros_like(touching)

    def follow(marks: np.ndarray) -> np.ndarray:
        return touching & np.roll(marks, 1)

    suffixes = side.matching(_SUFFIX) & follow(side.matching(f".*([{HAN}]|{KATAKANA})"))  # 暗号 化
    pieces = side.matching(f"{KATAKANA}|[ァィゥェォッャュョンー].*") & follow(side.matching(f"{KATAKANA}+"))
    pieces |= follow(side.matching(".*[ッっ]|しま"))
    kana = side.matching(f"{_HIRAGANA}+") & ~side.matching(_PARTICLE)
    endings = kana & follow(side.matching(f"[{HAN}]") & content & ~suffixes)  # 高 さ
    further, open_ended = kana & side.matching("[^さしす]"), content & side.matching(f".*{_HIRAGANA}")
    further |= side.matching("か") & np.roll(further, -1)  # no particle in 見 つ か り
    further |= side.matching("さ") & ~np.roll(side.matching("[れせ].*"), -1)  # 大 き さ, but not the passive
    for _ in range(_LONGEST_ENDING):  # 壊 れ た
        endings |= further & follow(endings | open_ended)
    return suffixes | pieces | endings
