"""The only exception type that this package raises for invalid input."""


class InputError(ValueError):
    """An image, parameter or other input is invalid; the one-line message gives the cause."""
