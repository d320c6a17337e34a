"""What a listener keeps in mind from clause to clause: who and what is being spoken of."""

from dataclasses import dataclass, replace

from memories.language.cues import cue, has, looked_up, opens_with
from memories.language.folding import fold
from memories.language.terms import terms
from memories.language.words import words
from memories.vocabulary import Vocabulary
from memories.writing.local.classifier import classifier
from memories.writing.local.passages import Clause
from memories.writing.people import Mention, find_mention

# The chance that an attribute needs. A wrong slot can retire a true fact, so it needs more.
SURE_ATTRIBUTE = 0.3
SURE_SLOT = 0.5
SURE_SLOT_UNSIGNED = 0.7  # in a long clause, or one without an "I"
SURE_BARE_NAME = 0.75  # "I'm Sunny"
SURE_DESPITE_NEWS = 0.95

LONGEST_TOPIC = 5  # words
HOUSEHOLD = ("pet", "family", "relationship")  # "I have a cat" is about the user
VAGUE = ("detail", "experience")
REPLY_RULES = ("instruction", "reply_style", "reply_length", "reply_language")
VITALS = ("name", "nickname", "age", "birthday", "weight", "height")


@dataclass(frozen=True)
class Reference:
    """Whom a clause is about, and the words that it leaves out."""

    subject: str = "user"
    person: Mention | None = None  # for a pronoun or a dropped subject
    topic: str = ""  # for "it"
    shares_speaker: bool = False  # with the clause before it


def is_slot(attribute: str, vocabulary: Vocabulary) -> bool:
    """Such a memory may be replaced or always shown, so it must carry nothing else."""
    return vocabulary.is_single(attribute) or vocabulary.is_core("user", attribute)


def _can_fill(slot: str, clause: Clause) -> bool:
    """The classifier hears a topic: to it a hotel sounds like a home, and a colour code a phone."""
    if clause.is_answer:
        return True
    if slot in REPLY_RULES:
        return not opens_with("resolve", clause.text) or has("touches_replies", clause.text)
    if clause.leans_back and not has("ended", clause.text):
        return False
    return has(f"touches_{slot}", clause.text) and not has("unsettled", clause.text)


def is_about_replies(clause: Clause) -> bool:
    return sum(clause.reading.heads["attribute"][name] for name in REPLY_RULES) >= 0.6


class Context:
    def __init__(self, vocabulary: Vocabulary) -> None:
        self.vocabulary = vocabulary
        self._person: Mention | None = None
        self._named: dict[str, Mention] = {}
        self._last = Reference()
        self._topic = ""
        self._introduced = False
        self._visit: Clause | None = None
        self._terms: set[str] = set()
        # A bot's own attributes are unknown to the classifier, and go by their spellings.
        known = {name for head, name in classifier().classes if head == "attribute"}
        self._added = {
            fold(spelling): key
            for key, entry in vocabulary.attributes.items()
            if key not in known
            for spelling in (key.replace("_", " "), *entry.get("en", ()), *entry.get("zh", ()))
        }

    def note_question(self, question: str) -> None:
        self._person = find_mention(question, self.vocabulary) or self._person

    def note_clause(self, clause: Clause) -> None:
        self._visit = clause if has("visit", clause.text) else None
        mention = self._mention(clause)
        is_the_same = mention and self._person and mention.phrase == self._person.phrase
        if mention and (mention.name or not is_the_same):
            self._person = mention
        if self._person and self._person.name:
            self._named[self._person.name] = self._person

    def note_statement(self, clause: Clause, attribute: str, about: Reference, value: str) -> None:
        has_speaker = about.subject == "user" and opens_with("speaker", clause.text)
        self._last = replace(about, shares_speaker=about.shares_speaker or has_speaker)
        self._terms.update(terms(clause.text))
        brings_in = bool(self._mention(clause)) or attribute in (*HOUSEHOLD, "possession")
        self._introduced = about.subject == "user" and brings_in
        if has("first_person", clause.text) or not self._topic:
            self._topic = value if len(words(value)) <= LONGEST_TOPIC else ""
        if about.person and attribute == "name":
            self._person = replace(about.person, name=value)

    def is_personal(self, clause: Clause) -> bool:
        return has("first_person", clause.text) or bool(self._mention(clause))

    def vouches_for(self, clause: Clause, *, beside_a_task: bool) -> bool:
        if has("insists", clause.written) or self._stated_attribute(clause):
            return True
        if clause.is_answer and clause.reading.sure("attribute", 0.5, "detail") not in VAGUE:
            return True
        if self._person and has("pronoun", clause.text):
            return True
        return not beside_a_task and len(self._terms.intersection(terms(clause.text))) >= 2

    def attribute(self, clause: Clause, announced: str) -> str:
        """`announced` comes from the clause before, such as "we moved!"."""
        if stated := self._stated_attribute(clause):
            return stated
        best = clause.reading.best("attribute")
        if (is_slot(best, self.vocabulary) or best in REPLY_RULES) and not _can_fill(best, clause):
            return announced or "detail"
        if best == "residence" and self._is_on_a_visit(clause):
            return "detail"
        if announced:
            needed = SURE_DESPITE_NEWS if is_slot(best, self.vocabulary) else 1
        elif best == "name" and not has("naming", clause.text):
            needed = SURE_BARE_NAME
        elif is_slot(best, self.vocabulary):
            is_signed = any(
                has(name, clause.text) for name in ("first_person", "change", "standing")
            )
            is_plain = len(clause.words) <= 10 and is_signed
            needed = SURE_SLOT if is_plain else SURE_SLOT_UNSIGNED
        else:
            needed = SURE_ATTRIBUTE
        # The chance of an instruction is often split between its several attributes.
        instructs = clause.reading.chance("procedure") >= 0.5 and is_about_replies(clause)
        vague = "instruction" if instructs else "detail"
        return clause.reading.sure("attribute", needed, announced or vague)

    def reference(self, clause: Clause, attribute: str, before: Clause | None) -> Reference:
        """`before` is the clause that this one follows, if that was kept."""
        if subject := self._stated_subject(clause, attribute):
            return Reference(subject)
        if has("pronoun", clause.text) and not opens_with("speaker", clause.text):
            return Reference(self._person.subject if self._person else "other", self._person)
        if before and self._drops_its_subject(clause, before):
            if self._introduced and attribute in VITALS:  # 我养了只猫，叫年糕
                return Reference("other", topic=self._topic)
            is_someone = self._last.subject not in ("user", "other")
            return replace(self._last, person=self._person if is_someone else None, topic="")
        if self._topic and opens_with("anaphor", clause.text) and not self.is_personal(clause):
            subject = "other" if is_slot(attribute, self.vocabulary) else self._last.subject
            return Reference(subject, topic=self._topic if opens_with("it", clause.text) else "")
        is_theirs = clause.reading.heads["subject"]["user"] < 0.35
        return Reference(
            "other" if is_theirs and not opens_with("speaker", clause.text) else "user"
        )

    def _is_on_a_visit(self, clause: Clause) -> bool:
        visit = self._visit
        goes_on = visit and visit.sentence == clause.sentence and visit.end <= clause.start
        is_away = has("visit", clause.text) or (goes_on and not self.is_personal(clause))
        return bool(is_away) and not has("change", clause.text)

    def _stated_subject(self, clause: Clause, attribute: str) -> str:
        mention, chances = self._mention(clause), clause.reading.heads["subject"]
        if mention and attribute in HOUSEHOLD:
            return mention.subject if mention.opens else "user"
        if mention and mention.opens:
            is_object = chances["user"] >= 0.9 and attribute not in ("name", "age")
            return "user" if is_object and mention.subject in chances else mention.subject
        if mention and (chances["user"] < 0.5 or (mention.name and attribute == "name")):
            return mention.subject
        for length in range(2, 12):
            if known := self._named.get(clause.text[:length]):
                return known.subject
        is_anothers = is_slot(attribute, self.vocabulary) and (
            opens_with("someone_elses", clause.text) or self._opens_with_a_noun(clause, attribute)
        )
        return "other" if is_anothers or _opens_with_a_name(clause) else ""

    def _opens_with_a_noun(self, clause: Clause, attribute: str) -> bool:
        """In 房东姓贾 the name is not the user's, though in 小名叫团团 it is."""
        if attribute not in VITALS or clause.is_answer:
            return False
        first = next((word for word in clause.words if word.text not in ("我", "的")), None)
        spellings = "".join(self.vocabulary.attributes[attribute].get("zh", ()))
        is_noun = first and first.tag == "n" and len(first.text) > 1
        is_doubtful = clause.reading.heads["subject"]["user"] < 0.98 and attribute != "nickname"
        return bool(first and is_noun and is_doubtful and set(first.text).isdisjoint(spellings))

    def _drops_its_subject(self, clause: Clause, before: Clause) -> bool:
        if clause.is_answer or self.is_personal(clause) or opens_with("anaphor", clause.text):
            return False
        in_one_sentence = clause.sentence == before.sentence
        if not clause.text[0].isascii():
            return in_one_sentence or self._last.subject != "user"
        is_verb = opens_with("needs_subject", clause.text) or opens_with("needs_verb", clause.text)
        return is_verb and in_one_sentence

    def _mention(self, clause: Clause) -> Mention | None:
        return find_mention(clause.text, self.vocabulary)

    def _stated_attribute(self, clause: Clause) -> str:
        if added := self._added_attribute(clause):
            return added
        label = cue("labelled").match(fold(clause.text))
        key = self.vocabulary.attribute(label[label.lastindex or 0]) if label else ""
        # "My car is red" and "my job is dull" give no new value, so the classifier must half agree.
        if self.vocabulary.is_single(key) and clause.reading.heads["attribute"].get(key, 0) >= 0.2:
            return key
        return looked_up("frame", clause.text)

    def _added_attribute(self, clause: Clause) -> str:
        spoken = [word.text for word in clause.words]
        spaced, joined = f" {' '.join(spoken)} ", "".join(spoken)
        named = [s for s in self._added if (f" {s} " in spaced if s.isascii() else s in joined)]
        return self._added[max(named, key=len)] if named else ""


def _opens_with_a_name(clause: Clause) -> bool:
    """Priya's living in Pune must not be taken for the user's own move."""
    # What is given up comes first in Chinese, and may open with a surname: 黄酒戒了.
    is_given_up = has("given_up", clause.text)
    if has("first_person", clause.text) or len(clause.words) < 3 or is_given_up:
        return False
    first = clause.words[0]
    could_be_a_name = first.text.isascii() or len(first.text) == 1 or first.tag.startswith("nr")
    is_doubtful = clause.reading.heads["subject"]["user"] < 0.95
    return could_be_a_name and is_doubtful and opens_with("third_person", clause.text)
