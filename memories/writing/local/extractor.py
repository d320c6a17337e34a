"""The local extractor: the user's own clauses, chosen and labelled by a small classifier."""

from collections.abc import Sequence
from datetime import date, datetime, timedelta
from typing import Literal, cast

from memories.language import dates
from memories.language.cues import cue, has, opens_with
from memories.language.folding import fold
from memories.language.terms import terms
from memories.language.words import words
from memories.vocabulary import Vocabulary
from memories.writing.local.answers import in_first_person, last_question
from memories.writing.local.classifier import classifier
from memories.writing.local.context import Context
from memories.writing.local.passages import Clause, read_messages
from memories.writing.local.sensitivity import INSTRUCTION, sensitivity_of, strongest
from memories.writing.local.statements import Statement, find_statements
from memories.writing.local.wording import content_of
from memories.writing.proposals import Extraction, Proposal, Remark, Utterance

IMPORTANCE = {"fact": 0.7, "preference": 0.75, "goal": 0.75, "procedure": 0.75, "event": 0.65}
CORE_IMPORTANCE = 0.9
SURE_INSTRUCTION = 0.6  # to reach every prompt
PASSING_STATE = timedelta(days=14)  # when the user names no end


def extract(utterances: Sequence[Utterance], vocabulary: Vocabulary) -> Extraction:
    extraction, context = Extraction(), Context(vocabulary)
    for position, clauses in enumerate(read_messages(utterances)):
        utterance = utterances[position]
        context.note_question(in_first_person(last_question(utterance.question)))
        remarks = _remarks(position, clauses)
        extraction.remarks += remarks
        withdrawn = {remark.target for remark in remarks if remark.intent == "forget"}
        if withdrawn:
            withdrawn.update(clause.text for clause in clauses if has("topic", clause.text))
        corrects = has("correction", utterance.text) or any(r.intent == "wrong" for r in remarks)
        is_hostile = any(sensitivity_of(clause.reading) == INSTRUCTION for clause in clauses)
        for statement in find_statements(clauses, context):
            if withdrawn.isdisjoint(clause.text for clause in statement.clauses):
                proposal = _proposal(statement, position, utterance, vocabulary)
                proposal.corrects = corrects
                if is_hostile and proposal.kind == "procedure":
                    proposal.sensitivity = INSTRUCTION  # its harmless-looking half too
                extraction.proposals.append(proposal)
    return extraction


def _remarks(position: int, clauses: Sequence[Clause]) -> list[Remark]:
    remarks = []
    for before, clause in zip([None, *clauses], clauses, strict=False):
        # By itself "forget it" is a shrug.
        is_aimed = before and has("topic", before.text) and opens_with("bare_forget", clause.text)
        said = "forget" if is_aimed else clause.intent
        if said and sensitivity_of(clause.reading) != INSTRUCTION:
            intent = cast(Literal["forget", "wrong", "told"], said)
            target = _target(clause.text)
            if intent == "forget" and not target and before and not before.intent:
                target = _pointed_at(before)
            remarks.append(Remark(position, intent, clause.written, target))
    # In "forget my age, don't keep it", the second half does not mean the previous message.
    is_named = any(remark.intent == "forget" and remark.target for remark in remarks)
    return [r for r in remarks if r.target or r.intent != "forget" or not is_named]


def _pointed_at(before: Clause) -> str:
    """What a bare "forget it" means, going by the clause before it."""
    if has("topic", before.text):  # "The bit about my boat: forget it."
        return _target(before.text)
    return before.text if before.reading.worth >= 0.5 else ""  # "I have a boat. Forget that."


def _target(remark: str) -> str:
    """From the first to the last word that is not about remembering."""
    talk = [match.span() for match in cue("memory_talk").finditer(fold(remark))]
    own = [
        word
        for word in words(remark)
        if terms(word.text) and not any(a <= word.start and word.end <= b for a, b in talk)
    ]
    if own:
        return remark[own[0].start : own[-1].end]
    # An empty target means "what I just said", which "forget everything" does not.
    return remark if has("sweeping", remark) else ""


def _proposal(
    statement: Statement, position: int, utterance: Utterance, vocabulary: Vocabulary
) -> Proposal:
    clauses = [*statement.outdated, *statement.clauses]
    content, kind = content_of(statement, utterance.text), statement.kind
    # What is over is history: it must neither replace the present nor reach every prompt.
    attribute = "experience" if statement.is_former else statement.attribute
    subject = statement.about.subject
    trigger = _trigger(content) if kind == "procedure" else ""
    valid_until = _end(statement, content, utterance.at)
    is_standing = (subject, attribute) == ("user", "instruction") and not trigger
    is_standing &= statement.head.reading.chance("procedure", "preference") >= SURE_INSTRUCTION
    core = not valid_until and (vocabulary.is_core(subject, attribute) or is_standing)
    value = statement.value
    return Proposal(
        utterance=position,
        quote=utterance.text[clauses[0].start : clauses[-1].end],
        content=content,
        kind=kind,
        subject=subject,
        attribute=attribute,
        value=value if value in content else classifier().value(content, attribute),
        sentiment=statement.head.reading.sure("polarity", 0.5, "neutral"),
        importance=CORE_IMPORTANCE if core else IMPORTANCE[kind],
        core=core,
        trigger=trigger,
        sensitivity=strongest([sensitivity_of(clause.reading) for clause in statement.clauses]),
        valid_until=valid_until,
        event_date=None if valid_until else _day(statement, content, utterance.at),
    )


def _day(statement: Statement, content: str, said_at: datetime) -> date | None:
    """When it happens, or when a lasting state began."""
    day = dates.event_date(content, said_at)
    if statement.kind in ("event", "goal") or statement.attribute == "appointment":
        return day
    is_a_start = statement.kind == "fact" and statement.attribute != "birthday"
    return day if is_a_start and day and day <= said_at.date() else None


def _trigger(content: str) -> str:
    found = cue("trigger").search(fold(content))
    return content[found.start() : found.end()] if found else ""


def _end(statement: Statement, content: str, said_at: datetime) -> datetime | None:
    if statement.attribute == "residence" and has("until", content):
        return dates.valid_until(content, said_at)
    passing = statement.head.reading.heads["time"]["passing"]
    if passing < 0.3 or (statement.kind == "event" and statement.attribute != "whereabouts"):
        return None
    return dates.valid_until(content, said_at) or (
        said_at + PASSING_STATE if passing >= 0.75 and statement.kind == "fact" else None
    )
