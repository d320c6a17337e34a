"""Finding the date expressions of a text, and the dates pinned after them."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import date

from memories.language.dates import chinese, english, numeric
from memories.language.dates.spans import (
    WORDS,
    Clock,
    Rule,
    Span,
    Tense,
    Unit,
    month_span,
    year_span,
)

_CONTEXT = {name: re.compile(pattern, re.VERBOSE) for name, pattern in WORDS["context"].items()}
_REACH = 80
_CLAUSE_END = re.compile(r"[;!?。\n]|\. |,(?! )|\b(?:but|because|so|and (?:i|we))\b")
_WORD = re.compile("[a-z]+")
_FIGURES = re.compile(r"\d[-/.]\d")
_PIN = re.compile(r"(?:'s)? ?\((\d{4})(?:-(\d\d)(?:-(\d\d)(?:(?: to |至)(\d{4}-\d\d-\d\d))?)?)?\)")


@dataclass(frozen=True)
class Mention:
    """A date expression at `text[start:end]`."""

    text: str
    start: int
    end: int
    span: Span
    tense: Tense
    pinned: bool = False

    @property
    def words(self) -> str:
        return self.text[self.start : self.end]

    def follows(self, context: str) -> bool:
        return bool(_CONTEXT[context].search(self.text, max(0, self.start - _REACH), self.start))

    def precedes(self, context: str) -> bool:
        return bool(_CONTEXT[context].match(self.text, self.end))

    def runs_to(self, last: "Mention") -> bool:
        """Whether the two are the ends of one range."""
        gap = self.text[self.end : last.start]
        between = gap == " and " and self.text.endswith("between ", 0, self.start)
        ordered = self.span.yearless or self.span.start <= last.span.end
        return ordered and (between or bool(_CONTEXT["range"].fullmatch(gap)))

    @property
    def recurs(self) -> bool:
        """Whether this is every Monday or every 3 March, and not one of them."""
        if self.span.yearless:
            clause = "".join(_clause_around(self.text, self.start, self.end))
            if _CONTEXT["anniversary"].search(clause):
                return True
        elif self.pinned or not self.span.relative or _CONTEXT["particular"].search(self.words):
            return False
        elif self.span.unit is Unit.WEEKEND or _CONTEXT["weekday"].fullmatch(self.words):
            before, after = _clause_around(self.text, self.start, self.end)
            if _CONTEXT["habit"].search(before + self.words + after):
                return True
        return self.follows("recurring_before") or self.precedes("recurring_after")


def find_mentions(folded: str, today: date, *, asking: bool = False) -> list[Mention]:
    """The expressions in order, the longest winning an overlap."""
    matches = [
        (match, resolve)
        for pattern, resolve in _rules(folded)
        for match in pattern.finditer(folded)
    ]
    matches.sort(key=lambda found: (found[0].start(), -found[0].end()))
    mentions: list[Mention] = []
    taken = 0
    for match, resolve in matches:
        if match.start() < taken:
            continue
        clock = Clock(today, _tense_around(folded, *match.span(), asking=asking), asking)
        if mentions and _continues_range(mentions[-1], match):
            clock = Clock(mentions[-1].span.start, Tense.FUTURE)
        try:
            if span := resolve(match, clock):
                mention = Mention(folded, match.start(), match.end(), span, clock.tense)
                mentions.append(_with_pin(mention))
                taken = mentions[-1].end
        except (ValueError, OverflowError):  # 30 February: nor is a part of it a date.
            taken = match.end()
    return list(_without_restating_weekdays(mentions))


def pin_for(span: Span, *, in_chinese: bool) -> str:
    first = span.start.isoformat()
    label = {Unit.DAY: first, Unit.MONTH: first[:7], Unit.YEAR: first[:4]}.get(span.unit)
    label = label or f"{first}{'至' if in_chinese else ' to '}{span.end}"
    return f"（{label}）" if in_chinese else f" ({label})"


def _continues_range(first: Mention, match: re.Match[str]) -> bool:
    """In "Monday to Friday", Friday counts from that Monday and not from today."""
    joined = _CONTEXT["range"].fullmatch(first.text, first.end, match.start())
    return bool(joined) and not _CONTEXT["particular"].search(match[0])


def _with_pin(mention: Mention) -> Mention:
    """A pin says what its expression meant when first read, whatever the day is now."""
    pin = _PIN.match(mention.text, mention.end)
    if pin is None:
        return mention
    year, month, day, last = pin.groups()
    if day:
        first = date(int(year), int(month), int(day))
        end = date.fromisoformat(last) if last else first
        span = Span(first, max(first, end), mention.span.unit if last else Unit.DAY)
    else:
        span = month_span(int(year), int(month)) if month else year_span(int(year))
    return replace(mention, end=pin.end(), span=span, pinned=True)


def _without_restating_weekdays(mentions: list[Mention]) -> Iterator[Mention]:
    """In "Friday, March 6" and 3月6日周五 the weekday only restates the date."""
    for index, mention in enumerate(mentions):
        neighbours = mentions[max(0, index - 1) : index] + mentions[index + 1 : index + 2]
        restates = _CONTEXT["weekday"].fullmatch(mention.words) and any(
            other.span.unit is Unit.DAY
            and not _CONTEXT["weekday"].fullmatch(other.words)
            and mention.text[min(mention.end, other.end) : max(mention.start, other.start)]
            in {"", " ", ",", ", ", "(", " (", "是", " is "}
            for other in neighbours
        )
        if not restates:
            yield mention


def _rules(folded: str) -> list[Rule]:
    rules = []
    if _FIGURES.search(folded):
        rules += numeric.RULES
    if not english.CUES.isdisjoint(_WORD.findall(folded)) or english.FIGURES.search(folded):
        rules += english.RULES
    if chinese.CUES.search(folded):
        rules += chinese.RULES
    return rules


def _clause_around(text: str, start: int, end: int) -> tuple[str, str]:
    before = _CLAUSE_END.split(text[max(0, start - _REACH) : start])[-1]
    return before, _CLAUSE_END.split(text[end : end + _REACH], maxsplit=1)[0]


def _tense_around(text: str, start: int, end: int, *, asking: bool) -> Tense:
    clause = " ".join(_clause_around(text, start, end))
    if _CONTEXT["future"].search(clause):
        return Tense.FUTURE
    if _CONTEXT["past"].search(clause):
        return Tense.PAST
    if _CONTEXT["present"].search(clause):
        return Tense.FUTURE
    return Tense.PAST if asking else Tense.UNKNOWN
