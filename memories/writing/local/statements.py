"""Group a message's clauses into statements: one fact each, with the details that belong to it."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from memories.language.cues import has, looked_up, opens_with
from memories.language.terms import TIME_WORDS
from memories.vocabulary import Vocabulary
from memories.writing.gist import carrying_terms
from memories.writing.local.classifier import KINDS, classifier
from memories.writing.local.context import (
    REPLY_RULES,
    VAGUE,
    Context,
    Reference,
    is_about_replies,
    is_slot,
)
from memories.writing.local.passages import Clause
from memories.writing.local.sensitivity import INSTRUCTION, sensitivity_of

# The chance of being worth keeping that a clause needs.
PERSONAL = 0.45
IMPERSONAL = 0.5
BEFORE_A_TASK = 0.75  # and naming nobody
AFTER_A_TASK = 0.95  # such a clause mostly describes the task, or is its material
IN_A_SLOT = 0.3
VOUCHED_FOR = 0.12  # asked for, or about something that the user has just told us of

COMPACT = 220  # characters
# These are taken back one at a time, whereas a story is kept in one piece.
REVOCABLE = ("likes", "favourite", "diet", "habit", "instruction", "tool", "family", "pet")


@dataclass
class Statement:
    clauses: list[Clause]
    head: Clause  # the clause that says what kind of statement this is
    attribute: str
    about: Reference
    outdated: list[Clause] = field(default_factory=list)  # the old state, in a change

    @property
    def kind(self) -> str:
        return self.head.reading.best("label", KINDS)

    @property
    def is_former(self) -> bool:
        if has("change", self.head.text):
            return False
        chance = self.head.reading.heads["time"]["former"]
        return chance >= (0.1 if has("former", self.head.text) else 0.7)

    @property
    def value(self) -> str:
        """From the head, unless that only points at what another clause names."""
        clauses = (self.head, *self.clauses)
        values = (classifier().value(clause.text, self.attribute) for clause in clauses)
        return next(filter(carrying_terms, values), "")


def find_statements(clauses: Sequence[Clause], context: Context) -> list[Statement]:
    found: list[Statement] = []
    task = next((clause for clause in clauses if clause.is_task), None)
    current: Statement | None = None
    for before, clause in zip([None, *clauses], clauses, strict=False):
        if before and before.text == clause.text:
            continue
        announced = looked_up("announcement", before.text, whole=True) if before else ""
        if announced and clause.is_declarative and current and current.clauses == [before]:
            del found[-1]
            current = None
        attribute = context.attribute(clause, announced if clause.is_declarative else "")
        about = context.reference(clause, attribute, before if current else None)
        new = Statement([clause], clause, attribute, about)
        is_kept = (
            _is_kept(clause, context, task) or attribute == announced or _corrects(before, clause)
        )
        if current and _changes(current, new, context.vocabulary, is_kept=is_kept):
            current = found[-1] = _changed(current, new, is_kept=is_kept)
        elif current and _belongs(current, new, context.vocabulary, is_kept=is_kept):
            current.clauses.append(clause)
        elif is_kept:
            if before and not current and (announced or _sets_the_scene(before, clause)):
                new.clauses.insert(0, before)
            elif before and clause.leans_back and not about.person:
                new.about = replace(about, topic=before.thing or about.topic)
            found.append(current := new)
            context.note_statement(clause, attribute, about, new.value)
        else:
            current = None
        context.note_clause(clause)
    return [statement for statement in found if not _dangles(statement)]


def _dangles(statement: Statement) -> bool:
    """Nobody could tell later what "I'm pleased with it" was about."""
    first = statement.clauses[0]
    is_anchored = statement.about.topic or statement.about.person or statement.outdated
    if is_anchored or len(statement.clauses) > 1 or not first.leans_back:
        return False
    return len(carrying_terms(first.text)) < 3 and not first.names_something


def _is_kept(clause: Clause, context: Context, task: Clause | None) -> bool:
    if sensitivity_of(clause.reading) == INSTRUCTION:
        return True
    if clause.intent:
        return False
    if has("momentary", clause.text) and not _fills_a_slot(clause, context.vocabulary):
        return False
    is_vouched = clause.is_declarative and context.vouches_for(clause, beside_a_task=bool(task))
    if is_vouched or opens_with("reports", clause.text):
        return clause.worth >= VOUCHED_FOR
    if _fills_a_slot(clause, context.vocabulary):
        return clause.worth >= IN_A_SLOT
    is_standing = has("standing", clause.text) and not has("asks", clause.text)
    if is_standing or context.is_personal(clause):
        return clause.worth >= PERSONAL
    if not task:  # missing the end of something leaves a false memory standing
        return clause.worth >= (IN_A_SLOT if has("ended", clause.text) else IMPERSONAL)
    if clause.sentence < task.sentence and _is_a_dated_event(clause):
        return True
    is_vague = clause.reading.sure("attribute", 0.4, "detail") in VAGUE
    if is_vague or opens_with("anaphor", clause.text) or clause.reading.best("subject") != "user":
        return False
    return clause.worth >= (BEFORE_A_TASK if clause.start < task.start else AFTER_A_TASK)


def _is_a_dated_event(clause: Clause) -> bool:
    """A diary line needs no "I", even with a question after it."""
    is_dated = not TIME_WORDS.isdisjoint(word.text for word in clause.words)
    is_own = clause.reading.best("subject") == "user"
    return is_dated and is_own and clause.reading.chance("event") >= AFTER_A_TASK


def _corrects(before: Clause | None, clause: Clause) -> bool:
    """What follows "you got that wrong" is the right version, however flat it sounds."""
    if not (before and has("correction", before.text)):
        return False
    return clause.is_declarative and has("old_value", clause.text) and clause.worth >= VOUCHED_FOR


def _fills_a_slot(clause: Clause, vocabulary: Vocabulary) -> bool:
    attribute = clause.reading.sure("attribute", 0.8, "detail")
    is_signed = opens_with("speaker", clause.text) and clause.is_declarative
    return is_slot(attribute, vocabulary) and (is_signed or has("standing", clause.text))


def _changes(old: Statement, new: Statement, vocabulary: Vocabulary, *, is_kept: bool) -> bool:
    """Whether `new` is the second half of "it used to be this, and now it is that"."""
    if old.outdated or old.head is not old.clauses[-1]:
        return False
    if new.is_former or not new.head.is_declarative:
        return False
    same = is_kept and (old.about.subject, old.attribute) == (new.about.subject, new.attribute)
    is_single = vocabulary.is_single(old.attribute)
    says_change = has("change", new.head.written)
    if old.is_former:
        is_replaced = same and is_single and has("ended", old.head.text)
        return is_replaced or (says_change and (same or not is_kept or new.attribute == "detail"))
    is_over = has("ended", old.head.text) or (is_single and has("negation", old.head.text))
    return is_over and same and (is_single or says_change) and not has("ended", new.head.text)


def _changed(old: Statement, new: Statement, *, is_kept: bool) -> Statement:
    if is_kept and new.attribute == old.attribute and carrying_terms(new.head.text):
        return replace(new, outdated=old.clauses)
    # "I used to love it, but not now": the second half means nothing without the first.
    return replace(old, clauses=[*old.clauses, new.head], head=new.head)


def _belongs(current: Statement, new: Statement, vocabulary: Vocabulary, *, is_kept: bool) -> bool:
    clause = new.head
    if not is_kept and _extends_an_instruction(current, clause):
        return True
    if clause.end - current.clauses[0].start > COMPACT or not (is_kept or clause.is_declarative):
        return False
    reason = sensitivity_of(clause.reading)
    if reason != sensitivity_of(current.head.reading) and (reason or is_kept):
        return False
    if clause.sentence != current.clauses[-1].sentence:
        refers_back = opens_with("anaphor", clause.text) and not new.about.person
        leans = clause.leans_back or has("object_pronoun", clause.text)
        refers_back |= leans and not is_slot(new.attribute, vocabulary)
        return refers_back and (is_kept or clause.names_something)
    if is_kept:
        return not _is_another_fact(current, new, vocabulary)
    is_a_caveat = opens_with("contrast", clause.written) and not has("first_person", clause.text)
    is_chatter = clause.reading.chance("smalltalk", "mood") >= 0.5 and not is_a_caveat
    return clause.names_something or not (is_chatter or is_slot(current.attribute, vocabulary))


def _extends_an_instruction(current: Statement, clause: Clause) -> bool:
    """A "from now on" also covers the orders after it, which alone would read as one-off."""
    last = current.clauses[-1]
    if current.attribute not in REPLY_RULES or clause.sentence != last.sentence:
        return False
    if clause.asks or clause.intent or has("standing_apart", clause.text):
        return False
    if has("negation", last.text) and has("alternative", clause.text):
        return True
    is_an_order = clause.reading.chance("request", "procedure") >= 0.5
    is_a_manner = is_about_replies(clause) or opens_with("restraint", clause.text)
    return is_an_order and is_a_manner and has("standing", current.head.text)


def _is_another_fact(current: Statement, new: Statement, vocabulary: Vocabulary) -> bool:
    if new.about.topic or not carrying_terms(new.head.text):
        return False
    if is_slot(new.attribute, vocabulary):
        return new.attribute != current.attribute or not vocabulary.is_single(new.attribute)
    has_speaker = opens_with("speaker", new.head.text)
    if is_slot(current.attribute, vocabulary):
        return (
            has_speaker or new.attribute != "detail" or new.about.subject != current.about.subject
        )
    if new.is_former != current.is_former or has("aside", new.head.written):
        return True
    if new.head.leans_back:
        return False
    if new.about.subject != current.about.subject:
        return new.about.subject != "other"
    is_outspoken = has_speaker or has("stance", new.head.text)
    is_alike = new.kind == current.kind and current.attribute not in REVOCABLE
    return new.attribute in REVOCABLE and is_outspoken and not is_alike


def _sets_the_scene(before: Clause, clause: Clause) -> bool:
    """Whether a clause that says too little by itself is needed to understand the next."""
    if before.is_task or before.intent or len(before.text) > COMPACT / 3:
        return False
    if not carrying_terms(clause.text) or has("object_pronoun", clause.text):
        return True
    is_chatter = before.reading.chance("smalltalk", "mood", "comment") >= 0.5
    is_current = before.is_declarative and not has("ended", before.text)
    return before.sentence == clause.sentence and is_current and not is_chatter
