"""`multivec.quiet` hides progress bars and notes."""

from contextlib import AbstractContextManager

from multivec.base.system import progress


def quiet() -> AbstractContextManager[None]:
    """Hide the progress bars and notes of all calls in a `with` block, in every thread.

    Warnings are still shown. Filter those with Python's `warnings` module.

    Returns:
        A context manager.

    Example:
        >>> with multivec.quiet():
        ...     model = multivec.train(["the dog sleeps", "the cat sleeps"] * 10, dim=8, seed=1, threads=1)
    """
    return progress.shown(False)
