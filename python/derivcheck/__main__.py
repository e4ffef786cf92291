"""The `derivcheck` command, which runs the program in the native module."""

import signal
import sys

from ._native import run_program


def main() -> int:
    # Python's own handler would run only after the native call returns.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    return run_program(["derivcheck", *sys.argv[1:]])


if __name__ == "__main__":
    sys.exit(main())
