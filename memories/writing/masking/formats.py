"""What a number's own shape and checksum say about it."""

import re

from memories.writing.masking.cues import Kind

_BIRTHDAY = r"\d\d(?:0[1-9]|1[0-2])(?:0[1-9]|[12]\d|3[01])"
_MAINLAND_ID = re.compile(rf"[1-8]\d{{5}}(?:19|20){_BIRTHDAY}\d{{3}}[\dx]")
_ISSUED_CARD = re.compile(r"[2-6]\d{13,18}|[456]\d{12}|1800\d{11}|(?:5[06-9]|6\d|06)\d{10}")
_CARD_LAYOUT = re.compile(r"[3-6]\d{3}([ -])\d{4}\1\d{4}\1\d{4}(?:\1\d{3})?|62\d{14}(?:\d{3})?")
_YEARS = re.compile(r"(?:20[0-4]\d[ -]?){4}")
_IBAN = re.compile(r"[a-z]{2}\d\d[a-z\d]{11,30}")
_TAIWAN_ID = re.compile(r"[a-z][1289]\d{8}")
_TAIWAN_LETTERS = "abcdefghjklmnpqrstuvxywzio"
_IDENTITY_LAYOUT = re.compile(
    r"\d{3}-\d\d-\d{4}"  # United States
    r"|[a-z]{1,2}\d{6} ?\([\da]\)"  # Hong Kong
    r"|[a-ceghj-pr-tw-z]{2} ?\d\d ?\d\d ?\d\d ?[a-d]"  # United Kingdom
)
# Letters and figures alone, once a label has named the kind.
_SHAPES = {
    Kind.CARD: r"\d{12,23}",
    Kind.CVV: r"\d{3,4}",
    Kind.ACCOUNT: r"\d{6,30}|[a-z]{2}\d\d[a-z\d]{10,30}",
    Kind.IDENTITY: r"[a-z]{0,3}\d{6,19}[a-z]?",
    Kind.PASSPORT: r"(?=(?:[a-z]*\d){3})[a-z\d]{6,12}",
    Kind.LICENCE: r"(?=(?:[a-z]*\d){4})[a-z\d]{6,20}",
    Kind.PASSWORD: r"\d{4,20}",
    Kind.PIN: r"\d{4,12}",
    Kind.CODE: r"\d{3,10}|(?=(?:[a-z]*\d){2})[a-z\d]{4,12}",
}
_SHAPE_OF = {kind: re.compile(shape) for kind, shape in _SHAPES.items()}
_PUNCTUATION = re.compile(r"[^a-z\d]")


def compact(written: str) -> str:
    return _PUNCTUATION.sub("", written)


def fits(kind: Kind, written: str) -> bool:
    return kind in _SHAPE_OF and bool(_SHAPE_OF[kind].fullmatch(compact(written)))


def proven_kind(written: str) -> Kind | None:
    """The kind of a number that passes its checksum, or has a layout used for nothing else."""
    value = compact(written)
    if _IDENTITY_LAYOUT.fullmatch(written):
        return Kind.IDENTITY
    if _MAINLAND_ID.fullmatch(value) and _passes_mainland_check(value):
        return Kind.IDENTITY
    if _TAIWAN_ID.fullmatch(value) and _passes_taiwan_check(value):
        return Kind.IDENTITY
    if _ISSUED_CARD.fullmatch(value) and _passes_luhn(value) and not _YEARS.fullmatch(written):
        return Kind.CARD
    if _IBAN.fullmatch(value) and _passes_iban_check(value):
        return Kind.ACCOUNT
    return None


def likely_kind(written: str) -> Kind | None:
    """The kind of a number that looks like a secret with a typing mistake."""
    if _MAINLAND_ID.fullmatch(compact(written)):
        return Kind.IDENTITY
    return Kind.CARD if _CARD_LAYOUT.fullmatch(written) else None


def _passes_luhn(digits: str) -> bool:
    doubled = (sum(divmod(2 * int(digit), 10)) for digit in digits[-2::-2])
    return (sum(map(int, digits[::-2])) + sum(doubled)) % 10 == 0


def _passes_mainland_check(value: str) -> bool:
    digits = [10 if digit == "x" else int(digit) for digit in reversed(value)]
    return sum(digit << place for place, digit in enumerate(digits)) % 11 == 1


def _passes_taiwan_check(value: str) -> bool:
    digits = f"{_TAIWAN_LETTERS.index(value[0]) + 10}{value[1:]}"
    weights = (1, 9, 8, 7, 6, 5, 4, 3, 2, 1, 1)
    return sum(int(digit) * weight for digit, weight in zip(digits, weights, strict=True)) % 10 == 0


def _passes_iban_check(value: str) -> bool:
    return int("".join(str(int(character, 36)) for character in value[4:] + value[:4])) % 97 == 1
