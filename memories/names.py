"""Chinese personal names by their place and shape, since the segmenter misses many."""

import re
from collections.abc import Iterator
from typing import NamedTuple

import rjieba

from memories.language.cues import opens_with
from memories.language.terms import HAN_RUN, STOP_WORDS, TIME_WORDS, normalise
from memories.vocabulary import Vocabulary

LEADS_TO_A_PERSON = "和跟与同给找对欠请帮陪替是叫"
NO_NAME_TAGS = ("v", "d", "r", "p", "c", "f", "u")
DOUBLED_ADVERBS = {"天天", "年年", "月月", "周周", "处处", "样样"}


class Name(NamedTuple):
    text: str
    is_person: bool = False  # a Chinese one, whose name the segmenter may cut anywhere
    is_sure: bool = True  # 高兴 may be a roommate, but is also just "glad"


def guess_names(text: str, vocabulary: Vocabulary) -> Iterator[Name]:
    relations = {word for entry in vocabulary.subjects.values() for word in entry.get("zh", ())}
    relation = "|".join(map(re.escape, relations - {"我"}))
    introduction = re.compile(rf"(?:{relation}|叫做?|名字?是)$")
    for run in HAN_RUN.findall(normalise(text)):
        starts = {start for _, start, _ in rjieba.tokenize(run, hmm=False)}
        for start in range(len(run) - 1):
            before, rest = run[:start], run[start:]
            is_led = not before or before[-1] in LEADS_TO_A_PERSON
            if not (is_led or start in starts):
                continue
            name, is_word = _opening(rest)
            if not name or name in relations:
                continue
            is_placed = bool(introduction.search(before)) or rest.startswith(f"{name}是我")
            is_shaped = _has_surname(name) or name[0] == name[1]
            if is_placed or (is_shaped and (is_led or not is_word)):
                is_likely = (is_shaped and (is_led or is_placed)) or before.endswith("叫")
                is_sure = is_likely and (not is_word or name[0] == name[1])
                yield Name(name, is_person=True, is_sure=is_sure)
        for word, tag in rjieba.tag(run):
            if tag.startswith("nr") and len(rjieba.cut(word, hmm=False)) > 1:
                yield Name(word, is_person=True)
                if len(word) == 3 and _has_surname(word):
                    yield Name(word[1:], is_person=True, is_sure=False)  # the given name alone


def _opening(text: str) -> tuple[str, bool]:
    """What could be a name at the start, and whether the dictionary has it as a word."""
    first, second, third, *_ = *rjieba.cut(text[:8], hmm=False), "", ""
    if len(first) > 1:
        is_other = first in STOP_WORDS or first in TIME_WORDS or first in DOUBLED_ADVERBS
        is_other = is_other or len(first) > 3 or rjieba.tag(first)[0][1].startswith(NO_NAME_TAGS)
        return "" if is_other else first, True
    given = second + third[:1] if second == "一" else second
    is_other = given in STOP_WORDS or (first in STOP_WORDS and not _has_surname(first + given))
    return first + given if len(given) in (1, 2) and not is_other else "", False


def _has_surname(name: str) -> bool:
    return opens_with("third_person", name.removeprefix("老"))  # 老万, but not 老吃
