"""The function words and turns of phrase in `data/cues.toml` and `data/slot_cues.toml`."""

import re
import tomllib
from functools import cache
from importlib.resources import files
from typing import Any

from memories.language.folding import fold

Span = tuple[int, int]


@cache
def cue(name: str) -> re.Pattern[str]:
    """One pattern for a cue in every language, to be matched against folded text."""
    return _compile("|".join(p for table in _languages() for p in table.get(name, ())))


@cache
def rewrites(name: str) -> list[tuple[re.Pattern[str], str]]:
    """Patterns with a template each, in the order in which to try them."""
    return [(_compile(p), to) for table in _languages() for p, to in table.get(name, ())]


def looked_up(name: str, text: str, *, whole: bool = False) -> str:
    """What goes with the first of the patterns that the text opens with, or wholly is."""
    folded = fold(text)
    matching = (
        to for p, to in rewrites(name) if (p.fullmatch(folded) if whole else p.match(folded))
    )
    return next(matching, "")


def has(name: str, text: str) -> bool:
    return bool(cue(name).search(fold(text)))


def opens_with(name: str, text: str) -> bool:
    return bool(cue(name).match(fold(text)))


def without(name: str, text: str) -> str:
    """The text in its own spelling, less whatever the cue matches."""
    kept, position = [], 0
    for match in cue(name).finditer(fold(text)):
        kept.append(text[position : match.start()])
        position = match.end()
    return "".join([*kept, text[position:]])


def _compile(pattern: str) -> re.Pattern[str]:
    # ASCII, so that a word boundary also lies between a Latin letter and a Chinese character.
    return re.compile(pattern, re.ASCII)


@cache
def _languages() -> list[dict[str, Any]]:
    sources = (files("memories") / "data" / name for name in ("cues.toml", "slot_cues.toml"))
    return [table for s in sources for table in tomllib.loads(s.read_text("utf-8")).values()]
