"""The `bitsieve` command of the wheel. It stands outside the package, which is slower to import."""

import os
import sys


def main() -> None:
    os.execv(os.path.join(os.path.dirname(__file__), "bitsieve", "bitsieve"), sys.argv)
