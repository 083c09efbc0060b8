"""The one error whose message is written for users."""


class InputError(ValueError):
    """The data or settings cannot be used. The message gives the cause and what to do."""
