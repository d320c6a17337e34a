"""Text as the keyword index sees it: both Chinese scripts alike, English stemmed."""

import re
import threading
import tomllib
import unicodedata
import zlib
from collections.abc import Iterator
from functools import cache
from pathlib import Path

import numpy as np
import opencc
import rjieba
import Stemmer

HAN = re.compile(r"[\u3400-\u9fff]")
LATIN_WORD = re.compile(r"[A-Za-z]+")
# A run of Chinese, or letters and digits with the punctuation found inside codes and addresses.
TOKEN = re.compile(r"([\u3400-\u9fff]+)|[^\W_\u3400-\u9fff]+(?:[-_.@+/][a-z0-9]+)*")
JOINER = re.compile(r"[-_.@+/]")
STOP_WORDS = frozenset(
    word
    for words in tomllib.loads(
        (Path(__file__).parent.parent / "data" / "stop_words.toml").read_text(encoding="utf-8")
    ).values()
    for word in words.split()
)
TERM_ID = np.dtype("<u4")

_per_thread = threading.local()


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


def terms(text: str) -> list[str]:
    """The content words of a text, in order. A code such as `AB-1234` is kept whole too."""
    return [stem(word) for word in words(text) if word not in STOP_WORDS]


def words(text: str) -> Iterator[str]:
    """Every word of a text, normalised, with stop words and endings."""
    for token in TOKEN.finditer(normalise(text)):
        if token[1]:
            yield from rjieba.cut(token[1])
            continue
        parts = JOINER.split(token[0])
        if len(parts) > 1 and is_identifier(token[0]):
            yield token[0]
        yield from parts


def is_identifier(word: str) -> bool:
    return "@" in word or any(map(str.isdigit, word))


def stem(word: str) -> str:
    if not (word.isascii() and word.isalpha()):
        return word
    if not hasattr(_per_thread, "stemmer"):  # a stemmer cannot be shared between threads
        _per_thread.stemmer = Stemmer.Stemmer("english")
    return str(_per_thread.stemmer.stemWord(word))


def term_ids(text: str) -> bytes:
    """The keywords of a text as packed hashes, the same in every process."""
    return np.array([zlib.crc32(term.encode()) for term in terms(text)], TERM_ID).tobytes()
