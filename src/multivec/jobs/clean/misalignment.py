"""Detect that most of a memory is misaligned. Removing units is then no remedy, so the user is warned.

An aligner that learns from a shifted file learns nothing, and so doubts nothing. But the sides' lengths show the shift:
they correlate better when one side is moved.
"""

from collections import Counter

import numpy as np

_WINDOW = 50  # A shift is looked for in each run of this many pairs.
_FARTHEST_SHIFT = 20  # Shifts of up to this many lines are tried, in each direction.
_CLEAR_CORRELATION = 0.55  # A shift is accepted if the sides' log lengths then correlate at least this well,
_CLEAR_LEAD = 0.3  # and better by at least this much than without it.


def find_shifts(lengths: np.ndarray) -> np.ndarray:
    """Estimate for each pair how many lines the second side is late. `lengths` has a row of text lengths per side."""
    log_lengths = np.log1p(lengths)
    shifts = np.zeros(lengths.shape[1], int)
    by_window = [_best_shift(log_lengths, start) for start in range(0, len(shifts) - _WINDOW // 2, _WINDOW)]
    window_counts = Counter(by_window)
    for window, shift in enumerate(by_window):
        if len(by_window) == 1 or window_counts[shift] > 1:  # A shift that only one window shows may be chance.
            shifts[window * _WINDOW : (window + 1) * _WINDOW] = shift
    return shifts


def misalignment_warning(name: str, shifts: np.ndarray, is_doubted: np.ndarray) -> str | None:
    """Describe the trouble, if more than half of the pairs are shifted or doubted."""
    is_wrong = is_doubted | (shifts != 0)
    if len(is_wrong) < _WINDOW or is_wrong.mean() <= 0.5:
        return None
    message = f"most of {name} looks misaligned ({is_wrong.mean():.0%} of the pairs)"
    if shifts.any():
        row = int(np.flatnonzero(shifts)[0])
        side = "second" if shifts[row] > 0 else "first"
        lines = "one line" if abs(shifts[row]) == 1 else f"{abs(shifts[row])} lines"
        place = f"From about pair {row + 1:,}" if row else "From the start"
        message += f". {place}, the {side} side is {lines} behind the other"
    return f"{message}. Mend the file, or align it again with `multivec pair --lines`, before you clean it"


def _best_shift(lengths: np.ndarray, start: int) -> int:
    """Find the shift s for which line i of the first side matches line i + s of the second, in one window."""
    first, second = lengths

    def correlation(shift: int) -> float:
        rows = np.arange(max(start, -shift), min(start + _WINDOW, len(first), len(first) - shift))
        if len(rows) < _WINDOW // 2 or not (np.ptp(first[rows]) and np.ptp(second[rows + shift])):
            return 0
        return float(np.corrcoef(first[rows], second[rows + shift])[0, 1])

    if (unshifted := correlation(0)) > 1 - _CLEAR_LEAD:  # No shift could be clearly better.
        return 0
    best = max(range(-_FARTHEST_SHIFT, _FARTHEST_SHIFT + 1), key=correlation)
    return best if correlation(best) >= max(_CLEAR_CORRELATION, unshifted + _CLEAR_LEAD) else 0
