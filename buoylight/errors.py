"""The one exception that bad input raises."""


class InputError(ValueError):
    """A file, label or option cannot be used. The message names it and says why, in one line."""
