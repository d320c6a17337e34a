"""Passwords, keys, tokens and seed phrases."""

import re
from collections.abc import Iterator

from memories.writing.masking.cues import ORDINARY_WORDS, Found, Kind, Passage

_KNOWN_KEY = re.compile(
    r"(?<![A-Za-z0-9_-])(?:"
    r"(?:sk|rk)[-_](?=[a-z_-]{0,30}[A-Z0-9])[\w-]{16,}|(?:gh[pousr]|github_pat|hf|npm|whsec|gsk|shpat)_(?=[a-z_]{0,30}[A-Z0-9])\w{20,}"
    r"|(?:glpat|xox[abeprs]|xapp|pypi)-(?=[a-z-]{0,30}[A-Z0-9])[\w-]{16,}|(?:AKIA|ASIA|LTAI|AKID)[A-Za-z0-9]{12,}"
    r"|AIza[\w-]{30,}|ya29\.[\w-]{20,}|SG\.[\w-]{16,}\.[\w-]{16,}|\d{8,10}:AA[\w-]{30,}"
    r"|eyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]*"
    r")"
    r"|-----BEGIN [A-Z ]{0,20}PRIVATE KEY[A-Z ]{0,10}-----"
    r"(?:(?:[^-]|-(?!----))*+-----END [A-Z ]{1,40}-----|(?:\s*[\w+/=]{16,})*)",
    re.ASCII,
)
_URL_PASSWORD = re.compile(r"://[^\s:/@]{0,64}:([^\s/\x00]{1,128})@")
_LOGIN_PAIR = re.compile(
    r"(?:login|credentials|creds|password|[账帐]号和?密码)(?: details)?(?: is| are|:|是)? ?"
    r"[\w.@+-]{2,60} ?(?:/| and ) ?"
)
_QUOTED = re.compile(r"[\"'“‘「『`]([^\"'”’」』`\n\x00]{1,200})[\"'”’」』`]")
_TOKEN = re.compile(r"[!-~]+")
_LINK = re.compile(
    r"[\"'*]{0,2}(?: (?:for|to|of|on|at|i use|i set)(?: [^\s\x00]{1,30}){0,4}?)??"
    r"(?P<verb>\s{0,3}(?:=>?|:)|,? (?:it's|its|it is)\b|'s\b| -(?= )"
    r"| (?:is|was|are|will be|should be|(?:has been |was |is )?(?:changed|set|reset) to|to|as)\b"
    r"(?: (?:now|still|just|actually|probably|literally))?:?"
    r"|[^\s\d,。!-~\x00]{0,6}?(?:[是为系]|[改换设][置定]?[成为了])了?:?)\s{0,3}"
)
_BARE_LINK = re.compile(r"[ ,(]{0,2}(?=[^\W_]|[\"“「@#!$])")
_NAMED_AFTER = re.compile(
    r"(?<![!-~])([!-~]{4,64}?),? ?(?:(?:is|as|that's|thats) (?:my|the|our) (?:[a-z-]{1,12} ){0,2}"
    r"|这?就?是我[^\s,。]{0,6})$"
)
_CODE = re.compile(
    r"[a-z_][\w.]*[(\[](?:$|[)\"'a-z_])|(?:self|os|request|settings|config|process|args|user|form)\."
    r"|\$\{|\$[a-z_]+$|\{|<|%s|[*x.•]+$|https?:|[~.]?/[a-z]+/|your[_-]|[a-z_]*(?:password|token|key)$"
)
_MEASURE = re.compile(r"\d{1,3}(?:-\w+|\+|st|nd|rd|th|x)?|2fa|(?:sha|md|aes|wpa|utf|base)-?\d+")
_EMAIL = re.compile(r"[\w.+-]+@[\w-]+\.(?:com|org|net|cn|edu|io|co\.uk)")
_INFLECTED = re.compile(r"[a-z-]*(?:ed|ing|ly|able|ible|ive|ful|less)")
_WORDS = re.compile(r"[a-z]{2,20}(?: [a-z]{2,20}){0,7}")
_CLAUSE_END = re.compile(
    r"$|[\n,.;!)。]|[\u3400-\u9fff]| (?:and|but|so|if|btw|lol|please|for|now)\b"
)
_CLOSING_NUMBER = re.compile(r" \d{1,8}\b")
_CHINESE_PASSWORD = re.compile(r"[\u3400-\u9fff]{2,8}[!-+\--~]{0,20}(?=$|[\s,。])")
_CHINESE_REMARK = re.compile(
    "[我你他她的不没错对啥吗呢吧么多哪几个很太最要必空否了位]|什|生日|默认|初始|数字|字母|手机|正确|一样|随机|明文|加密"
)
_SEED = re.compile(
    r"(?<![a-z])(?:(?:\d\d?[.)]? ?)?[a-z]{3,8}(?:[\s,、]{1,3}|(?![a-z]))){11,23}"
    r"(?:\d\d?[.)]? ?)?[a-z]{3,8}(?![a-z])|(?:[\u3400-\u9fff] ){11,23}[\u3400-\u9fff]"
)
_RECOVERY_CODES = re.compile(
    r"(?:[\s,]{0,2}(?=[a-z-]{0,12}\d)[a-z\d]{4,6}(?:-[a-z\d]{4,6}){1,5}\b)+"
)
_ANSWER_OPENING = re.compile(
    r"\s*(?:(?:sure|ok|okay|yes|yeah|好的?|嗯)[, ]{1,2})?(?:it's |its |it is |就?是)?"
)
_FOLLOW_UP = re.compile(
    r"[^\x00\n]{0,40}?(?:\b(?:new|old) one is|\bit's|\bit (?:is|was|to)|新的是|改成了?) ?"
)


def find_credentials(passage: Passage) -> Iterator[Found]:
    for match in _KNOWN_KEY.finditer(passage.text):
        yield Found(*match.span(), Kind.KEY)
    for match in _URL_PASSWORD.finditer(passage.folded):
        if not _CODE.match(match[1]):
            yield Found(*match.span(1), Kind.PASSWORD)
    for match in _LOGIN_PAIR.finditer(passage.folded):
        if span := _value_at(passage, match.end(), Kind.PASSWORD, stated=False):
            yield Found(*span, Kind.PASSWORD)
    covered = 0
    for label in passage.labels:
        if label.start < covered:
            continue
        if label.kind is Kind.SEED:
            span = _seed_phrase(passage, label.end)
        elif label.kind is Kind.CODE:
            link = _LINK.match(passage.folded, label.end)
            codes = link and _RECOVERY_CODES.match(passage.folded, link.end())
            span = codes.span() if codes else None
        elif label.kind in {Kind.PASSWORD, Kind.KEY}:
            span = _value_after(passage, label) or _value_before(passage, label)
        else:
            continue
        if span:
            covered = span[1]
            yield Found(*span, label.kind)
    yield from _answers(passage)


def _value_after(passage: Passage, label: Found) -> tuple[int, int] | None:
    text = passage.folded
    if passage.before(label.start, 1) in {"{", "<"}:  # A template's variable.
        return None
    if link := _LINK.match(text, label.end):
        # "Password to ..." gives a value only after a verb such as "change".
        changing = re.search("chang|set|updat|use", passage.before(label.start, 30))
        stated = link["verb"] not in {" to", " as"} or bool(changing)
        if span := _value_at(passage, link.end(), label.kind, stated=stated):
            return span
    for pattern in (_BARE_LINK, _FOLLOW_UP):
        link = pattern.match(text, label.end)
        if link and (span := _value_at(passage, link.end(), label.kind, stated=False)):
            return span
    return None


def _value_before(passage: Passage, label: Found) -> tuple[int, int] | None:
    match = _NAMED_AFTER.search(passage.folded, max(0, label.start - 100), label.start)
    if match and _looks_secret(passage.text[slice(*match.span(1))], match[1], label.kind):
        return match.span(1)
    return None


def _value_at(passage: Passage, start: int, kind: Kind, *, stated: bool) -> tuple[int, int] | None:
    """The secret at `start`. Plain words count only where the sentence `stated` a password."""
    text = passage.folded
    worded = stated and kind is Kind.PASSWORD
    if quoted := _QUOTED.match(text, start):
        value = quoted[1]
        literal = worded and value not in ORDINARY_WORDS and not _CODE.match(value)
        if literal or (
            " " not in value and _looks_secret(passage.text[slice(*quoted.span(1))], value, kind)
        ):
            return quoted.span(1)
        return None
    if (span := _token_at(passage, start)) and _looks_secret(
        passage.text[slice(*span)], text[slice(*span)], kind
    ):
        return span
    return _plain_password(text, start) if worded else None


def _token_at(passage: Passage, start: int) -> tuple[int, int] | None:
    token = _TOKEN.match(passage.folded, start, start + 1000)
    if token is None:
        return None
    # Full-width punctuation ends a clause, and "&name=" starts a URL's next parameter.
    stop = re.search(r"[，；？（）]|！(?=.)|&\w{1,30}=", passage.text[start : token.end()])
    if passage.folded.startswith(("年", "位", "元", "次"), token.end()) and token[0].isdigit():
        return None
    value = token[0][: stop.start()] if stop else token[0]
    return start, start + len(value.rstrip(".,;:?)\"'}"))


def _looks_secret(written: str, folded: str, kind: Kind) -> bool:
    if len(folded) < 4 or _CODE.match(folded) or _MEASURE.fullmatch(folded):
        return False
    has_digit = any(character.isdigit() for character in folded)
    mixed_case = bool(re.search("[a-z][A-Z]", written))
    if kind is Kind.KEY:
        return len(folded) >= 10 and (has_digit or (mixed_case and len(folded) >= 20))
    if _EMAIL.fullmatch(folded) or re.fullmatch(r"\d{4}-\d\d-\d\d", folded):
        return False
    symbol = re.search(r"[@#$%^&*_+~!]", folded.rstrip("!").strip("*_"))
    return has_digit or mixed_case or bool(symbol)


def _plain_password(text: str, start: int) -> tuple[int, int] | None:
    """A word, or a few, that fill the rest of the clause and say nothing about a password."""
    if chinese := _CHINESE_PASSWORD.match(text, start):
        remark = _CHINESE_REMARK.search(chinese[0]) and not re.search(r"\d{3}", chinese[0])
        return None if remark else chinese.span()
    phrase = _WORDS.match(text, start)
    if phrase is None:
        return None
    words: list[str] = []
    for word in phrase[0].split():
        words.append(word)
        end = start + len(" ".join(words))
        if number := _CLOSING_NUMBER.match(text, end):
            end = number.end()
        if _CLAUSE_END.match(text, end) and not re.match(r"\.\w", text[end : end + 2]):
            remarks = [w for w in words if w in ORDINARY_WORDS or _INFLECTED.fullmatch(w)]
            literal = words == ["password"] or len(remarks) <= len(words) // 4
            return (start, end) if literal and end - start >= 4 else None
    return None


def _seed_phrase(passage: Passage, start: int) -> tuple[int, int] | None:
    link = _LINK.match(passage.folded, start) or re.compile(r"\s*").match(passage.folded, start)
    phrase = link and _SEED.match(passage.folded, link.end())
    if not phrase:
        return None
    first_words = re.findall("[a-z]+", phrase[0])[:12]
    return phrase.span() if sum(word in ORDINARY_WORDS for word in first_words) <= 4 else None


def _answers(passage: Passage) -> Iterator[Found]:
    opening = _ANSWER_OPENING.match(passage.folded)
    start = opening.end() if opening else 0
    if Kind.SEED in passage.asked and (span := _seed_phrase(passage, start)):
        yield Found(*span, Kind.SEED)
    for kind in (Kind.PASSWORD, Kind.KEY):
        if kind not in passage.asked:
            continue
        if passage.folded[start:][:1].isascii() and (
            span := _value_at(passage, start, kind, stated=True)
        ):
            yield Found(*span, kind)
        for token in _TOKEN.finditer(passage.folded):
            labelled = any(
                label.kind is Kind.HARMLESS for label in passage.labels_before(token.start(), 1)
            )
            if not labelled and (span := _value_at(passage, token.start(), kind, stated=False)):
                yield Found(*span, kind)
