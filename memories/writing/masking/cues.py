"""The kinds of secret, and the words that announce them."""

import re
import tomllib
from bisect import bisect_left, bisect_right
from enum import StrEnum, auto
from functools import cached_property
from importlib.resources import files
from typing import NamedTuple

from memories.language.folding import fold

DATA = tomllib.loads(files("memories").joinpath("data/masking.toml").read_text(encoding="utf-8"))
ORDINARY_WORDS = frozenset(DATA["words"]["ordinary"].split())
PLACEHOLDER = re.compile(
    "|".join(re.escape(name) for names in DATA["placeholders"].values() for name in names.values())
)
# Stands in for a placeholder while matching, so that "[password]" is not read as a label.
BLANK = "\x00"
_QUESTION_TAIL = 300
_SHORT_ANSWER = 200


class Kind(StrEnum):
    CARD = auto()
    CVV = auto()
    ACCOUNT = auto()
    IDENTITY = auto()
    PASSPORT = auto()
    LICENCE = auto()
    PASSWORD = auto()
    PIN = auto()
    CODE = auto()
    KEY = auto()
    SEED = auto()
    ADDRESS = auto()
    HARMLESS = auto()


class Found(NamedTuple):
    """A secret, or a label for one, at `text[start:end]`."""

    start: int
    end: int
    kind: Kind


def cue_pattern(cues: dict[str, list[str]]) -> re.Pattern[str]:
    english = re.sub(r" (?!\?)", "[ _-]?", "|".join(cues["en"]))
    return re.compile(rf"{'|'.join(cues['zh'])}|(?<![a-z])(?:{english})(?![a-z])")


_LABELS = {Kind(kind): cue_pattern(cues) for kind, cues in DATA["labels"].items()}
CONTEXT = {name: cue_pattern(cues) for name, cues in DATA["context"].items()}


def find_labels(folded: str) -> list[Found]:
    """Labels in order. The longer wins an overlap: "ID card" is not a bank card."""
    found = [
        Found(*match.span(), kind)
        for kind, pattern in _LABELS.items()
        for match in pattern.finditer(folded)
    ]
    labels: list[Found] = []
    for label in sorted(found, key=lambda label: (label.start, -label.end)):
        if not labels or label.start >= labels[-1].end:
            labels.append(label)
    return labels


class Passage:
    """A text being searched for secrets, and the question that it answers."""

    def __init__(self, text: str, question: str) -> None:
        self.text = PLACEHOLDER.sub(lambda match: BLANK * len(match[0]), text)
        self.folded = fold(self.text)
        # An answer that holds a placeholder has already given what was asked for.
        answering = len(text) <= _SHORT_ANSWER and BLANK not in self.text
        self.question = fold(question[-_QUESTION_TAIL:]) if answering else ""

    @cached_property
    def labels(self) -> list[Found]:
        return find_labels(self.folded)

    @cached_property
    def request(self) -> str:
        """The sentences of the question that ask for something."""
        sentences = re.split(r"(?<=[?!。\n])|(?<=\. )", self.question)
        return " ".join(filter(CONTEXT["request"].search, sentences))

    @cached_property
    def asked(self) -> list[Kind]:
        return [label.kind for label in find_labels(self.request)] if self.request else []

    def labels_before(self, position: int, count: int) -> list[Found]:
        """The nearest first."""
        index = bisect_right(self.labels, position, key=lambda label: label.end)
        return self.labels[max(0, index - count) : index][::-1]

    def label_after(self, position: int) -> Found | None:
        index = bisect_left(self.labels, position, key=lambda label: label.start)
        return self.labels[index] if index < len(self.labels) else None

    def before(self, position: int, reach: int) -> str:
        return self.folded[max(0, position - reach) : position]
