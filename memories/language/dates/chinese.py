"""Date expressions in Chinese, read after Traditional characters are folded."""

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

_DAYS: dict[str, int] = WORDS["zh"]["days"]
_YEARS: dict[str, int] = WORDS["zh"]["years"]
_SEASONS: dict[str, int] = WORDS["zh"]["seasons"]
_HOLIDAYS: dict[str, list[int]] = WORDS["zh"]["holidays"]
_FIGURES = str.maketrans("零〇一二两三四五六七八九", "001223456789")
_THIRDS = {"初": 0, "上旬": 0, "中旬": 1, "中": 1, "下旬": 2, "底": 2, "末": 2}
_UNITS = {"天": Unit.DAY, "日": Unit.DAY, "月": Unit.MONTH, "年": Unit.YEAR}
_FEW = 3

CUES = re.compile("[天日号周月年晚早夜儿节旦季]|星期|礼拜|五一|国庆")

_NUMERAL = "一二两三四五六七八九十"
_NUMBER = (
    rf"(?<![\d{_NUMERAL}百第])(?:\d{{1,3}}|[二三四五六七八九]?十[一二三四五六七八九]?|[{_NUMERAL}])"
)
_YEAR = (
    rf"(?:(?<!\d)(?P<year>{YEAR}|[一二][九零〇][零〇{_NUMERAL}]{{2}}|\d\d(?=年\d\d?月)) ?年"
    rf"|(?<![以之目提从过失然如])(?P<years>{any_of(_YEARS)})(?!轻|纪|龄))"
)
_STEP = r"(?<![马晚早楼网路身线加以一])(?P<step>上上?|下下?|这|本)一?个?"
_WEEK = "(?:周|星期|礼拜)"
_MONTH_PART = (
    r"(?:的?第(?P<week>[一二三四1-4])周|(?P<third>[上中下]旬|初|底|末|中(?![国文午学心])))?"
)
_DAY = rf"(?P<day>{_NUMBER})"
_NOT_A_LABEL = rf"(?![{WORDS['zh']['numbered_things']}]|公路|[的是]?[鞋衣裤球])"
_AMOUNT = rf"(?P<count>{_NUMBER}|半|几) ?个?(?P<unit>天|日|{_WEEK}|(?<=个)月|年)"


def _number(written: str) -> int:
    tens, ten, ones = written.translate(_FIGURES).partition("十")
    return int(tens or 1) * 10 + int(ones or 0) if ten else int(tens)


def _step(written: str) -> int:
    return written.count("下") - written.count("上")


def _amount(match: re.Match[str]) -> tuple[Unit, int]:
    unit, count = _UNITS.get(match["unit"], Unit.WEEK), match["count"]
    if count == "半":
        halves = {Unit.YEAR: (Unit.MONTH, 6), Unit.MONTH: (Unit.DAY, 15)}
        return halves.get(unit, (Unit.DAY, 0))
    return unit, _FEW if count == "几" else _number(count)


def _narrowed(span: Span | None, match: re.Match[str]) -> Span | None:
    """Apply 初, 底, 第一周 and the like."""
    if span is None:
        return None
    words = match.groupdict()
    if words.get("years"):
        span = replace(span, relative=True)
    if words.get("week"):
        return week_of(span, _number(words["week"]))
    return third_of(span, _THIRDS[words["third"]]) if words.get("third") else span


def _named_day(match: re.Match[str], clock: Clock) -> Span:
    return clock.whole(Unit.DAY, _DAYS[match[0]])


def _in_calendar(match: re.Match[str], clock: Clock) -> Span | None:
    words = match.groupdict()

    def span_in(year: int) -> Span:
        if words.get("holiday"):
            month, day = _HOLIDAYS[words["holiday"]]
            return day_span(date(year, month, day))
        if words.get("day"):
            return day_span(date(year, _number(words["month"]), _number(words["day"])))
        if words.get("month"):
            return month_span(year, _number(words["month"]))
        if words.get("season"):
            return months_span(year, _SEASONS[words["season"]])
        if words.get("half"):
            return months_span(year, 1 if words["half"] == "上" else 7, months=6)
        return year_span(year)

    if re.search("[农阴旧]历", match.string[max(0, match.start() - 4) : match.start()]):
        return None
    written = clock.today.year + _YEARS[words["years"]] if words["years"] else None
    if words["year"]:
        written = _number(words["year"])
        if written < 100:
            written += 2000 if written <= clock.today.year % 100 + 10 else 1900
    return _narrowed(clock.in_year(written, span_in), match)


def _day_of_month(match: re.Match[str], clock: Clock) -> Span | None:
    step = match.groupdict().get("step")
    return clock.day_of_month(_number(match["day"]), _step(step) if step else None)


def _bare_day(match: re.Match[str], clock: Clock) -> Span | None:
    """A number with 号 is more often a label than a day, so its sentence must treat it as one."""
    before = match.string[max(0, match.start() - 4) : match.start()]
    after = match.string[match.end() : match.end() + 4]
    if re.search("(?:[路街巷弄道穿排挂月#a-z.-]|[码号衣鞋]是?|[历月]\\S{0,2}) ?$", before):
        return None
    timed = re.match(
        "[要去到有就才前回出考开发交还搬入面结上下晚早中那见的]|之前|以前|为止|请假|体检|复[查诊]",
        after,
    )
    return (
        _day_of_month(match, clock)
        if timed or re.search("(?:[到至于]|定在|[试议期间礼术班]是)$", before)
        else None
    )


def _weekday(match: re.Match[str], clock: Clock) -> Span | None:
    name = match["weekday"]
    weekday = 6 if name in "日天" else _number(name) - 1
    if match["step"]:
        return clock.weekday(weekday, _step(match["step"]))
    return clock.coming(lambda weeks: clock.weekday(weekday, weeks))


def _weekend(match: re.Match[str], clock: Clock) -> Span | None:
    if step := _step(match["step"] or ""):
        return clock.whole(Unit.WEEKEND, step)
    return clock.coming(lambda weeks: clock.whole(Unit.WEEKEND, weeks))


def _whole(match: re.Match[str], clock: Clock) -> Span | None:
    unit = _UNITS.get(match["unit"], Unit.WEEK)
    return _narrowed(clock.whole(unit, _step(match.groupdict().get("step") or "")), match)


def _away(match: re.Match[str], clock: Clock) -> Span | None:
    unit, count = _amount(match)
    if match["count"] == "几":
        return clock.stretch(unit, -2 * count if match[0].endswith("前") else 2 * count)
    if match[0].endswith("前"):
        return clock.away(unit, -count)
    # In a story about the past, 三天后 counts from an earlier event.
    return (
        None if clock.tense is Tense.PAST and match[0].endswith("后") else clock.away(unit, count)
    )


def _stretch(match: re.Match[str], clock: Clock) -> Span:
    unit, count = _amount(match)
    way = match["way"]
    if way == "前":
        count *= 2  # 前两天 is "the other day".
    # 这几天 runs on for some days, but 这两年 looks back, as any 这 does in a query.
    back = way in {"过去", "最近", "近", "前"} or (
        way == "这" and (clock.asking or unit in {Unit.MONTH, Unit.YEAR})
    )
    return clock.stretch(unit, -count if back else count)


def _stay(match: re.Match[str], clock: Clock) -> Span | None:
    """A stay counts from today, unless the sentence says when else it is."""
    before = match.string[max(0, match.start() - 20) : match.start()]
    if clock.tense is Tense.PAST or re.search("[天日号周月年每)]|星期|礼拜", before):
        return None
    return clock.stretch(*_amount(match))


_MONTH = rf"(?P<month>{_NUMBER}) ?月"
RULES: list[Rule] = [
    (re.compile(pattern), resolver)
    for pattern, resolver in [
        (
            rf"(?<![以之目提然最如说证聪发])(?:{any_of(_DAYS)})(?<!后天(?=[性的养努形]))(?!(?<=[前后]天)天(?!气))"
            "|(?<=[说发])[昨今明]天",
            _named_day,
        ),
        (
            rf"(?:{_YEAR}的? ?)?{_MONTH} ?{_DAY}(?: ?[日号]|(?![\d个次天元块万千百岁点%.]))",
            _in_calendar,
        ),
        (
            rf"(?:{_YEAR}的? ?)?{_MONTH}(?![饼亮子薪租付供卡嫂]|一次)份?{_MONTH_PART}",
            _in_calendar,
        ),
        (
            rf"(?:{_YEAR}的?)?(?<![\d{_NUMERAL}周期拜])(?P<holiday>{any_of(_HOLIDAYS)})(?![\d{_NUMERAL}起直定])",
            _in_calendar,
        ),
        (
            rf"{_YEAR}(?:的?(?P<season>[春夏秋冬])[天季]|(?P<half>[上下])半年|年?(?P<third>[初底末]))?",
            _in_calendar,
        ),
        (rf"{_STEP}月的?{_DAY}[日号]", _day_of_month),
        (rf"{_DAY} ?号{_NOT_A_LABEL}", _bare_day),
        (rf"(?<=[日号][到至~-]){_DAY}[日号]", _day_of_month),
        (
            rf"(?:{_STEP}|(?<![\d{_NUMERAL}]))(?:{_WEEK}的?)?{_WEEK}(?P<weekday>[一二三四五六日天1-7])"
            r"(?![次个遍趟共些般\d]|直(?![播接])|天|(?<=一)(?:定|起(?!床))|(?<=天)气)",
            _weekday,
        ),
        (rf"(?:{_STEP})?周末", _weekend),
        (
            rf"{_STEP}(?P<unit>{_WEEK}(?![围边期年岁])|月(?![饼亮子光]))份?{_MONTH_PART}",
            _whole,
        ),
        (
            rf"(?<![\d{_NUMERAL}个])(?P<unit>月|年)(?P<third>[底末]|初(?![一二三中]))",
            _whole,
        ),
        (rf"(?<!月){_AMOUNT}[之以]?[前后]", _away),
        (rf"(?:再过|还有|(?<![\u3400-\u9fff])过|(?<=我)过){_AMOUNT}", _away),
        (rf"(?:待|呆|出差|休假|请假|暂住){_AMOUNT}(?![了多前后])", _stay),
        (
            rf"(?P<way>接下来|未来|今后|过去|最近|这|(?<![提之以目试术发婚节假赛期经产])前(?=[两几]天)|还要[待住呆]|近)的?{_AMOUNT}",
            _stretch,
        ),
    ]
]
