"""Card, account and identity numbers, PINs and one-time codes."""

import re
from collections.abc import Iterator
from itertools import pairwise

from memories.writing.masking.cues import BLANK, Found, Kind, Passage
from memories.writing.masking.formats import compact, fits, likely_kind, proven_kind

_SPOKEN = str.maketrans("零〇幺一二三四五六七八九", "001123456789")
_SPOKEN_RUN = re.compile("[零〇幺一二三四五六七八九]{4,}")
_GLUED_LABEL = re.compile(r"(?<![a-z\d])(?:card|cvv|cvc|pin|otp|ssn|number|is|no|id|sfz)(?=\d{3})")
_NOT_A_WORD = r"(?!is|my|no|to|at|on|of|in|or|id|as|be|by|it|me|us|dl|cc|pw|ni|qq|[as] )"
_IBAN = r"[a-z]{2}\d\d [a-z\d]{4}(?: (?=[a-z]{0,3}\d)[a-z\d]{1,4}){2,7}"
_NATIONAL_INSURANCE = _NOT_A_WORD + r"[a-z]{2} ?\d\d ?\d\d ?\d\d ?[a-d]"
_SERIES = _NOT_A_WORD + r"[a-z]{1,2} (?=\d{7,8}(?!\d))|[a-z]-"
_GROUPED = (
    r"[a-z]{0,8}\d[a-z\d]{0,40}"
    r"(?:(?: {1,2}| ?- ?|[.\t\n·])\d{1,20}[a-z]?(?![a-z\d]|[/:]\d)){0,20}(?: ?\([\da]\)|[ -]x)?"
)
_NUMBER = re.compile(
    rf"(?<![a-z\d])(?:{_IBAN}|{_NATIONAL_INSURANCE}|(?:{_SERIES})?{_GROUPED})(?![a-z\d])"
)
_GROUP = re.compile(r"\S+")
_DATE = re.compile(r"(?:19|20)\d\d[-.]\d\d?[-.]\d\d?|\d\d?[-.]\d\d?[-.](?:19|20)\d\d")
_COMPACT_DATE = re.compile(r"20[0-4]\d[01]\d[0-3]\d|[0-3]\d[0-3]\d20[0-4]\d")
_DECIMAL = re.compile(r"\d+[.x]\d+|(?:\d{1,3}(?:\.\d{1,3})?\s+)*\d{1,3}\.\d{1,3}(?:\s+[\d.]{1,7})*")
_PHONE = re.compile(r"(?:86[ -]?)?1[3-9]\d[ -]?\d{4}[ -]?\d{4}|\d{3}[-.]\d{3}[-.]\d{4}")
_AMOUNT_BEFORE = re.compile(r"(?:[$¥€£] ?|(?<![\u3400-\u9fff])\+)$")
_AMOUNT_AFTER = re.compile(
    r" ?(?:[元块万年月点%@]|多|美元"
    r"|(?:dollars|usd|rmb|yuan|euros?|pounds|times|characters|digits|lines|years|days|meters)\b)"
)
# What may stand between a label and its number: "is", "：", "for my phone is", "改成了".
_DIRECT_GAP = re.compile(
    r"(?:[\s:=#.,'\"“「(>*-]|is|are|was|s\b|it|reads|says|now|be|should|changed|set|to|as|here|number"
    r"|no|new|[是为系啊呀呢的了就]|号码?|如下|[改换设][置定]?[成为]){0,10}"
    r"|[^\d.?!。\x00]{1,40}(?:\bis|\bwas|'s|:|是|为)[\s:'\"“]{0,3}"
)
_NAMED_AFTER = re.compile(
    r"[\s,(-]{0,3}(?:(?:(?:that|this|it|which)(?:'s|s| is)|is|as) (?:my|the|our|your|his|her) "
    r"(?:[a-z]{1,12} ){0,2}|(?:这|那|这个)?就?[是为系][^,。\d]{0,8})|\s?\("
)
_FOR_MY = re.compile(r"\b(?:for|on|to) (?:my|the|our|this) $")
_FOR_AN_ORDER = re.compile(r"\b(?:this|card|one) for (?:\w+ ){1,2}orders?: ?$")
_LIST_GAP = re.compile(r"[\s,/、]{0,3}(?:and|or|和|跟|还有|或者?|以及)?\s{0,2}")
_EXPIRY_THEN_CODE = re.compile(r"[^\d\x00]{1,16}\d\d?/\d\d(?:\d\d)?[\s,|]{1,3}(\d{3,4})(?!\d)")
_NO_OTHER_NUMBER = re.compile(r"[^\d\x00]{0,35}")
_LOOSE_REACH = 70
_LONGEST_GROUP = 10
_NEEDS_DIRECT_LABEL = {Kind.CVV, Kind.PIN, Kind.CODE, Kind.PASSWORD}


def find_numbers(passage: Passage) -> Iterator[Found]:
    text = _SPOKEN_RUN.sub(lambda run: run[0].translate(_SPOKEN), passage.folded)
    text = _GLUED_LABEL.sub(lambda label: " " * len(label[0]), text)
    previous = None
    for run in _NUMBER.finditer(text):
        for start, end in _split(run):
            written = text[start:end]
            if len(written) < 3 or _is_a_quantity(passage, start, end, written):
                continue
            kind = _listed(passage, previous, start, written) or _kind_of(
                passage, start, end, written
            )
            if kind is None:
                continue
            previous = Found(start, end, kind)
            if kind is not Kind.HARMLESS:
                yield previous
            if kind is Kind.CARD and (code := _EXPIRY_THEN_CODE.match(text, end)):
                yield Found(*code.span(1), Kind.CVV)


def _split(run: re.Match[str]) -> Iterator[tuple[int, int]]:
    """Spaces both group one number and part two. The lengths of the groups tell which."""
    groups = list(_GROUP.finditer(run.string, *run.span()))
    start, length = run.start(), 0
    for group, following in pairwise(groups):
        length += len(group[0])
        whole_group = max(len(group[0]), len(following[0])) > _LONGEST_GROUP
        second_card = length == 16 and run.end() - following.start() > 16 and run[0][0].isdigit()
        if (whole_group and following[0] not in {"x", "-"}) or second_card:
            yield start, group.end()
            start, length = following.start(), 0
    yield start, run.end()


def _proven(written: str) -> Kind | None:
    """An expiry date or a security code may trail a card, in the same grouping."""
    card_ends = (end for end in range(17, min(len(written), 24)) if written[end] == " ")
    return next(filter(None, (proven_kind(written[:end]) for end in (None, *card_ends))), None)


def _is_a_quantity(passage: Passage, start: int, end: int, written: str) -> bool:
    if _DATE.fullmatch(written) or _DECIMAL.fullmatch(written):
        return True
    if _AMOUNT_BEFORE.search(passage.before(start, 2)):
        return True
    return len(written) < 12 and bool(_AMOUNT_AFTER.match(passage.folded, end))


def _kind_of(passage: Passage, start: int, end: int, written: str) -> Kind | None:
    """Evidence from strongest to weakest: own label, checksum, nearby label, question, shape."""
    if label := _own_label(passage, start, end, written):
        return label
    answers = _answered(passage, written)
    if answers is Kind.HARMLESS:
        return answers
    if proven := _proven(written):
        return proven
    if _PHONE.fullmatch(written):
        return None
    return _nearby_label(passage, start, end, written) or answers or likely_kind(written)


def _own_label(passage: Passage, start: int, end: int, written: str) -> Kind | None:
    labels = [
        label
        for label in passage.labels_before(start, 3)
        if _DIRECT_GAP.fullmatch(passage.folded, label.end, start)
    ]
    if labels and labels[0].kind is Kind.HARMLESS:
        # "The PIN for my phone is 4821" names a PIN, although "phone" is nearer.
        qualifies = len(labels) > 1 and _FOR_MY.search(passage.before(labels[0].start, 12))
        # "Use this for my order: ..." does not give the order's number.
        purpose = _FOR_AN_ORDER.search(passage.before(start, 30)) and fits(Kind.CARD, written)
        if qualifies or purpose or (start - labels[0].end > 16 and proven_kind(written)):
            del labels[0]
    kinds = [label.kind for label in labels]
    after = passage.label_after(end)
    if after and _NAMED_AFTER.fullmatch(passage.folded, end, after.start):
        kinds.append(after.kind)
    for kind in kinds:
        if kind is Kind.HARMLESS:
            return kind
        # Many services use a phone number as the account's name.
        if fits(kind, written) and not (kind is Kind.ACCOUNT and _PHONE.fullmatch(written)):
            return kind
    return None


def _nearby_label(passage: Passage, start: int, end: int, written: str) -> Kind | None:
    if len(compact(written)) < 8 or _COMPACT_DATE.fullmatch(written):
        return None
    labels = [
        label
        for label in passage.labels_before(start, 3)
        if start - label.end <= _LOOSE_REACH and BLANK not in passage.folded[label.end : start]
    ]
    after = passage.label_after(end)
    if after and _NO_OTHER_NUMBER.fullmatch(passage.folded, end, after.start):
        labels.append(after)
    for label in labels:
        if label.kind is Kind.HARMLESS:
            return likely_kind(written) or label.kind
        if label.kind not in _NEEDS_DIRECT_LABEL and fits(label.kind, written):
            return label.kind
    return None


def _answered(passage: Passage, written: str) -> Kind | None:
    secret = next((kind for kind in passage.asked if fits(kind, written)), None)
    return secret or (Kind.HARMLESS if set(passage.asked) == {Kind.HARMLESS} else None)


def _listed(passage: Passage, previous: Found | None, start: int, written: str) -> Kind | None:
    """The second number of a list: another of the same kind, or the next one that was named."""
    if previous is None or not _LIST_GAP.fullmatch(passage.folded, previous.end, start):
        return None
    if len(written) == previous.end - previous.start:
        return previous.kind
    match passage.labels_before(previous.start, 2):
        case [second, first] if _LIST_GAP.fullmatch(passage.folded, first.end, second.start):
            return second.kind if fits(second.kind, written) else None
    return None
