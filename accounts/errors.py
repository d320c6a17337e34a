"""Refusals that service functions raise, and that each interface words in its own way."""


class Refusal(Exception):
    def __init__(self, message: str, *, field: str = "") -> None:
        super().__init__(message)
        self.field = field


class Invalid(Refusal):
    """The input cannot be used."""


class Conflict(Refusal):
    """The input is fine, but the present state does not allow it."""
