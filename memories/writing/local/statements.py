"""Group a message's clauses into statements: one fact each, with the details that belong to it."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from memories.language.cues import has, opens_with
from memories.language.folding import fold
from memories.language.terms import terms
from memories.language.words import NAME_TAGS, words
from memories.vocabulary import Vocabulary
from memories.writing.compare import gist
from memories.writing.local.classifier import KINDS, classifier
from memories.writing.local.passages import Clause
from memories.writing.local.sensitivity import INSTRUCTION, sensitivity_of
from memories.writing.people import Mention, find_mention

# The chance of being worth keeping that a clause needs.
ALONE = 0.45
BESIDE_A_TASK = 0.8  # and naming nobody: such a clause mostly describes the task
VOUCHED_FOR = 0.12  # asked for, or about something that the user has just told us of
SURE_ATTRIBUTE = 0.4
COMPACT = 220  # characters


@dataclass
class Statement:
    clauses: list[Clause]
    head: Clause  # the clause that says what kind of statement this is
    subject: str
    attribute: str
    about: Mention | None = None  # who a pronoun or a dropped subject stands for
    topic: str = ""  # what "it" stands for
    follows_speaker: bool = False  # shares the "I" of the clause before it
    outdated: list[Clause] = field(default_factory=list)  # the old state, in a change

    @property
    def kind(self) -> str:
        return self.head.reading.best("label", KINDS)

    @property
    def is_former(self) -> bool:
        reading = self.head.reading.heads["time"]
        return reading["former"] >= (0.15 if has("former", self.head.text) else 0.7)

    @property
    def value(self) -> str:
        return classifier().value(self.head.text, self.attribute)


class Listener:
    """Follows one user's messages in order, keeping track of who and what they are about."""

    def __init__(self, vocabulary: Vocabulary) -> None:
        self.vocabulary = vocabulary
        self.person: Mention | None = None
        self.last: Statement | None = None
        self.recent_terms: set[str] = set()
        known = {name for head, name in classifier().classes if head == "attribute"}
        self.added = {
            fold(spelling): key
            for key, entry in vocabulary.attributes.items()
            if key not in known
            for spelling in (key.replace("_", " "), *entry.get("en", ()), *entry.get("zh", ()))
        }

    def statements(self, clauses: Sequence[Clause]) -> list[Statement]:
        found: list[Statement] = []
        has_task = any(clause.is_task for clause in clauses)
        current: Statement | None = None
        opening: list[Clause] = []
        for clause in clauses:
            mention = find_mention(clause.text, self.vocabulary)
            is_kept = self._is_kept(clause, mention, has_task=has_task)
            new = self._statement(clause, mention, current)
            if current and self._changes(current, new, is_kept=is_kept):
                current = found[-1] = _changed(current, new, is_kept=is_kept)
            elif current and self._belongs(current, new, is_kept=is_kept):
                current.clauses.append(clause)
            elif is_kept:
                new.clauses[:0] = [c for c in opening if c.sentence == clause.sentence]
                found.append(current := new)
                opening = []
            else:
                current, opening = None, [clause] if _sets_the_scene(clause) else []
            self._note(current, mention)
        return found

    def _note(self, statement: Statement | None, mention: Mention | None) -> None:
        self.person = mention or self.person
        if statement and statement is not self.last:
            self.last = statement
            self.recent_terms.update(terms(statement.head.text))
            if self.person and statement.attribute == "name" and statement.subject != "user":
                self.person = replace(self.person, name=statement.value)

    def _is_kept(self, clause: Clause, mention: Mention | None, *, has_task: bool) -> bool:
        if sensitivity_of(clause.reading) == INSTRUCTION:
            return True
        if clause.intent:
            return False
        if clause.is_declarative and self._is_vouched_for(clause, has_task=has_task):
            return clause.reading.worth >= VOUCHED_FOR
        is_personal = mention or has("first_person", clause.text)
        return clause.reading.worth >= (BESIDE_A_TASK if has_task and not is_personal else ALONE)

    def _is_vouched_for(self, clause: Clause, *, has_task: bool) -> bool:
        if clause.is_answer or has("insists", clause.written) or self._added_attribute(clause):
            return True
        if self.person and opens_with("pronoun", clause.text):
            return True
        shared = self.recent_terms.intersection(terms(clause.text))
        return not has_task and len(shared) >= 2

    def _added_attribute(self, clause: Clause) -> str:
        """A bot's own attributes are unknown to the classifier, and go by their spellings."""
        spoken = [word.text for word in words(clause.text)] if self.added else []
        spaced, joined = f" {' '.join(spoken)} ", "".join(spoken)
        named = [s for s in self.added if (f" {s} " in spaced if s.isascii() else s in joined)]
        return self.added[max(named, key=len)] if named else ""

    def _statement(
        self, clause: Clause, mention: Mention | None, before: Statement | None
    ) -> Statement:
        reading = clause.reading
        attribute = self._added_attribute(clause) or reading.sure(
            "attribute", SURE_ATTRIBUTE, "detail"
        )
        new = Statement([clause], clause, "user", attribute)
        subjects = reading.heads["subject"]
        if mention and subjects["user"] < (0.9 if mention.opens else 0.5):
            new.subject = mention.subject
        elif mention and mention.opens and mention.subject not in subjects:
            new.subject = mention.subject
        elif opens_with("pronoun", clause.text):
            new.about = self.person
            new.subject = self.person.subject if self.person else "other"
        elif before and _drops_its_subject(clause, before):
            new.subject = before.subject
            new.about = self.person if before.subject not in ("user", "other") else None
            new.follows_speaker = before.follows_speaker or opens_with("speaker", before.head.text)
        elif opens_with("anaphor", clause.text) and self.last and not _names_something(clause):
            new.subject = "other" if self._is_slot(attribute) else self.last.subject
            new.topic = self.last.topic or self.last.value
        elif subjects["user"] < 0.35 and not opens_with("speaker", clause.text):
            new.subject = reading.best("subject")
        return new

    def _changes(self, old: Statement, new: Statement, *, is_kept: bool) -> bool:
        """Whether `new` is the second half of "it used to be this, and now it is that"."""
        if not new.head.is_declarative or new.is_former or old.outdated:
            return False
        same = is_kept and (old.subject, old.attribute) == (new.subject, new.attribute)
        is_single = self.vocabulary.is_single(old.attribute)
        says_change = has("change", new.head.written)
        if old.is_former:
            return says_change and (same or not is_kept or new.attribute == "detail")
        is_over = has("ended", old.head.text) or (is_single and has("negation", old.head.text))
        return is_over and same and (is_single or says_change) and not has("ended", new.head.text)

    def _belongs(self, current: Statement, new: Statement, *, is_kept: bool) -> bool:
        clause, last = new.head, current.clauses[-1]
        reason = sensitivity_of(clause.reading)
        if clause.end - current.clauses[0].start > COMPACT or not (
            is_kept or clause.is_declarative
        ):
            return False
        if reason != sensitivity_of(current.head.reading) and (reason or is_kept):
            return False
        if clause.sentence != last.sentence:
            refers_back = opens_with("anaphor", clause.text) and not new.about
            return refers_back and (is_kept or _names_something(clause))
        if not is_kept:
            is_remark = clause.reading.chance("smalltalk", "mood") >= 0.5
            return _names_something(clause) or not (is_remark or self._is_slot(current.attribute))
        return not self._is_another_fact(current, new)

    def _is_another_fact(self, current: Statement, new: Statement) -> bool:
        if new.topic:
            return False
        if self._is_slot(new.attribute):
            return new.attribute != current.attribute or not self.vocabulary.is_single(
                new.attribute
            )
        if new.subject != current.subject or new.is_former != current.is_former:
            return new.subject != "other"
        if self._is_slot(current.attribute):
            return new.attribute != "detail" or opens_with("speaker", new.head.text)
        if "event" in (new.kind, current.kind) or "detail" in (new.attribute, current.attribute):
            return opens_with("speaker", new.head.text) and new.kind != current.kind
        return True

    def _is_slot(self, attribute: str) -> bool:
        """Such a memory may be replaced or always shown, so it must carry nothing else."""
        return self.vocabulary.is_single(attribute) or self.vocabulary.is_core("user", attribute)


def _changed(old: Statement, new: Statement, *, is_kept: bool) -> Statement:
    if is_kept and new.attribute == old.attribute and gist(new.head.text):
        return replace(new, outdated=old.clauses)
    # "I used to love it, but not now": the second half means nothing without the first.
    return replace(old, clauses=[*old.clauses, new.head], head=new.head)


def _drops_its_subject(clause: Clause, before: Statement) -> bool:
    if clause.is_answer or opens_with("speaker", clause.text) or opens_with("anaphor", clause.text):
        return False
    if not clause.text[0].isascii():
        return before.subject != "user" or clause.sentence == before.clauses[-1].sentence
    is_verb = opens_with("needs_subject", clause.text) or opens_with("needs_verb", clause.text)
    return is_verb and clause.sentence == before.clauses[-1].sentence


def _sets_the_scene(clause: Clause) -> bool:
    is_chatter = clause.reading.chance("smalltalk", "mood", "comment") >= 0.5
    return clause.is_declarative and not is_chatter and len(clause.text) < COMPACT / 3


def _names_something(clause: Clause) -> bool:
    return any(w.tag in NAME_TAGS or w.tag in ("Number", "t") for w in words(clause.text))
