"""Safe display of user-supplied text."""


def escape_unprintable(text: str) -> str:
    """Return `text` with line breaks and terminal control characters as backslash escapes."""
    return "".join(c if c.isprintable() else ascii(c)[1:-1] for c in text)
