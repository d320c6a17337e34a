"""Who a clause mentions: "my cousin Ada" or 我同事小周, by the vocabulary's spellings."""

import re
from dataclasses import dataclass
from functools import lru_cache
from itertools import takewhile

from memories.language.cues import cue, rewrites
from memories.language.folding import fold
from memories.language.words import words
from memories.vocabulary import Vocabulary

GIVEN_NAME = re.compile(r"[\u3400-\u9fff]{2,4}(?![\u3400-\u9fff])")
FAMILIAR_NAME = re.compile(r"[小老阿][^\x00-\x7f家是在的时学板师公婆]|[^\x00-\x7f][总姐哥工]")
HASTY_POSSESSIVE = r"s (?:name|birthday|age|job|school|called|allergic)\b"  # "my sons name"
REACH = 40  # how far before and after the spelling its owner and name may lie


@dataclass(frozen=True)
class Mention:
    subject: str
    phrase: str  # "my younger cousin", as written
    name: str = ""
    opens: bool = False  # stands first in its clause, where the subject does

    def __str__(self) -> str:
        gap = " " if self.name and self.phrase.isascii() else ""
        return f"{self.phrase}{gap}{self.name}"


def find_mention(text: str, vocabulary: Vocabulary) -> Mention | None:
    folded = fold(text)
    for found in _spellings(vocabulary).finditer(folded):
        owner = cue("owner").search(folded, max(found.start() - REACH, 0), found.start())
        if owner:
            written = phrase = text[owner.start() : found.end()]
            for pattern, replacement in rewrites("introduction"):  # "I have a cousin"
                phrase = pattern.sub(replacement, phrase)
            return Mention(
                subject=vocabulary.subject(found[0]),
                phrase=phrase,
                name=_name(text[found.end() : found.end() + REACH]),
                opens=owner.start() == 0 and phrase == written,
            )
    return None


def _name(rest: str) -> str:
    link = cue("name_link").match(fold(rest))
    rest = rest[link.end() :] if link else rest
    if link and link[0].strip() and (given := GIVEN_NAME.match(rest)):
        return given[0]
    named = list(
        takewhile(lambda w: w.tag in ("Name", "nr", "nrfg", "nrt"), words(f"- {rest}")[1:])
    )
    if named:
        return rest[: named[-1].end - 2].strip()
    familiar = FAMILIAR_NAME.match(rest)
    return familiar[0] if familiar else ""


@lru_cache(maxsize=128)
def _spellings(vocabulary: Vocabulary) -> re.Pattern[str]:
    spellings = {
        fold(spelling)
        for key, entry in vocabulary.subjects.items()
        if key != "user"
        for spelling in (key, *entry.get("en", ()), *entry.get("zh", ()))
    } - {"other"}
    longest_first = sorted(spellings, key=lambda spelling: (-len(spelling), spelling))
    any_spelling = "|".join(map(re.escape, longest_first))
    return re.compile(rf"(?<![a-z])(?:{any_spelling})(?:(?![a-z])|(?={HASTY_POSSESSIVE}))")
