"""Text folded for pattern matching, with every character left in its position."""

import unicodedata

from memories.language.terms import normalise

_REMEMBERED_CHARACTERS = 30_000


def _fold_character(character: str) -> str:
    category = unicodedata.category(character)
    if category == "Nd":
        return str(unicodedata.decimal(character))
    if category == "Pd" or character == "\N{MINUS SIGN}":
        return "-"
    if category in {"Cf", "Cs"}:
        return " "
    if character == "\N{RIGHT SINGLE QUOTATION MARK}":
        return "'"
    folded = normalise(character)
    return folded if len(folded) == 1 else character


class _Folds(dict[int, str]):
    def __missing__(self, code: int) -> str:
        folded = _fold_character(chr(code))
        if len(self) < _REMEMBERED_CHARACTERS:
            self[code] = folded
        return folded


_FOLDS = _Folds()


def fold(text: str) -> str:
    """Like `normalise`, but a span of the result is the same span of `text`."""
    return text.lower() if text.isascii() else text.translate(_FOLDS)
