"""Turn a short answer into a statement: "Lyon", after "Where do you live?", is "I live in Lyon"."""

import re

from memories.language.clauses import clauses
from memories.language.cues import cue, has, opens_with, rewrites, without
from memories.language.folding import fold
from memories.language.terms import HAN
from memories.language.words import words

LONGEST_ANSWER = 8  # words
MARKS = " ,，.。!！?？~～"
DOUBLED = re.compile(r"\b(in|at|as|to|from|on|years old) \1\b|(岁|在|的|了|叫我?|姓|是|过敏|对)\2")


def last_question(message: str) -> str:
    asked = [c for c in clauses(message[-600:]) if c.endswith(("?", "？", "吗", "呢"))]
    return without("trailer", asked[-1][_lead_in(asked[-1]) :].strip(MARKS)) if asked else ""


def as_statement(answer: str, question: str) -> str:
    """Empty when the words are no answer to the question, or already say it all."""
    answer = without("trailer", answer.strip(MARKS))
    if not question or has("offer", question) or has("evasion", answer):
        return ""
    for cue_name, templates in (("yes", "affirmed"), ("no", "denied")):
        if cue(cue_name).fullmatch(fold(answer)):
            is_open = has("open_ended", question)
            return "" if is_open else _filled(templates, question, answer)
    if cue("no").fullmatch(fold(answer).partition(",")[0]):
        return ""
    answer = without("answer_padding", answer[_lead_in(answer) :])
    if not 0 < len(words(answer)) <= LONGEST_ANSWER or opens_with("speaker", answer):
        return ""
    statement = _filled("open_question", question, answer)
    if statement or (has("closed", question) and not has("open_ended", question)):
        return statement  # a guess that gets neither yes nor no was passed over
    return f"{in_first_person(question)}{'：' if HAN.search(question) else ': '}{answer}"


def is_yes_or_no(text: str) -> bool:
    return any(cue(name).fullmatch(fold(text.strip(MARKS))) for name in ("yes", "no"))


def in_first_person(question: str) -> str:
    for pattern, replacement in rewrites("second_person"):
        question = re.sub(pattern.pattern, replacement, question, flags=re.IGNORECASE)
    return question


def _filled(templates: str, question: str, answer: str) -> str:
    for pattern, template in rewrites(templates):
        if match := pattern.fullmatch(fold(question)):
            spans = (match.span(group + 1) for group in range(pattern.groups))
            parts = (in_first_person(question[start:end]) for start, end in spans)
            return DOUBLED.sub(r"\1\2", template.format(*parts, answer=answer))
    return ""


def _lead_in(text: str) -> int:
    match = cue("lead_in").match(fold(text))
    return match.end() if match else 0
