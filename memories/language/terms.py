"""Text as the keyword index sees it: both Chinese scripts alike, English stemmed."""

import re
import threading
import tomllib
import unicodedata
import zlib
from collections.abc import Iterable, Iterator
from functools import cache
from importlib.resources import files
from itertools import pairwise

import numpy as np
import opencc
import rjieba
import Stemmer
from numpy.typing import NDArray

HAN = re.compile(r"[\u3400-\u9fff]")
HAN_RUN = re.compile(r"[\u3400-\u9fff]+")
LATIN_WORD = re.compile(r"[A-Za-z]+")
# A run of Chinese, or letters and digits with the punctuation found inside codes and addresses.
TOKEN = re.compile(r"([\u3400-\u9fff]+)|[^\W_\u3400-\u9fff]+(?:[-_.@+/][a-z0-9]+)*")
JOINER = re.compile(r"[-_.@+/]")
_DATA = tomllib.loads((files("memories") / "data/terms.toml").read_text("utf-8"))
STOP_WORDS, TIME_WORDS, FRAMING_WORDS = (
    frozenset(" ".join(_DATA[table].values()).split())
    for table in ("stop_words", "time_words", "framing_words")
)
DETERMINERS = frozenset(_DATA["determiners"])
IRREGULAR: dict[str, str] = _DATA["irregular"]

# Marks are indexed like words, and spelled so that no word can equal one.
TOPIC_MARK, TIME_MARK, QUESTION_MARK = "<topic>", "<time>", "<question>"
TERM_ID = np.dtype("<u4")

_per_thread = threading.local()


@cache
def _simplifier() -> opencc.OpenCC:
    return opencc.OpenCC("t2s")


def normalise(text: str) -> str:
    """Fold width, letter case and Traditional characters."""
    folded = unicodedata.normalize("NFKC", text).casefold()
    return HAN_RUN.sub(lambda run: str(_simplifier().convert(run[0])), folded)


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
    return str(_per_thread.stemmer.stemWord(IRREGULAR.get(word, word)))


def fragments(text: str) -> list[str]:
    """Chinese characters and their pairs, which match however a name or compound was segmented."""
    found: list[str] = []
    for run in HAN_RUN.findall(normalise(text)):
        content = "".join(" " if word in STOP_WORDS else word for word in rjieba.cut(run))
        for stretch in content.split():
            found += [*stretch, *map("".join, pairwise(stretch))]
    return [fragment for fragment in found if fragment not in STOP_WORDS]


def term_ids(text: str) -> bytes:
    """A text for the keyword index: the count of its content words, then its keywords' ids."""
    content = terms(text)
    marks = [TOPIC_MARK + term for term in content[:1] if _opens_with_noun(text)]
    if not TIME_WORDS.isdisjoint(words(text)):
        marks.append(TIME_MARK)
    if text.rstrip().endswith(("?", "？")):
        marks.append(QUESTION_MARK)
    ids = hashed(dict.fromkeys([*content, *fragments(text), *marks]))
    return np.array(len(content), TERM_ID).tobytes() + ids.tobytes()


def _opens_with_noun(text: str) -> bool:
    """True of "my sister likes jazz", which is about the sister; not of "I like jazz"."""
    before: set[str] = set()
    for word in words(text):
        if word in STOP_WORDS:
            before.add(word)
        elif HAN.match(word):
            return bool(rjieba.tag(word)[0][1].startswith("n"))
        else:
            return before <= DETERMINERS
    return False


def hashed(keywords: Iterable[str]) -> NDArray[np.uint32]:
    return np.fromiter(map(term_id, keywords), TERM_ID)


def term_id(keyword: str) -> int:
    return zlib.crc32(keyword.encode())
