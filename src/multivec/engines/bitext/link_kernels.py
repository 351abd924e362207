"""Run the loops that turn the aligner's candidates into word links. `align.py` describes the method.

An argument in the plural has a tuple with both sides' arrays. `traits` has a record for each token, and `starts` tells
where each line's tokens start.
"""

import numpy as np

from multivec.base.system.compiler import light_kernel, real, routine
from multivec.engines.alignment.batch import Sides

_FUNCTION_WORD_NULL_ODDS = 0.2  # a well-known word with higher odds of having no link counts as a function word
_MIN_HEAD_CONFIDENCE = 0.85  # a function word is attached only to a link that is surer than this
_ATTACHED_CONFIDENCE = 0.5  # the share of that link's confidence that it gets


@routine
def _follows_unlinked_word(token: int, line_start: int, traits: np.ndarray, first_links: np.ndarray) -> bool:
    return token > line_start and traits[token - 1].has_letter and first_links[token - 1] < 0


@light_kernel
def attach_function_words(
    candidates: np.ndarray,
    agreement: np.ndarray,
    traits: Sides,
    starts: Sides,
    novelties: Sides,
    null_odds: Sides,
    first_links: np.ndarray,
    places: np.ndarray,
    confidences: np.ndarray,
    link_starts: np.ndarray,
) -> int:
    """List each line's links, followed by those of its function words. Return the number of all links.

    `first_links` is a work array with a row for each side. Each link gets a column of `places`, with its two tokens,
    and an item of `confidences`. Line i's links begin at `link_starts[i]`.
    """
    count = candidate = link_starts[0] = 0
    for line in range(len(link_starts) - 1):
        for side in range(2):
            for token in range(starts[side][line], starts[side][line + 1]):
                first_links[side, token] = -1
        while candidate < len(agreement) and candidates[0, candidate] < starts[0][line + 1]:
            for side in range(2):
                token = places[side, count] = candidates[side, candidate]
                if first_links[side, token] < 0:
                    first_links[side, token] = count
            confidences[count] = min(np.sqrt(agreement[candidate]), real(1))
            count, candidate = count + 1, candidate + 1

        # A head is a linked token. A function word just before it may be attached to the head's first link.
        for side in range(2):
            other = 1 - side
            for head in range(starts[side][line], starts[side][line + 1]):
                link = first_links[side, head]
                if (
                    link < 0
                    or not traits[side][head].is_alphanumeric
                    or confidences[link] <= real(_MIN_HEAD_CONFIDENCE)
                ):
                    continue
                partner = places[other, link]
                if (
                    _follows_unlinked_word(head, starts[side][line], traits[side], first_links[side])
                    and null_odds[side][head - 1] * (real(1) - novelties[side][head - 1])
                    > real(_FUNCTION_WORD_NULL_ODDS)
                    # An unlinked word before the head's partner is probably the function word's own translation.
                    and not _follows_unlinked_word(partner, starts[other][line], traits[other], first_links[other])
                ):
                    places[side, count], places[other, count] = head - 1, partner
                    confidences[count] = confidences[link] * _ATTACHED_CONFIDENCE
                    count += 1
        link_starts[line + 1] = count
    return count


@light_kernel
def linkable_positions(traits: np.ndarray, token_counts: np.ndarray, word_starts: np.ndarray, out: np.ndarray) -> None:
    """Give each token its word's position in the line, or -1 if the token's links do not count as the word's.

    That is so for punctuation that is attached to a word: two linked full stops must not link the words before them.
    `token_counts` has an item for each word of the lines, and `word_starts` tells where each line's words start.
    """
    begin = 0
    for line in range(len(word_starts) - 1):
        for word in range(word_starts[line], word_starts[line + 1]):
            end, is_all_punctuation = begin + token_counts[word], True
            for token in range(begin, end):
                is_all_punctuation &= not traits[token].is_alphanumeric
            for token in range(begin, end):
                out[token] = word - word_starts[line] if is_all_punctuation or traits[token].is_alphanumeric else -1
            begin = end
