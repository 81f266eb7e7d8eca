"""The one exception that bad input raises."""


class InputError(ValueError):
    """Bad input. The message names the place and the cause, and is fit to show to a user."""
