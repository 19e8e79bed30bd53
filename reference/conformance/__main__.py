"""`python -m reference.conformance`."""

import sys

from reference.conformance.cli import main

if __name__ == "__main__":
    sys.exit(main())
