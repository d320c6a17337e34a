"""A token count that errs high for the tokenizers in common use, without loading any."""

import re

PIECE = re.compile(r"[a-z]{1,4}|[A-Z][a-z]{0,3}|[^ ]")
CHINESE = re.compile(r"[\u3000-\u303f\u4e00-\u9fff\uff00-\uffef]")


def estimate_tokens(text: str) -> int:
    """Four letters of a word are one token, a Chinese character two, anything else one a byte."""
    pieces = len(PIECE.findall(text))
    if text.isascii():
        return pieces
    further_bytes = len(text.encode(errors="replace")) - len(text)
    return pieces + further_bytes - len(CHINESE.findall(text))
