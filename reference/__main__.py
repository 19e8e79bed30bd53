"""`python -m reference`."""

import sys

from reference.cli import console

if __name__ == "__main__":
    sys.exit(console())
