"""The command line. A command parses its arguments, calls the library and prints the result.

`app.py` lists the commands, `options.py` declares the flags that they share, `output.py` prints their results, and
`failures.py` turns errors into messages. Each of the other modules holds a few related commands.
"""

import gc
import sys
from collections.abc import Sequence

from multivec.cli.failures import guarded


def main(arguments: Sequence[str] | None = None) -> int:
    """Run `multivec` and return its exit status.

    Without `arguments`, it reads `sys.argv` and assumes that the process ends afterwards.
    """
    if arguments is None:
        # Importing Numba creates many objects that are never freed. Collecting garbage among them, during the import
        # and again at exit, would take a third of a short run.
        gc.set_threshold(100_000)
        status = main(sys.argv[1:])
        gc.freeze()
        return status

    def run() -> None:
        from multivec.cli.app import dispatch  # imported here, so that Ctrl-C during the import is handled too

        dispatch(arguments)

    return guarded(run)
