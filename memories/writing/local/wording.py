"""A statement as a sentence that stands alone, in the user's own words."""

from itertools import pairwise

from memories.language.cues import cue, has, without
from memories.language.folding import fold
from memories.language.terms import HAN
from memories.language.words import words
from memories.writing.local.passages import EDGE, with_subject
from memories.writing.local.statements import Statement

LONGEST = 2000
NEARBY = 40  # characters


def content_of(statement: Statement, message: str) -> str:
    text = _joined(statement, message)
    start = statement.clauses[0].start
    is_corrected = has("correction", message[max(start - NEARBY, 0) : start])
    if is_corrected or has("change", text) or statement.attribute != "detail":
        text = without("old_value", text)
    text = _with_its_subject(text, statement)
    opening = text.split(" ", 1)[0]
    return (text[0].upper() + text[1:] if opening.islower() else text)[:LONGEST]


def _joined(statement: Statement, message: str) -> str:
    first = statement.clauses[0]
    if len(statement.clauses) == 1:
        return first.text
    pieces = [first.text, first.written[len(first.written.rstrip(EDGE)) :]]
    for before, clause in pairwise(statement.clauses):
        gap = message[before.end : clause.start]
        pieces += [" " if gap else "", clause.written]
    return without("trailer", "".join(pieces).rstrip(EDGE))


def _with_its_subject(text: str, statement: Statement) -> str:
    is_chinese = bool(HAN.search(text))
    if statement.about.topic:
        return f"{statement.about.topic}{'：' if is_chinese else ': '}{text}"
    who = str(statement.about.person or "")
    if who and (pronoun := cue("pronoun").search(fold(text))):
        rest = text[pronoun.end() :]
        return text[: pronoun.start()] + who + ("'s" if pronoun["possessive"] else "") + rest
    if statement.head is not statement.clauses[0]:
        return text
    if is_chinese:
        takes_me = statement.about.shares_speaker and words(text)[0].tag[0] in "vpdtc"
        return (who or ("我" if takes_me and "我" not in text else "")) + text
    return with_subject(who, text) if who else text
