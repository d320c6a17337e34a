"""A list of memories, one to a line, as another assistant prints it when asked what it knows."""

import re
from collections.abc import Iterator, Sequence

from memories.tables import Row

BULLET = re.compile(r"(?:[-*+–—]\s+|[•·▪◦●]\s*|[(（]?\d{1,4}(?:[.．](?!\d)|[)）、])\s*)")
HEADING = re.compile(r"#.*|```.*|.*[:：]\**|\*\*[^*]*\*\*|【[^】]*】")
DATE = r"\d{1,4}[-/.年]\d\d?[-/.月]\d{1,4}日?"
# "[2025-03-01] - ", "2025-03-01: ", or a bracket that says that the date is not known.
DATED = re.compile(
    rf"(?:[\[(【（](?P<at>{DATE}[^\])】）]{{0,20}}|[A-Z][a-z]{{2,8}}\.? \d\d?, \d{{4}})[\])】）]"
    rf"|(?P<bare>{DATE})(?=\s*[:：]|\s+[-–—]\s)"
    r"|\[(?i:unknown|undated|no date|date unknown|n/a|未知|日期未知)\])[\s.:：\-–—]*"
)


def list_rows(lines: Sequence[str]) -> Iterator[Row]:
    """Headings have no values, nor has the talk before and after a list with bullets or dates."""
    filled = [(n, line.strip()) for n, line in enumerate(lines, 1) if any(map(str.isalpha, line))]
    marked = [n for n, text in filled if BULLET.match(text) or DATED.match(text)]
    is_marked = 2 * len(marked) > sum(not HEADING.fullmatch(text) for _, text in filled) - 2
    for number, text in filled:
        if bullet := BULLET.match(text):
            text = text[bullet.end() :]
        is_aside = marked and is_marked and not marked[0] <= number <= marked[-1]
        if is_aside or HEADING.fullmatch(text):
            yield Row(number)
        elif dated := DATED.match(text):
            at = dated["at"] or dated["bare"]
            yield Row(number, {"content": _plain(text[dated.end() :])} | ({"at": at} if at else {}))
        else:
            yield Row(number, {"content": _plain(text)})


def _plain(text: str) -> str:
    return text.replace("**", "").strip()
