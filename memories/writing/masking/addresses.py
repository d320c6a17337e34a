"""Street-level home addresses. The city or district stays, and so does a shop's address."""

import re
from collections.abc import Iterator

from memories.writing.masking.cues import CONTEXT, DATA, Found, Kind, Passage

_STREETS = {name: words.split() for name, words in DATA["streets"].items()}
_LOOSE_SUFFIXES = _STREETS["loose_suffixes"]
_SUFFIX = rf"(?P<suffix>{'|'.join(_STREETS['suffixes'] + _LOOSE_SUFFIXES)})\b"
_NAME = (
    rf"(?!(?:{'|'.join(_STREETS['not_names'])}) )"
    r"(?:[a-zà-ÿ][a-zà-ÿ'.-]{0,20}|\d{1,3}(?:st|nd|rd|th))"
)
_UNIT = (
    rf"(?:(?:{'|'.join(_STREETS['units'])})(?![a-z])\.? ?#?|#)(?:\d{{1,5}}[a-z]?|[b-h]\d{{0,4}})\b"
)
_HOUSE = r"\d{1,6}[a-z]?(?:[-/]\d{1,4})?"
_UNITS_AFTER = rf"(?: [ns][ew]\b)?(?:\.?,?\s{_UNIT}){{0,3}}"
_STREET = re.compile(
    rf"(?<![a-z\d$:.])(?:(?:{_UNIT}|\d\d?(?:st|nd|rd|th) floor),? ){{0,3}}(?:no\.? ?)?(?:"
    rf"{_HOUSE},? (?:(?<=\d )on (?=\w+ (?:street|road|avenue)))?"
    rf"(?:(?:{_NAME} ){{1,4}}|the (?=avenue|crescent)){_SUFFIX}"
    rf"|{_HOUSE},? (?:rue|avenue|boulevard) (?:de |du |la |des ){{0,2}}{_NAME}"
    rf"|[a-zà-ÿ-]{{2,25}}(?:straße|strasse|straat|gatan|vej|gasse) {_HOUSE}"
    rf"|(?:calle|avenida|rua) (?:{_NAME} ){{1,3}}{_HOUSE}"
    rf"|p\.? ?o\.? box \d{{1,6}})\b{_UNITS_AFTER}"
)
_HOME_STREET = re.compile(
    r"\b(?:live|lives|living|reside|address|house|home|apartment|flat|moved)(?: is|:)?"
    r"(?: (?P<link>at|on|in|to))? (?P<street>"
    rf"(?:{_NAME} ){{1,3}}{_SUFFIX}(?: {_HOUSE}\b)?{_UNITS_AFTER}|{_UNIT}(?:,? {_UNIT}){{0,2}})"
)
_BARE_HOUSE = (
    rf"(?P<street>{_HOUSE} {_NAME}(?: {_NAME}){{0,2}}?"
    rf"(?=$|[,.\n]| (?:in|and|with)\b| {_UNIT}){_UNITS_AFTER})"
)
_HOME_NUMBER = re.compile(rf"\b(?:(?:live|living|reside) at|address(?: is|:)) {_BARE_HOUSE}")
_ANSWERED_NUMBER = re.compile(rf"(?:it's |its )?{_BARE_HOUSE}")
_POSTCODE = re.compile(r"[a-z ,]{1,30}?\b([a-z]{1,2}\d[a-z\d]? \d[a-z]{2})\b")

_HAN = r"[\u3400-\u9fff]"
_COUNT = r"(?:[a-z]?\d{1,5}[a-z]?|[一二三四五六七八九十百零]{1,5}|[a-z])"
_ESTATE = "|".join(_STREETS["estates"])
_BLOCK = r"号楼|号院|栋|幢|单元|座|楼(?=\d{1,2}(?:单元|门))"
_ROAD = r"[路街巷弄村]|大道|胡同|[一二三四五六七八九\d东南西北中]段|(?<![知味渠频赛通轨跑报])道"
_DOOR = re.compile(
    rf"(?:{_ROAD}|{_ESTATE}) ?{_COUNT}(?:-\d{{1,4}})? ?(?:{_BLOCK}|号(?![线口门出店])|[弄巷组室])"
    rf"|(?<![a-z\d])(?:{_COUNT}期)?{_COUNT} ?(?:{_BLOCK}) ?"
    rf"(?={_COUNT} ?(?:单元|室|楼|层)|\d{{3,4}}(?!\d))"
    rf"|(?:{_ESTATE}) ?\d{{1,3}}-\d{{1,4}}(?:-\d{{1,4}})?"
)
_INSIDE = re.compile(
    rf"(?:[ ,]?(?:{_HAN}{{1,8}}?(?:{_ESTATE}|[城湾府园庭]))?"
    rf" ?{_COUNT} ?(?:{_BLOCK}|[号弄巷室楼层房户期])"
    rf"|(?:(?![的有是在了]){_HAN}){{1,8}}?(?:{_ESTATE})"
    rf"|[ 之-]?\d{{1,4}}(?![\d年月点元块个天岁])){{0,8}}"
)
_BEFORE_A_NAME = re.compile(
    r"[^\u3400-\u9fff]|[在是到住址往至去的了于寄送搬省县镇]|我们?家?|(?<![小社园校])区|(?<!城)市(?!场)"
    rf"|(?:{'|'.join(_STREETS['cities'])})(?![东西南北中]?(?:[路街]|$))"
)
_DOOR_NUMBER = re.compile(r"家的?门牌号?码?[是为:]?(\d[\d-]{1,10})")
_HOME_PLACE = re.compile(
    rf"(?:住在?|家在|搬到了?|[住地]址[是为:]){_HAN}{{2,20}}?"
    rf"(?P<place>(?<![走马网思线公铁条上])[路街巷]|大道|胡同|{_ESTATE})"
    r"(?!附近|旁|对面|那|一带|边|口|的|上|痴)"
)
_BESIDE_A_VENUE = re.compile(
    r"\blives? (?:above|behind|near|next to|by) |住[^,。]{1,12}(?:附近|旁边|对面)"
)
_DESCRIPTION = re.compile(
    "[一这那某][个套间条栋座种]|^(?:[老新]|单身|学生|高档|老旧|酒店式?)$|[每很要想不]"
)


def find_addresses(passage: Passage) -> Iterator[Found]:
    for start, end in (*_english(passage), *_chinese(passage)):
        yield Found(start, end, Kind.ADDRESS)


def _english(passage: Passage) -> Iterator[tuple[int, int]]:
    text = passage.folded
    for match in _STREET.finditer(text):
        home = _is_home(passage, *match.span())
        everyday_word = match["suffix"] in _LOOSE_SUFFIXES
        if home is None and everyday_word:
            home = passage.text[match.start("suffix")].isupper() and match["suffix"] != "park"
        if home is not False:
            yield match.span()
            if postcode := _POSTCODE.match(text, match.end()):
                yield postcode.span(1)
    for match in _HOME_STREET.finditer(text):
        # One lives on a street, but in Notting Hill.
        district = match["suffix"] in _LOOSE_SUFFIXES and match["link"] not in {"on", "at"}
        if not district and _is_home(passage, *match.span("street")):
            yield match.span("street")
    for match in _HOME_NUMBER.finditer(text):
        if _is_home(passage, *match.span("street")):
            yield match.span("street")
    if _asks_for_home(passage) and (answer := _ANSWERED_NUMBER.match(text)):
        yield answer.span("street")


def _chinese(passage: Passage) -> Iterator[tuple[int, int]]:
    text = passage.folded
    if text.isascii():
        return
    for match in _DOOR.finditer(text):
        inside = _INSIDE.match(text, match.end())
        start, end = _name_start(text, match.start()), inside.end() if inside else match.end()
        if _is_home(passage, start, end) is not False:
            yield start, end
    for match in _DOOR_NUMBER.finditer(text):
        yield match.span(1)
    for match in _HOME_PLACE.finditer(text):
        start = _name_start(text, match.start("place"))
        name = text[start : match.start("place")]
        if (
            len(name) >= 2
            and not _DESCRIPTION.search(name)
            and _is_home(passage, start, match.end())
        ):
            yield start, match.end()


def _name_start(text: str, end: int) -> int:
    """Where the name of a road or estate begins: after its district, or after the verb."""
    earliest = max(0, end - 14)
    return max(
        (stop.end() for stop in _BEFORE_A_NAME.finditer(text, earliest, end)), default=earliest
    )


def _is_home(passage: Passage, start: int, end: int) -> bool | None:
    """Whether the nearest cue speaks of a home or of a public place; None without a cue."""
    before = passage.before(start, 60)
    if _BESIDE_A_VENUE.search(before):
        return True
    home, venue = (
        max((cue.end() for cue in CONTEXT[name].finditer(before)), default=0)
        for name in ("home", "venue")
    )
    if venue and (venue >= home or re.fullmatch(r"(?:'s)? address|的?地址", before[venue:home])):
        return False
    if home or _asks_for_home(passage):
        return True
    rest_of_clause = re.split("[,.。;]", passage.folded[end : end + 20])[0]
    return False if CONTEXT["venue"].search(rest_of_clause) else None


def _asks_for_home(passage: Passage) -> bool:
    question = passage.question
    return bool(question) and bool(CONTEXT["home"].search(question) or "you live" in question)
