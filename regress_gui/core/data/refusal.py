"""The exception for errors that are reported to the user."""


class Refusal(ValueError):
    """Invalid input or an impossible operation. The message gives the cause and the remedy."""
