"""The error that `context` raises, on the desktop and in a browser."""


class DisplayError(RuntimeError):
    """There is no display, or a library that drawing needs is missing. The message is one line."""
