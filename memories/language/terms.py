"""Text as the keyword index sees it: both Chinese scripts alike, English stemmed."""

import re
import unicodedata
from functools import cache

import opencc

HAN = re.compile(r"[\u3400-\u9fff]")
LATIN_WORD = re.compile(r"[A-Za-z]+")


@cache
def _simplifier() -> opencc.OpenCC:
    return opencc.OpenCC("t2s")


def normalise(text: str) -> str:
    """Fold width, letter case and Traditional characters."""
    folded = unicodedata.normalize("NFKC", text).casefold()
    return str(_simplifier().convert(folded)) if HAN.search(folded) else folded


def language_of(text: str) -> str:
    """`zh` or `en`. Chinese sentences borrow English words far more often than the reverse."""
    characters = len(HAN.findall(text))
    return "zh" if characters and characters >= len(LATIN_WORD.findall(text)) else "en"
