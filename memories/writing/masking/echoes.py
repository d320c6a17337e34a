"""A secret said again without its label: in the assistant's reply, or in a memory's metadata."""

import re
from collections.abc import Iterator, Mapping

from memories.language.folding import fold
from memories.writing.masking.cues import DATA, Found, Kind, Passage

Secrets = Mapping[str, Kind]  # by their folded spelling

# Each costs one pass over the text.
MOST_SECRETS = 20
_TOKEN = re.compile(r"[a-z\d](?:[a-z\d@#$%^&*_+!-]*[a-z\d])?")
_SHORT_NUMBER = re.compile(r"\d{4,8}")
# The other kinds are known by their shape wherever they stand.
_SHAPELESS = {
    Kind.PASSWORD: re.compile(r"\d{4,8}|(?=.*\d)(?=.*[a-z]).{6,}"),
    Kind.PIN: _SHORT_NUMBER,
    Kind.CODE: _SHORT_NUMBER,
}


def find_repeats(passage: Passage, secrets: Secrets) -> Iterator[Found]:
    for secret, kind in secrets.items():
        for match in re.finditer(rf"(?<![a-z\d]){re.escape(secret)}(?![a-z\d])", passage.folded):
            yield Found(*match.span(), kind)


def find_likely_repeats(passage: Passage, masked: str) -> Iterator[Found]:
    """The secret is gone from `masked`, so take whatever is new and has the secret's shape."""
    kinds = [k for k in _SHAPELESS if any(p in masked for p in DATA["placeholders"][k].values())]
    if not kinds:
        return
    harmless = set(_TOKEN.findall(fold(masked)))
    for token in _TOKEN.finditer(passage.folded):
        kind = next((kind for kind in kinds if _SHAPELESS[kind].fullmatch(token[0])), None)
        if kind and token[0] not in harmless and not _is_labelled_harmless(passage, token.start()):
            yield Found(*token.span(), kind)


def _is_labelled_harmless(passage: Passage, start: int) -> bool:
    """As in "your order number is 482113"."""
    nearest = passage.labels_before(start, 1)
    return any(label.kind is Kind.HARMLESS and start - label.end <= 12 for label in nearest)
