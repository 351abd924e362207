"""Whether most of a memory is misaligned. Then removing units is no remedy, and the user should hear so first."""

import numpy as np

_WINDOW = 50  # pairs
_FARTHEST_SHIFT = 20  # pairs
_CLEAR_CORRELATION = 0.75
_CLEAR_LEAD = 0.3  # of a shift's correlation over that of the pairs as they stand


def misalignment_warning(name: str, lengths: np.ndarray, is_doubted: np.ndarray) -> str | None:
    """Describe the trouble, if there is any. `lengths` has a row for each side, with each text's characters.

    An aligner that learns from a shifted file learns nothing, and so doubts nothing. But the sides' lengths show the
    shift: they correlate better when one side is moved.
    """
    starts = range(0, max(len(is_doubted) - _WINDOW // 2, 0), _WINDOW)
    log_lengths = np.log1p(lengths)
    shifts = np.array([_best_shift(log_lengths, start) for start in starts], int)
    is_wrong = is_doubted | np.resize(np.repeat(np.append(shifts, 0) != 0, _WINDOW), len(is_doubted))
    if len(is_wrong) < _WINDOW or is_wrong.mean() <= 0.5:
        return None
    message = f"most of {name} looks misaligned ({is_wrong.mean():.0%} of the pairs)"
    if shifts.any():
        window = int(np.flatnonzero(shifts)[0])
        side = "second" if shifts[window] > 0 else "first"
        lines = "one line" if abs(shifts[window]) == 1 else f"{abs(shifts[window])} lines"
        place = f"From about pair {starts[window] + 1:,}" if window else "From the start"
        message += f". {place}, the {side} side is {lines} behind the other"
    return f"{message}. Mend the file, or align it again with `multivec pair --lines`, before you clean it"


def _best_shift(lengths: np.ndarray, start: int) -> int:
    """Find by how many lines the second side is late in the window that begins at `start`."""
    first, second = lengths

    def correlation(shift: int) -> float:
        rows = np.arange(max(start, -shift), min(start + _WINDOW, len(first), len(first) - shift))
        if len(rows) < _WINDOW // 2 or not (np.ptp(first[rows]) and np.ptp(second[rows + shift])):
            return 0
        return float(np.corrcoef(first[rows], second[rows + shift])[0, 1])

    if (unshifted := correlation(0)) > 1 - _CLEAR_LEAD:
        return 0
    best = max(range(-_FARTHEST_SHIFT, _FARTHEST_SHIFT + 1), key=correlation)
    return best if correlation(best) >= max(_CLEAR_CORRELATION, unshifted + _CLEAR_LEAD) else 0
