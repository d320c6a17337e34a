"""Sentences and clauses, as exact substrings, also of text that has no punctuation."""

import re
from collections.abc import Iterable, Iterator, Set
from itertools import pairwise

from memories.language.cues import Span, cue
from memories.language.folding import fold
from memories.language.words import words

LONGEST = 400  # a run with no boundary is cut here, so that a model reads all of it
ENCLOSED = re.compile(
    r'"[^"\n]{1,300}"|“[^“”\n]{1,300}”|「[^「」\n]{1,300}」|《[^《》\n]{1,80}》'
    r"|\([^()\n]{1,120}\)|(?<![a-z0-9])'[^'\n]{1,300}'(?![a-z0-9])|https?://[!-~]*[\w/]"
)
SENTENCE_END = re.compile(r"[。!?]+[”\")]*|(?<!\.)\.+[”\")]*(?=\s|$|[\u3400-\u9fff])|\n")
PAUSE = re.compile(
    r";|:(?![\d/])|—+|…+|~+(?!\d)| --? |(?<=[\u3400-\u9fff\]]) (?=[\u3400-\u9fff])"
    r"|(?<=[\u3400-\u9fff])[a-z0-9@.-]{1,40} (?=[\u3400-\u9fff])"
    r"|(?<=[\u3400-\u9fff”》」),\]]),(?! )|,(?= ?[\u3400-\u9fff])"
)
PUNCTUATION = re.compile(r"[,;。]|[.!?]$")
# After any other one-character word, such as 给 or 跟, a Chinese pronoun is an object.
CLOSING_TAGS = ("n", "m", "q", "ul", "y", "a", "Number")


def sentences(text: str) -> list[str]:
    return [text[start:end] for start, end in sentence_spans(text)]


def clauses(text: str) -> list[str]:
    return [part[start:end] for part in sentences(text) for start, end in clause_spans(part)]


def sentence_spans(text: str) -> list[Span]:
    plain = _plain(text)
    ends = (
        end.end()
        for end in SENTENCE_END.finditer(plain)
        if not cue("abbreviation").search(plain, max(end.start() - 6, 0), end.end())
    )
    return [piece for span in _between(text, ends) for piece in _bounded(text, span)]


def clause_spans(sentence: str) -> list[Span]:
    """A condition stays with its consequence, and a mere "by the way" with what it leads into."""
    plain = _plain(sentence)
    cuts = {pause.end() for pause in PAUSE.finditer(plain)}
    cuts |= {start.end() for start in cue("clause_start").finditer(plain)}
    if not PUNCTUATION.search(plain.rstrip("。?")):
        cuts |= set(_run_on_starts(plain, cuts))
    spans: list[Span] = []
    is_open = False
    for start, end in _between(sentence, sorted(cuts)):
        piece = plain[start:end].rstrip(" ,;.。!")
        lead_in = cue("lead_in").match(piece)
        rest = piece[lead_in.end() :] if lead_in else piece
        if spans and (is_open or cue("dependent").match(rest)):
            start = spans.pop()[0]
        spans.append((start, end))
        is_open = not rest or bool(cue("subordinate").search(rest))
    return spans


def _plain(text: str) -> str:
    """Folded text in which nothing quoted or bracketed looks like a boundary."""
    return ENCLOSED.sub(lambda m: m[0][0] + "x" * (len(m[0]) - 2) + m[0][-1], fold(text))


def _run_on_starts(plain: str, cuts: Set[int]) -> Iterator[int]:
    last = 0
    for before, word in pairwise(words(plain)):
        last = word.start if word.start in cuts else last
        is_latin = word.text.isascii()
        if (
            word.start - last >= (10 if is_latin else 4)
            and len(plain) - word.start >= 4
            and cuts.isdisjoint(range(word.start + 1, word.start + 4))
            and cue("run_on_start").match(plain, word.start)
            and not cue("linking").fullmatch(before.text)
            and (len(before.text) > 1 or before.tag.startswith(CLOSING_TAGS))
        ):
            last = word.start
            yield last


def _between(text: str, cuts: Iterable[int]) -> Iterator[Span]:
    for start, end in pairwise([0, *cuts, len(text)]):
        piece = text[start:end]
        if piece.strip():
            yield end - len(piece.lstrip()), start + len(piece.rstrip())


def _bounded(text: str, span: Span) -> Iterator[Span]:
    start, end = span
    while end - start > LONGEST:
        window = text[start : start + LONGEST]
        pause = max(map(window.rfind, ",，;；"))
        cut = (pause if pause > LONGEST // 2 else window.rfind(" ", LONGEST // 2)) + 1 or LONGEST
        yield from ((start + a, start + b) for a, b in _between(window[:cut], ()))
        start += cut
    yield from ((start + a, start + b) for a, b in _between(text[start:end], ()))
