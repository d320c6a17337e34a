"""How a new claim stands to an old one. Retiring a true fact is the worse error."""

import re
from collections.abc import Sequence
from difflib import SequenceMatcher
from enum import Enum, auto

from memories.language.cues import has, without
from memories.language.folding import fold
from memories.language.terms import terms
from memories.providers.minilm import local_embedder
from memories.vocabulary import Vocabulary
from memories.writing.gist import BRIEF, Gist, found_in
from memories.writing.people import find_mention
from memories.writing.proposals import Claim, Proposal

# Cosines of the two claims' vectors.
PARAPHRASE = 0.9
TRANSLATION = 0.85
SAME_VALUE = 0.8
SAME_TOPIC = 0.6
RELATED = 0.4

MISSPELT = 0.5  # the share of letters that two spellings of one name have in common

# A memory's score under `named_by`: the share of the words that it holds, plus its cosine.
NAMED = 0.75
CLEAR_LEAD = 0.15

# Ways of doing things. One and the same is told now as a taste, now as a habit or an instruction.
CHOICES = frozenset({"likes", "favourite", "diet", "habit", "tool", "instruction", "detail", ""})
# New values of these add to the old ones, however the news is worded.
CUMULATIVE = frozenset({"likes", "allergy", "experience", "skill", "language", "possession"})
PLACES = frozenset({"residence", "hometown", "employer", "school"})
REPLY_SETTINGS = frozenset({"reply_length", "reply_language"})


class Relation(Enum):
    REPEATS = auto()
    CONFLICTS = auto()  # the one said later supersedes the other
    RIVALS = auto()  # unsure: keep both, and show the newer
    UNRELATED = auto()


def relation(new: Claim, old: Claim, *, similarity: float, vocabulary: Vocabulary) -> Relation:
    """Pass a `Proposal` as `new` where there is one: its quote may name what it replaces."""
    return _Pair(Gist(new, vocabulary), Gist(old, vocabulary), similarity, vocabulary).relation()


def named_by(
    target: str, candidates: Sequence[tuple[Claim, float]], vocabulary: Vocabulary
) -> int | None:
    """The position of the one candidate that the words clearly name."""
    wanted = set(terms(without("memory_talk", target)))
    if not wanted:
        return None
    person = find_mention(target, vocabulary)
    scores = []
    for claim, cosine in candidates:
        entries = (
            vocabulary.attributes.get(claim.attribute, {}),
            vocabulary.subjects.get(claim.subject, {}),
        )
        spellings = (
            word for entry in entries for key in ("en", "zh") for word in entry.get(key, ())
        )
        share = len(found_in(wanted, " ".join([claim.content, *spellings]))) / len(wanted)
        is_about_another = claim.subject not in ("", person.subject if person else "user")
        scores.append(share + cosine - 0.25 * is_about_another)
    best, second, *_ = [*sorted(scores, reverse=True), 0.0, 0.0]
    return scores.index(best) if best >= NAMED and best - second >= CLEAR_LEAD else None


def _name_one_thing(value: str, translation: str) -> bool:
    """A like and its dislike lie far apart as sentences, so their values are compared alone."""
    if not (value and translation):
        return False
    one, other = local_embedder().embed([value, translation])
    return bool(one @ other >= SAME_VALUE)


class _Pair:
    def __init__(self, new: Gist, old: Gist, similarity: float, vocabulary: Vocabulary) -> None:
        self.new, self.old, self.similarity, self.vocabulary = new, old, similarity, vocabulary
        self.attributes = {new.claim.attribute, old.claim.attribute}
        self.attribute = new.claim.attribute if len(self.attributes) == 1 else None
        self.is_single = vocabulary.is_single(self.attribute or "")

    def relation(self) -> Relation:
        new, old = self.new, self.old
        if not self._may_be_one_subject():
            return Relation.CONFLICTS if self._loses_a_pet() else Relation.UNRELATED
        if [word.text for word in new.words] == [word.text for word in old.words]:
            return Relation.REPEATS if self._same_day() else Relation.UNRELATED
        if bool(new.claim.valid_until) != bool(old.claim.valid_until) or old.is_former:
            return self._restated() if new.is_former else Relation.UNRELATED
        if new.is_former:
            return Relation.UNRELATED
        if self._takes_back():
            return Relation.CONFLICTS
        if new.denies != old.denies and self.attribute not in (*REPLY_SETTINGS, "relationship"):
            return self._opposed()
        if self.is_single or (new.favourite_of and new.favourite_of == old.favourite_of):
            return self._in_one_slot()
        return self._revised() or self._restated()

    def _may_be_one_subject(self) -> bool:
        if self._goes_by_name() or self._corrects_a_name():
            return True
        subjects = {self.new.claim.subject, self.old.claim.subject}
        if len(subjects - {""}) > 1:
            return False
        if "" not in subjects and self.vocabulary.is_unique(self.new.claim.subject):
            return True
        one, other = self.new.person, self.old.person
        if not (one and other):
            return "" not in subjects or one == other
        if one.name and other.name:
            return fold(one.name) in fold(other.name) or fold(other.name) in fold(one.name)
        roles = ((set(terms(a.phrase)), b.phrase) for a, b in ((one, other), (other, one)))
        return any(found_in(role, phrase) == role for role, phrase in roles)

    def _is_surely_one_subject(self) -> bool:
        """A user has many colleagues: two are one only by name, or when a change is told."""
        if self.vocabulary.is_unique(self.new.claim.subject):
            return True
        if self._goes_by_name() or self._corrects_a_name():
            return True
        one, other = self.new.person, self.old.person
        is_news = self.new.says_change or self.new.is_ended
        return bool(one and other and ((one.name and other.name) or is_news))

    def _goes_by_name(self) -> bool:
        """Once "my wife Priya" is known, a sentence that opens with "Priya" is about her."""
        name = self.old.person.name if self.old.person else ""
        is_theirs = bool(name) and self.old.claim.subject != "user"
        opening = re.match(rf"{re.escape(name)}(?![a-z'’的])", self.new.text)
        return is_theirs and self.new.claim.subject == "other" and bool(opening)

    def _corrects_a_name(self) -> bool:
        """A misspelt name is much like the right one, and a sibling's name is not."""
        new, old = self.new.claim, self.old.claim
        if not (isinstance(new, Proposal) and new.corrects and self.attribute == "name"):
            return False
        likeness = SequenceMatcher(None, fold(new.value), fold(old.value)).ratio()
        return new.subject == old.subject and likeness >= MISSPELT

    def _loses_a_pet(self) -> bool:
        """Having a pet is a fact about the user, and its death one about the pet."""
        new, old = self.new, self.old
        is_theirs = (new.claim.subject, old.claim.attribute) == ("pet", "pet")
        is_the_one = new.mentions(old.value) and not (old.is_a_list or new.is_former)
        return is_theirs and is_the_one and has("death", new.text) and not has("addition", new.text)

    def _respells_a_name(self) -> bool:
        """Names that differ in their endings share a stem, and are still two names."""
        new, old = self.new, self.old
        is_a_name = self.attribute in ("name", "nickname") and new.value == old.value
        return is_a_name and fold(new.claim.value) not in fold(old.text) and not new.denies

    def _same_day(self) -> bool:
        one, other = self.new.claim.event_date, self.old.claim.event_date
        return one == other or not (one and other)

    def _takes_back(self) -> bool:
        old = self.old
        if not self.new.taken_back or old.denies or old.claim.attribute == "experience":
            return False
        outdated = old.value - found_in(old.value, self.new.text)
        is_most = len(outdated) * 2 >= len(old.value) > 0 and not old.is_a_list
        return is_most and found_in(outdated, self.new.taken_back) == outdated

    def _opposed(self) -> Relation:
        """One denies something, and the other does not."""
        denial, claim = (self.new, self.old) if self.new.denies else (self.old, self.new)
        if self.is_single and self._is_surely_one_subject():
            # "I quit my job" ends whichever job it was; "I don't live in Rome" ends only Rome.
            ends_any = denial.is_ended and not denial.particulars
            shared = found_in(claim.value, denial.text)
            return Relation.CONFLICTS if ends_any or shared else Relation.UNRELATED
        if has("undecided", denial.text) and not denial.is_ended:
            return Relation.UNRELATED
        if "experience" in self.attributes and not self.new.is_ended:
            return Relation.UNRELATED
        if claim.claim.attribute == "experience" and claim.claim.kind == "event":
            return Relation.UNRELATED
        if denial.language != claim.language:
            is_opposite = self.attribute and _name_one_thing(denial.claim.value, claim.claim.value)
            return Relation.CONFLICTS if is_opposite else Relation.UNRELATED
        if not (self.attribute or denial.is_ended or self.attributes <= CHOICES):
            return Relation.UNRELATED
        if self.similarity < RELATED and not (denial.is_ended and claim.is_brief):
            return Relation.UNRELATED
        # Disliking black coffee leaves a liking for coffee standing, though giving it up does not.
        covers, is_no_narrower = denial.mentions(claim.value), claim.mentions(denial.value)
        if claim.is_a_list:
            is_over = denial.mentions(claim.terms)
        else:
            is_over = (covers or is_no_narrower) if denial.is_ended else covers and is_no_narrower
        return Relation.CONFLICTS if is_over else Relation.UNRELATED

    def _in_one_slot(self) -> Relation:
        new, old = self.new, self.old
        if not self._is_surely_one_subject():
            return self._restated()
        if self._respells_a_name():
            return Relation.CONFLICTS
        if self._is_translation() or (old.mentions(new.terms) and not new.says_change):
            return Relation.REPEATS
        if new.value == old.value and new.denies == old.denies:
            return self._with_the_same_value()
        if new.denies and self.attribute not in (*REPLY_SETTINGS, "relationship"):
            return Relation.UNRELATED
        is_a_move = has("move", new.said)
        if has("addition", new.text) and not (is_a_move or has("replacement", new.said)):
            return Relation.UNRELATED
        # "I live in a small flat" describes the home that "I live in Lyon" names.
        described = {has("description", gist.claim.value) for gist in (new, old)}
        if self.attribute in PLACES and len(described) > 1 and not is_a_move:
            return Relation.UNRELATED
        return Relation.CONFLICTS

    def _revised(self) -> Relation | None:
        """A new value for something that can hold several, told as a change."""
        new, old = self.new, self.old
        if has("addition", new.text) or new.denies or old.mentions(new.terms):
            return None
        are_ways_of_eating = all(has("way_of_eating", gist.text) for gist in (new, old))
        if are_ways_of_eating and self.attribute == "diet" and new.says_change:
            return Relation.CONFLICTS
        if not new.says_change or not self._is_surely_one_subject():
            return None
        is_one_matter = len(self.attributes - {"detail"}) < 2 and not self.attributes & CUMULATIVE
        if is_one_matter and self._differs_in_particulars():
            return Relation.CONFLICTS
        is_a_choice = self.attributes <= CHOICES or self.attribute in ("reply_style", "goal")
        if not (is_a_choice and new.is_brief and old.is_brief) or new.taken_back:
            return None
        if has("intends", new.text) or has("intends", old.text):
            is_swapped = self.attribute and has("replacement", new.said)
            return Relation.RIVALS if is_swapped and self.similarity >= SAME_TOPIC else None
        setting = found_in(old.terms - old.value, new.text)
        if has("replacement", new.said):
            if setting and "tool" in self.attributes and not new.mentions(old.value):
                return Relation.CONFLICTS  # another tool for the same job
            if self.similarity >= RELATED:
                return Relation.RIVALS
        # "I cycle to work now", after "I take the bus to work": another way of doing one thing.
        is_another_way = not (new.mentions(old.value) or new.particulars or old.particulars)
        is_rival = setting and is_another_way and self.similarity >= RELATED
        return Relation.RIVALS if is_rival else None

    def _differs_in_particulars(self) -> bool:
        """As "my budget is now 900" does from "my budget is 700"."""
        new, old = self.new, self.old
        frames = [(a.terms - a.particulars, b) for a, b in ((new, old), (old, new))]
        return (
            bool(new.particulars - old.particulars and old.particulars - new.particulars)
            and self.similarity >= RELATED
            and any(other.mentions(frame) for frame, other in frames)
            and len(frames[0][0] ^ frames[1][0]) < BRIEF / 2
        )

    def _restated(self) -> Relation:
        new, old = self.new, self.old
        is_nested = new.particulars <= old.particulars or old.particulars <= new.particulars
        if not self._same_day() or self.similarity < SAME_TOPIC:
            return Relation.UNRELATED
        if new.language != old.language:
            return Relation.REPEATS if self._is_translation() else Relation.UNRELATED
        if new.terms == old.terms:
            return Relation.REPEATS
        if not is_nested:
            return Relation.UNRELATED
        if self.attribute and new.claim.value and new.value == old.value:
            return self._with_the_same_value()
        if old.mentions(new.terms) and (self.similarity >= PARAPHRASE or self.attribute == "pet"):
            return Relation.REPEATS
        if self.attribute == "pet" and new.mentions(old.terms) and not has("addition", new.text):
            return Relation.CONFLICTS
        if self.attribute and new.has_a_part(old.terms):
            return Relation.CONFLICTS if new.beyond(old) else Relation.REPEATS
        is_reworded = old.mentions(new.value) and not new.beyond(old)
        return (
            Relation.REPEATS
            if is_reworded and self.similarity >= PARAPHRASE
            else Relation.UNRELATED
        )

    def _is_translation(self) -> bool:
        new, old = self.new, self.old
        is_alike = self.attribute is not None and self.similarity >= TRANSLATION
        return is_alike and new.language != old.language and new.numbers == old.numbers

    def _with_the_same_value(self) -> Relation:
        """A repeat that adds a detail takes the place of the barer memory."""
        if self.new.language != self.old.language or not self.new.beyond(self.old):
            return Relation.REPEATS
        return Relation.UNRELATED if self.old.beyond(self.new) else Relation.CONFLICTS
