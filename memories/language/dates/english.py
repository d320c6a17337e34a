"""Date expressions in English."""

import re
from dataclasses import replace
from datetime import date

from memories.language.dates.numeric import YEAR
from memories.language.dates.spans import (
    WORDS,
    Clock,
    Rule,
    Span,
    Tense,
    Unit,
    any_of,
    day_span,
    month_span,
    months_span,
    third_of,
    week_of,
    year_span,
)


def _numbered(name: str, first: int = 1) -> dict[str, int]:
    lines = enumerate(WORDS["en"][name], first)
    return {word: number for number, line in lines for word in line.split()}


_MONTHS = _numbered("months")
_WEEKDAYS = _numbered("weekdays", first=0)
_NUMBERS = _numbered("numbers") | _numbered("ordinals") | {"thirty": 30, "thirtieth": 30}
_DAYS: dict[str, int] = WORDS["en"]["days"]
_SEASONS: dict[str, int] = WORDS["en"]["seasons"]
_HOLIDAYS: dict[str, list[int]] = WORDS["en"]["holidays"]
_STEPS = {"last": -1, "past": -1, "previous": -1, "this past": -1, "this": 0, "next": 1}
_UNITS = {
    "d": Unit.DAY,
    "w": Unit.WEEK,
    "f": Unit.WEEK,
    "m": Unit.MONTH,
    "y": Unit.YEAR,
}
_THIRDS = {
    "early": 0,
    "beginning": 0,
    "start": 0,
    "mid": 1,
    "middle": 1,
    "late": 2,
    "end": 2,
}

CUES = frozenset(
    [*WORDS["en"]["cues"].split(), *_MONTHS, *_WEEKDAYS, *_SEASONS]
    + [name.split()[-1] for name in _DAYS if not name.endswith("last")]
)

FIGURES = re.compile(rf"{YEAR}|\d(?:st|nd|rd|th)")

_TENS = r"(?:(?:twenty|thirty)[ -])?"
_ORDINAL = rf"\d\d?(?:st|nd|rd|th)|{_TENS}(?:{any_of(_numbered('ordinals'))})|thirtieth"
_DAY = rf"(?P<day>{_ORDINAL}|\d\d?)"
_MONTH = rf"(?P<month>{any_of(_MONTHS)})"
_WEEKDAY = rf"(?P<weekday>{any_of(_WEEKDAYS)})"
_IN_YEAR = rf"(?:\.?,? ?(?:of )?(?P<year>{YEAR})|,? (?:of )?(?P<years>last|this|next) year)?"
_COUNT = rf"(?:a )?(?P<count>\d{{1,3}}|{_TENS}(?:{any_of(_numbered('numbers'))})|thirty)(?: of)?"
_UNIT = r"(?P<unit>day|week|wk|fortnight|month|year|yr)s?"
_PART = (
    r"(?:(?:the )?(?:(?P<week>first|second|third|fourth|last) week (?:of|in) "
    rf"|(?P<third>{any_of(_THIRDS)})(?: of | |-)))?"
)
_NOT_A_QUANTITY = (
    r"(?![:.,/]\d|%| ?(?:am|pm|percent|people|miles|km|kg|times|minutes|hours|days|weeks|years"
    r"|dollars|points|pixels|words|items|units)\b)"
)
_AFTER_PREPOSITION = re.compile(
    r"\b(?:in|on|during|since|until|till|til|by|from|through|of|before|after|around|for|to|between"
    r"|and) (?:the )?$"
)
_VERB_FOLLOWS = re.compile(r" (?:be|have|not|i|we|you|help|seem|need|vary|also|on|to|for)\b")
_RANGE_GOES_ON = re.compile(rf" (?:to|through|and) {_MONTH}\b")
_RANGE_BEGAN = re.compile(rf"\b{_MONTH} (?:to|and) $")
_NAME_OR_VERB = frozenset({"may", "march", "mar", "jan", "april", "june", "august"})


def _number(words: str) -> int:
    if words[0].isdigit():
        return int(words.rstrip("stndrh"))
    return sum(_NUMBERS[word] for word in re.split("[ -]", words))


def _before(match: re.Match[str], reach: int = 16) -> str:
    return match.string[max(0, match.start() - reach) : match.start()]


def _amount(match: re.Match[str]) -> tuple[Unit, int]:
    count = _number(match["count"]) if match["count"] else 3 if match[0].endswith("s") else 1
    return _UNITS[match["unit"][0]], count * (2 if match["unit"] == "fortnight" else 1)


def _year(match: re.Match[str], clock: Clock) -> int | None:
    if match["years"]:
        return clock.today.year + _STEPS[match["years"]]
    return int(match["year"]) if match["year"] else None


def _narrowed(span: Span | None, match: re.Match[str]) -> Span | None:
    """Apply "early", "the first week of" and the like."""
    if span is None:
        return None
    words = match.groupdict()
    if words.get("years"):
        span = replace(span, relative=True)
    if week := words.get("week"):
        return week_of(span, -1 if week == "last" else _number(week))
    return third_of(span, _THIRDS[words["third"]]) if words.get("third") else span


def _named_day(match: re.Match[str], clock: Clock) -> Span:
    return clock.whole(Unit.DAY, _DAYS[match[0]])


def _calendar_day(match: re.Match[str], clock: Clock) -> Span | None:
    month, day, written = (
        _MONTHS[match["month"]],
        _number(match["day"]),
        _year(match, clock),
    )
    if match["month"] in {"may", "march"} and written is None:
        verb = _VERB_FOLLOWS.match(match.string, match.end()) and match[0].endswith(match["month"])
        if verb and " of " not in match[0] and not _AFTER_PREPOSITION.search(_before(match)):
            return None
        if match[0].startswith(match["month"]) and re.search(r"\b(?:i|we|they) $", _before(match)):
            return None
    return _narrowed(clock.in_year(written, lambda year: day_span(date(year, month, day))), match)


def _day_of_month(match: re.Match[str], clock: Clock) -> Span | None:
    step = match.groupdict().get("step")
    return clock.day_of_month(_number(match["day"]), _STEPS[step] if step else None)


def _month_or_season(match: re.Match[str], clock: Clock) -> Span | None:
    name, step, written = match["name"], match["step"], _year(match, clock)

    def span_in(year: int) -> Span:
        if name in _SEASONS:
            return months_span(year, _SEASONS[name])
        return month_span(year, _MONTHS[name])

    if step and written is None:
        if step == "this" and name == "may" and _VERB_FOLLOWS.match(match.string, match.end()):
            return None
        spans = [span_in(clock.today.year + years) for years in range(-2, 2)]
        if _STEPS[step] < 0:
            return _narrowed([span for span in spans if span.end < clock.today][-1], match)
        if _STEPS[step] > 0:
            return _narrowed(next(span for span in spans if span.start > clock.today), match)
        return _narrowed(clock.choose(lambda years: spans[2 + years]), match)
    if not (written or match["week"] or match["third"] or _names_a_time(match)):
        return None
    return _narrowed(clock.in_year(written, span_in), match)


def _names_a_time(match: re.Match[str]) -> bool:
    """Tell "in May" from "a gift for May", "to march" and "to fall"."""
    preposition = _AFTER_PREPOSITION.search(_before(match))
    if preposition is None or match.string.startswith("'s", match.end()):
        return False
    if _RANGE_GOES_ON.match(match.string, match.end()) or _RANGE_BEGAN.search(_before(match, 20)):
        return True
    if match["name"] in _NAME_OR_VERB or match["name"] in _SEASONS:
        return preposition[0].split()[0] in {
            "in",
            "during",
            "since",
            "until",
            "till",
            "through",
        }
    return True


def _calendar_year(match: re.Match[str], clock: Clock) -> Span | None:
    return _narrowed(clock.in_year(int(match["year"]), year_span), match)


def _weekday(match: re.Match[str], clock: Clock) -> Span | None:
    weekday, step = _WEEKDAYS[match["weekday"]], match["step"]
    if weeks := match["weeks"] or match["weeks_after"]:
        return clock.weekday(weekday, _STEPS[weeks])
    if not match["weekday"].endswith("day"):
        introduced = step or re.search(r"\b(?:on|until|till|til|by) $", _before(match))
        if not introduced or (step == "this" and match["weekday"] == "sun"):
            return None
    if re.search(r"\b(?:black|good|cyber|a) $", _before(match)):
        return None
    if step == "next":
        return clock.weekday(weekday, 1)
    if _STEPS.get(step, 0) < 0:
        return clock.weekday(weekday, 0 if weekday < clock.today.weekday() else -1)
    if step and "coming" in step:
        clock = replace(clock, tense=Tense.FUTURE)
    return clock.coming(lambda weeks: clock.weekday(weekday, weeks))


def _weeks_from_weekday(match: re.Match[str], clock: Clock) -> Span:
    weekday = _WEEKDAYS[match["weekday"]]
    return clock.weekday(weekday, _number(match["count"]) + (weekday < clock.today.weekday()))


def _holiday(match: re.Match[str], clock: Clock) -> Span | None:
    if not _AFTER_PREPOSITION.search(_before(match)):
        return None
    month, day = _HOLIDAYS[match["holiday"]]
    span = clock.in_year(_year(match, clock), lambda year: day_span(date(year, month, day)))
    return _narrowed(span, match)


def _whole(match: re.Match[str], clock: Clock) -> Span | None:
    unit, step = Unit[match["unit"].upper()], match["step"]
    if unit is Unit.WEEKEND and step in {"the", "this"}:
        return clock.coming(lambda weeks: clock.whole(unit, weeks))
    if step == "the":
        rest = _before(match).endswith("rest of ")
        return _narrowed(clock.whole(unit, 0), match) if match["third"] or rest else None
    if re.search(r"\b(?:the|my|her|his|our|their) $", _before(match)) and not match["third"]:
        return None  # "My last year at school" is not last year.
    return _narrowed(clock.whole(unit, _STEPS[step]), match)


def _two_away(match: re.Match[str], clock: Clock) -> Span:
    return clock.whole(Unit[match["unit"].upper()], 2 if match[0].endswith("next") else -2)


def _ago(match: re.Match[str], clock: Clock) -> Span:
    unit, count = _amount(match)
    return clock.away(unit, -count)


def _ahead(match: re.Match[str], clock: Clock) -> Span | None:
    # "I read it in three days" tells how long it took.
    if clock.tense is Tense.PAST and not match[0].endswith(("now", "today", "time")):
        return None
    return clock.away(*_amount(match))


def _stretch(match: re.Match[str], clock: Clock) -> Span:
    unit, count = _amount(match)
    return clock.stretch(unit, -count if match["way"] in {"last", "past"} else count)


def _remaining(match: re.Match[str], clock: Clock) -> Span | None:
    """A duration lies ahead, unless it tells how long something has lasted."""
    over = clock.tense is Tense.PAST or re.search(
        r"\b(?:been|have|has|had)\b|'ve", _before(match, 60)
    )
    still_to_come = "another" in match[0] or "more" in match[0]
    if not still_to_come and (over or match["unit"] in {"year", "yr"}):
        return None
    return clock.stretch(*_amount(match))


_STEP = rf"(?P<step>{any_of(_STEPS)})"
RULES: list[Rule] = [
    (re.compile(rf"(?<![a-z\d_#$/])(?<!\d[.:,])(?:{pattern})(?![a-z\d_])"), resolver)
    for pattern, resolver in [
        (any_of(_DAYS), _named_day),
        (rf"{_MONTH}\.? (?:the )?{_DAY}{_NOT_A_QUANTITY}{_IN_YEAR}", _calendar_day),
        (rf"{_MONTH}\.? {_DAY},(?P<year>{YEAR})(?P<years>)", _calendar_day),
        (rf"(?:the )?{_DAY}(?: of |[ -])?{_MONTH}-?{_IN_YEAR}", _calendar_day),
        (rf"the (?P<day>{_ORDINAL}) (?:of )?{_STEP} month", _day_of_month),
        (rf"{_STEP} month,? on the (?P<day>{_ORDINAL})", _day_of_month),
        (
            r"(?:(?<=\bon )|(?<=\bby )|(?<=til )|(?<=till )|(?<=\bis )|(?<=day )|(?<=\bto )"
            r"|(?<=from ))the (?P<day>\d\d?(?:st|nd|rd|th))(?=$|[^ a-z-]| [^a-z]| (?:at|and|to|for"
            r"|i|we|so|but|in|with|my|because|then|if|after|before|this|btw|lol|next|though|too|as|or|when|please)\b)",
            _day_of_month,
        ),
        (
            rf"{_PART}(?:{_STEP} )?(?P<name>{any_of([*_MONTHS, *_SEASONS])}){_IN_YEAR}",
            _month_or_season,
        ),
        (
            r"(?:(?<=\bin )|(?<=during )|(?<=since )|(?<=until )|(?<=year )|(?=early|mid|late|the))"
            rf"{_PART}(?P<year>{YEAR}){_NOT_A_QUANTITY}(?!-\d)",
            _calendar_year,
        ),
        (
            r"(?:(?P<weeks>last|this|next) week(?:'s| on|,)? )?"
            rf"(?:(?P<step>{any_of(_STEPS)}|(?:this )?coming) )?{_WEEKDAY}"
            r"(?: (?:of )?(?P<weeks_after>last|this|next) week)?",
            _weekday,
        ),
        (
            rf"{_PART}(?P<step>{any_of(_STEPS)}|the) (?P<unit>weekend|week|month|year)",
            _whole,
        ),
        (
            r"the (?P<unit>weekend|week|month|year) (?:after next|before last)",
            _two_away,
        ),
        (rf"{_COUNT} ?{_UNIT} (?:ago|back)", _ago),
        (rf"in {_COUNT} ?{_UNIT}(?:'? time)?", _ahead),
        (rf"{_COUNT} {_UNIT} from (?:now|today)", _ahead),
        (rf"{_COUNT} (?P<unit>week)s? (?:from|on) {_WEEKDAY}", _weeks_from_weekday),
        (rf"(?P<holiday>{any_of(_HOLIDAYS)}){_IN_YEAR}", _holiday),
        (
            rf"(?:the|these) (?P<way>next|coming|last|past) (?:{_COUNT} |few )?{_UNIT}(?! of\b)",
            _stretch,
        ),
        (
            rf"for (?:another )?(?:{_COUNT}|a few) (?:more )?{_UNIT}(?! now| a | each)",
            _remaining,
        ),
    ]
]
