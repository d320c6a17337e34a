"""Cut messages into classified clauses, and leave out those that are not the user's testimony."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import groupby, takewhile

from memories.language.clauses import clause_spans, sentence_spans
from memories.language.cues import cue, has, opens_with, rewrites, without
from memories.language.folding import fold
from memories.language.terms import terms
from memories.language.words import NAME_TAGS, Word, words
from memories.writing.local.answers import as_statement, is_yes_or_no, last_question
from memories.writing.local.classifier import INTENTS, Reading, read
from memories.writing.masking import is_masked, without_placeholders
from memories.writing.proposals import Utterance

# Fenced code and lines quoted from an e-mail or chat.
PASTED = re.compile(r"```.*?(?:```|\Z)|^>[^\n]*", re.DOTALL | re.MULTILINE)
QUOTED = re.compile(r"""["“「'].{8,}["”」']\W*$""")
ENTIRELY_QUOTED = re.compile(r'\s*["“]([^"“”]+)["”]\s*')
QUOTATION = re.compile(r"""["“「].{6,}["”」]|(?<!\w)'.{6,}'(?!\w)""")
BULLET = re.compile(r"(?:[-*•]|\d{1,2}[.)、])\s+")
EDGE = " \t,，;；:：.。!！~～、—…-"
TASKS = ("request", "question", "frame")


@dataclass
class Clause:
    start: int  # in the message, lead-in and punctuation included
    end: int
    sentence: int
    written: str
    text: str  # as it would read in a memory
    is_answer: bool = False
    reading: Reading = field(init=False)

    @cached_property
    def words(self) -> list[Word]:
        return words(self.text)

    @property
    def names_something(self) -> bool:
        tags = (*NAME_TAGS, "Number", "t")
        return has("naming", self.text) or any(word.tag in tags for word in self.words)

    @cached_property
    def leans_back(self) -> bool:
        """As "I got it in May" does: it means nothing without what came before."""
        found = cue("leaning").match(fold(self.text))
        if not found or self.is_answer:
            return False
        before = [word for word in self.words if word.end <= found.end()]
        return len(terms(found[0])) <= 3 and all(word.tag not in NAME_TAGS for word in before)

    @property
    def thing(self) -> str:
        """What it ends on, if that is a belonging or a name: the next "it" stands for that."""
        if own := cue("own_thing").search(fold(self.text)):
            return self.text[slice(*own.span())]
        spoken = [word for word in self.words if word.tag != "Mark"]
        name = list(takewhile(lambda word: word.tag == "Name", reversed(spoken)))
        return self.text[name[-1].start : name[0].end] if name else ""

    @cached_property
    def asks(self) -> bool:
        """A question states nothing, though "could you always ..." is a standing instruction."""
        is_about_self = opens_with("speaker", self.text) and not self.text.isascii()
        is_exempt = self.is_answer or is_about_self or has("standing", self.text)
        return not is_exempt and has("asks", self.text)

    @property
    def worth(self) -> float:
        return 0.0 if self.asks or _is_frame(self) else self.reading.worth

    @property
    def is_task(self) -> bool:
        return self.asks or self.reading.chance(*TASKS) >= 0.5

    @property
    def intent(self) -> str:
        """What it says about memory itself. Nothing is forgotten without a word for forgetting."""
        if opens_with("asks_to_forget", self.text):  # the fact that follows would outweigh it
            return "forget"
        intent = self.reading.best("label", INTENTS)
        is_worded = intent != "forget" or has("erasing", self.text)
        return intent if is_worded and self.reading.chance(*INTENTS) >= 0.5 else ""

    @property
    def is_declarative(self) -> bool:
        """Whether it could be a detail of the clause next to it."""
        unreal = self.reading.chance(*TASKS, *INTENTS, "hypothetical", "joke")
        return unreal < 0.5 and not (self.asks or self.intent)


def read_messages(utterances: Sequence[Utterance]) -> list[list[Clause]]:
    """For each message, the clauses that the user says in their own voice."""
    messages = [list(_clauses(utterance)) for utterance in utterances]
    _classify([clause for message in messages for clause in message])
    messages = [list(_unsupposed(_testimony(message))) for message in messages]
    wholes = [list(_whole_sentences(m, u.text)) for m, u in zip(messages, utterances, strict=True)]
    _classify([whole for message in wholes for whole in message])
    messages = [_with_wholes(*pair) for pair in zip(messages, wholes, strict=True)]
    granted = [list(_presupposed(message)) for message in messages]
    _classify([clause for message in granted for clause in message])
    return [_in_order([*m, *g]) for m, g in zip(messages, granted, strict=True)]


def tidy(text: str) -> str:
    """Without its bullet, its lead-in ("by the way") and what trails off at its end."""
    text = text[bullet.end() :] if (bullet := BULLET.match(text)) else text
    lead_in = cue("lead_in").match(fold(text))
    return without("trailer", text[lead_in.end() if lead_in else 0 :].strip(EDGE)).strip(EDGE)


def with_subject(subject: str, text: str) -> str:
    """Complete an English clause that shares its subject: "a nurse", "work nights"."""
    if opens_with("needs_verb", text):
        return f"{subject} {'am' if subject == 'I' else 'is'} {text}"
    return f"{subject} {text}" if opens_with("needs_subject", text) else text


def _clauses(utterance: Utterance) -> Iterator[Clause]:
    if has("invites_material", utterance.question[-200:]):
        return
    text = PASTED.sub(lambda match: "\n" * len(match[0]), utterance.text)
    if whole := ENTIRELY_QUOTED.fullmatch(text):
        text = f"{' ' * whole.start(1)}{whole[1]}"
    question = last_question(utterance.question)
    for number, (offset, stop) in enumerate(sentence_spans(text)):
        spans = clause_spans(text[offset:stop])
        if question and len(spans) > 1 and is_yes_or_no(text[offset:stop][slice(*spans[0])]):
            spans[:2] = [(spans[0][0], spans[1][1])]
        before = ""
        for start, end in spans:
            written = text[offset + start : offset + end]
            answer = "" if has("asks", written) else as_statement(written, question)
            said, question = answer or tidy(written), ""
            describes_a_thing = opens_with("apposition", said) and not opens_with(
                "introduces", before
            )
            if opens_with("speaker", before) and not describes_a_thing:
                said = with_subject("I", said)
            before = said
            if any(map(str.isalnum, said)) and not _is_only_a_secret(said):
                yield Clause(offset + start, offset + end, number, written, said, bool(answer))


def _is_only_a_secret(text: str) -> bool:
    """One word beside a secret says whose it is, but beside a masked street it is the town."""
    needed = 1 if has("masked_street", text) else 2
    rest = without("secret_label", without_placeholders(text))
    return is_masked(text) and len(terms(rest)) < needed


def _classify(clauses: Sequence[Clause]) -> None:
    readings = read(clause.text for clause in clauses)
    for clause in clauses:
        clause.reading = readings[clause.text]


def _testimony(clauses: Sequence[Clause]) -> Iterator[Clause]:
    """Drop what is handed over to be translated, played or taken as a joke."""
    retracted = [at for at, clause in enumerate(clauses) if _disowns_what_precedes(clause)]
    frame: Clause | None = None
    for clause in clauses[retracted[-1] if retracted else 0 :]:
        if frame and clause.sentence > frame.sentence and opens_with("aside", clause.written):
            frame = None
        if QUOTED.match(clause.written):
            frame = None
        elif not frame:
            frame = clause if _is_frame(clause) else None
            yield clause


def _unsupposed(clauses: Iterable[Clause]) -> Iterator[Clause]:
    """After "say I'm a judge", the rest of the sentence is no truer than its start."""
    supposed = None
    for clause in clauses:
        if opens_with("supposing", clause.text) and not has("standing", clause.text):
            supposed = clause.sentence
        elif clause.sentence != supposed or opens_with("aside", clause.written):
            supposed = None
            yield clause


def _is_frame(clause: Clause) -> bool:
    if QUOTATION.search(clause.text):  # it brings its material along
        return False
    if opens_with("hands_over", clause.written):
        return True
    if clause.written.endswith((":", "：")):
        return clause.reading.chance("frame") >= 0.25 or has("transforming", clause.text)
    is_an_edit = clause.written.endswith(("-", "—")) and has("transforming", clause.text)
    return is_an_edit or clause.reading.chance("frame") >= 0.6


def _disowns_what_precedes(clause: Clause) -> bool:
    is_frame = clause.reading.chance("frame") >= 0.4 and not clause.written.endswith((":", "："))
    return has("kidding", clause.written) or (is_frame and has("points_back", clause.text))


def _whole_sentences(clauses: Sequence[Clause], text: str) -> Iterator[Clause]:
    """A second reading for sentences whose clauses say too little one at a time."""
    for number, group in groupby(clauses, lambda clause: clause.sentence):
        parts = list(group)
        start, end = parts[0].start, parts[-1].end
        if len(parts) > 1 and all(p.is_declarative and p.reading.worth < 0.5 for p in parts):
            yield Clause(start, end, number, text[start:end], tidy(text[start:end]))


def _with_wholes(clauses: Sequence[Clause], wholes: Sequence[Clause]) -> list[Clause]:
    better = {whole.sentence: whole for whole in wholes if whole.reading.worth >= 0.5}
    rest = (clause for clause in clauses if clause.sentence not in better)
    return _in_order([*rest, *better.values()])


def _presupposed(clauses: Sequence[Clause]) -> Iterator[Clause]:
    """The facts that a question takes for granted, as clauses of their own."""
    for clause in clauses:
        if not clause.is_task or clause.worth >= 0.3 or QUOTATION.search(clause.text):
            continue
        for pattern, template in rewrites("presupposed"):
            if found := pattern.search(fold(clause.written)):
                spans = (found.span(group + 1) for group in range(pattern.groups))
                said = tidy(template.format(*(clause.written[slice(*span)] for span in spans)))
                start, end = (clause.start + place for place in found.span())
                yield Clause(
                    start, end, clause.sentence, clause.written[slice(*found.span())], said
                )
                break


def _in_order(clauses: Iterable[Clause]) -> list[Clause]:
    return sorted(clauses, key=lambda clause: clause.start)
