"""The `stockade` command: becomes the program that ships in this package."""

import os
import signal
import sys

from stockade._options import PROGRAMS


def main() -> None:
    # Python ignores these, and a program run by `stockade limit` would inherit that.
    for ignored in (signal.SIGPIPE, signal.SIGXFSZ):
        signal.signal(ignored, signal.SIG_DFL)
    os.execv(os.path.join(PROGRAMS, "stockade"), ["stockade", *sys.argv[1:]])


if __name__ == "__main__":
    main()
