"""The local extractor: the user's own clauses, chosen and labelled by a small classifier."""

from collections.abc import Iterator, Sequence
from datetime import datetime, timedelta
from typing import Literal, cast

from memories.language import dates
from memories.language.cues import cue, has
from memories.language.folding import fold
from memories.language.words import words
from memories.vocabulary import Vocabulary
from memories.writing.compare import topic_of
from memories.writing.local.answers import in_first_person, last_question
from memories.writing.local.classifier import classifier
from memories.writing.local.passages import Clause, read_messages
from memories.writing.local.sensitivity import INSTRUCTION, sensitivity_of, strongest
from memories.writing.local.statements import Listener, Statement
from memories.writing.local.wording import content_of
from memories.writing.people import find_mention
from memories.writing.proposals import Extraction, Proposal, Remark, Utterance

IMPORTANCE = {"fact": 0.7, "preference": 0.75, "goal": 0.75, "procedure": 0.75, "event": 0.65}
CORE_IMPORTANCE = 0.9
PASSING_STATE = timedelta(days=14)  # when the user names no end


def extract(utterances: Sequence[Utterance], vocabulary: Vocabulary) -> Extraction:
    extraction, listener = Extraction(), Listener(vocabulary)
    for position, clauses in enumerate(read_messages(utterances)):
        utterance = utterances[position]
        asked = in_first_person(last_question(utterance.question))
        listener.person = find_mention(asked, vocabulary) or listener.person
        remarks = list(_remarks(position, clauses))
        extraction.remarks += remarks
        withdrawn = {remark.target for remark in remarks if remark.intent == "forget"}
        corrects = has("correction", utterance.text) or any(r.intent == "wrong" for r in remarks)
        for statement in listener.statements(clauses):
            if withdrawn.isdisjoint(clause.text for clause in statement.clauses):
                proposal = _proposal(statement, position, utterance, vocabulary)
                proposal.corrects = corrects
                extraction.proposals.append(proposal)
    return extraction


def _remarks(position: int, clauses: Sequence[Clause]) -> Iterator[Remark]:
    for at, clause in enumerate(clauses):
        if clause.intent and sensitivity_of(clause.reading) != INSTRUCTION:
            intent = cast(Literal["forget", "wrong", "told"], clause.intent)
            target = _target(clause.text)
            if intent == "forget" and not target and at and clauses[at - 1].reading.worth >= 0.5:
                target = clauses[at - 1].text  # "I have a boat. Actually, forget that."
            yield Remark(position, intent, clause.written, target)


def _target(remark: str) -> str:
    """From the first to the last word that is not about remembering."""
    talk = [match.span() for match in cue("memory_talk").finditer(fold(remark))]
    own = [
        word
        for word in words(remark)
        if topic_of(word.text) and not any(a <= word.start and word.end <= b for a, b in talk)
    ]
    return remark[own[0].start : own[-1].end] if own else ""


def _proposal(
    statement: Statement, position: int, utterance: Utterance, vocabulary: Vocabulary
) -> Proposal:
    clauses = [*statement.outdated, *statement.clauses]
    content, kind = content_of(statement, utterance.text), statement.kind
    # What is over is history: it must neither replace the present nor reach every prompt.
    attribute = "experience" if statement.is_former else statement.attribute
    trigger = _trigger(content) if kind == "procedure" else ""
    valid_until = _end(statement, content, utterance.at)
    is_standing = (statement.subject, attribute) == ("user", "instruction") and not trigger
    core = not valid_until and (vocabulary.is_core(statement.subject, attribute) or is_standing)
    value = statement.value
    return Proposal(
        utterance=position,
        quote=utterance.text[clauses[0].start : clauses[-1].end],
        content=content,
        kind=kind,
        subject=statement.subject,
        attribute=attribute,
        value=value if value in content else classifier().value(content, attribute),
        sentiment=statement.head.reading.sure("polarity", 0.5, "neutral"),
        importance=CORE_IMPORTANCE if core else IMPORTANCE[kind],
        core=core,
        trigger=trigger,
        sensitivity=strongest([sensitivity_of(clause.reading) for clause in statement.clauses]),
        valid_until=valid_until,
        event_date=dates.event_date(content, utterance.at) if kind in ("event", "goal") else None,
    )


def _trigger(content: str) -> str:
    found = cue("trigger").search(fold(content))
    return content[found.start() : found.end()] if found else ""


def _end(statement: Statement, content: str, said_at: datetime) -> datetime | None:
    passing = statement.head.reading.heads["time"]["passing"]
    if passing < 0.3 or (statement.kind == "event" and statement.attribute != "whereabouts"):
        return None
    return dates.valid_until(content, said_at) or (
        said_at + PASSING_STATE if passing >= 0.75 and statement.kind == "fact" else None
    )
