"""Failures that a user can cause and mend. Each message names the cause and the remedy."""


class NgramdError(Exception):
    """The base of every expected failure."""


class InvalidInput(NgramdError, ValueError):
    """An argument is out of range or of the wrong kind. `field` is its name in the API."""

    def __init__(self, message: str, field: str | None = None) -> None:
        super().__init__(message)
        self.field = field


class UnreadableFile(NgramdError):
    """A text, count, ARPA or model file is missing, damaged or in another format."""


class OutOfRoom(NgramdError):
    """A job does not fit the disk, the memory cap or the model format."""
