"""Words with their positions and a rough class, in text of either language."""

import re
from typing import NamedTuple

import rjieba

from memories.language.folding import fold

RUN = re.compile(r"([\u3400-\u9fff]+)|([^\W_\u3400-\u9fff]+(?:['.@+#-][a-z0-9]+)*[+#]*)|\S")
NAME_TAGS = frozenset({"nr", "nrt", "nrfg", "ns", "nt", "nz", "Name"})


class Word(NamedTuple):
    text: str  # folded
    tag: str  # jieba's part of speech, or Name, Number, Latin or Mark
    start: int
    end: int


def words(text: str) -> list[Word]:
    found: list[Word] = []
    for run in RUN.finditer(fold(text)):
        start = run.start()
        if run[1]:
            for word, tag in rjieba.tag(run[1]):
                found.append(Word(word, tag, start, start + len(word)))
                start += len(word)
        else:
            tag = _latin_tag(text[start : run.end()], opens=not found) if run[2] else "Mark"
            found.append(Word(run[0], tag, start, run.end()))
    return found


def _latin_tag(word: str, *, opens: bool) -> str:
    if any(map(str.isdigit, word)):
        return "Number"
    is_pronoun = word == "I" or word[:2] in ("I'", "I’")
    return "Name" if word[0].isupper() and not opens and not is_pronoun else "Latin"
