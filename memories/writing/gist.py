"""A claim taken apart for comparison: its carrying words, its value and what it denies."""

import re
from collections.abc import Set
from functools import cached_property

from memories.language.clauses import clauses
from memories.language.cues import cue, has, without
from memories.language.folding import fold
from memories.language.terms import language_of, terms
from memories.language.words import NAME_TAGS, Word, words
from memories.vocabulary import Vocabulary
from memories.writing.people import Mention, find_mention
from memories.writing.proposals import Claim, Proposal

PINNED_DATE = re.compile(r" ?[(（]\d{4}[-\d to至]*[)）]")
BRIEF = 7  # carrying words
AFTERTHOUGHT = 3  # characters: Chinese may deny right after the value, as in 奶茶戒了


def carrying_terms(text: str) -> set[str]:
    """Without the words for liking, stressing and changing, which vary with the telling."""
    return set(terms(cue("filler").sub(" ", fold(text))))


def found_in(wanted: Set[str], text: str) -> set[str]:
    """Chinese is cut into words differently in different sentences, so it is found as it is."""
    own, folded = set(terms(text)), fold(text)
    return {term for term in wanted if term in own or (not term.isascii() and term in folded)}


class Gist:
    def __init__(self, claim: Claim, vocabulary: Vocabulary) -> None:
        self.claim, self._vocabulary = claim, vocabulary
        self.text = PINNED_DATE.sub("", claim.content)
        # A change is stored without its old value, which only the user's own words still hold.
        self.said = claim.quote if isinstance(claim, Proposal) else self.text

    def mentions(self, wanted: Set[str]) -> bool:
        return bool(wanted) and found_in(wanted, self.text) == wanted

    def beyond(self, other: "Gist") -> set[str]:
        """What this says and the other does not. One plain word is a matter of wording."""
        extra = self.terms - found_in(self.terms, other.text)
        return extra if len(extra) > 1 or extra & self.particulars else set()

    def has_a_part(self, wanted: Set[str]) -> bool:
        """Whether what stands between two of its commas says just this."""
        parts = fold(self.text).split(",")
        return bool(wanted) and any(carrying_terms(part) == wanted for part in parts)

    @cached_property
    def words(self) -> list[Word]:
        return [word for word in words(self.text) if word.tag != "Mark"]

    @cached_property
    def language(self) -> str:
        return language_of(self.text)

    @cached_property
    def terms(self) -> set[str]:
        return carrying_terms(self.text)

    @cached_property
    def value(self) -> set[str]:
        return carrying_terms(self.claim.value) or self.terms

    @cached_property
    def numbers(self) -> set[str]:
        return set(re.findall(r"\d+", fold(self.text)))

    @cached_property
    def particulars(self) -> set[str]:
        """Names, numbers and dates: claims that differ in these are never one claim."""
        named = (
            word.text
            for word in self.words
            if word.tag in NAME_TAGS or word.tag == "Number" or has("quantity", word.text)
        )
        return carrying_terms(" ".join(named))

    @cached_property
    def person(self) -> Mention | None:
        return find_mention(self.text, self._vocabulary)

    @cached_property
    def favourite_of(self) -> set[str]:
        """The "colour" of "my favourite colour"."""
        found = cue("favourite").search(fold(self.text))
        return set(terms(found[found.lastindex or 0].replace("our", "or"))) if found else set()

    @cached_property
    def is_former(self) -> bool:
        is_recast = self.claim.attribute in ("experience", "")
        return has("former", self.text if is_recast else self.text[:16]) and not self.says_change

    @cached_property
    def says_change(self) -> bool:
        corrects = isinstance(self.claim, Proposal) and self.claim.corrects
        if has("intends", self.text):
            return corrects or has("replacement", self.said) or has("rescheduling", self.said)
        return corrects or has("change", without("unchanged", self.said))

    @cached_property
    def is_brief(self) -> bool:
        """A longer claim holds several things, which one change would not all outdate."""
        return len(self.terms) <= BRIEF

    @cached_property
    def is_ended(self) -> bool:
        return has("ended", self._about_the_value)

    @cached_property
    def denies(self) -> bool:
        if self.claim.attribute in ("likes", "favourite") and self.claim.sentiment != "neutral":
            return self.claim.sentiment == "negative"
        return self.is_ended or has("negation", self._about_the_value)

    @cached_property
    def is_a_list(self) -> bool:
        """Taking back one item of a list must not retire the others."""
        return any(self.claim.value in part and has("list", part) for part in clauses(self.text))

    @cached_property
    def taken_back(self) -> str:
        """The words in which the user names what no longer holds."""
        said = fold(self.said).rstrip(".。! ")
        old_values = [match[0] for match in cue("old_value").finditer(said)]
        over = [c for c in clauses(self.said) if has("ended", c) or has("former", c)]
        return " ".join(old_values + over) if isinstance(self.claim, Proposal) else ""

    @cached_property
    def _about_the_value(self) -> str:
        """In "it is 555 now, the old one is dead", what follows the value denies something else."""
        value, parts = self.claim.value, clauses(self.text)
        if not value or self.claim.sentiment == "negative":
            return self.text
        part = next((part for part in reversed(parts) if value in part), self.text)
        end = part.find(value) + len(value) + AFTERTHOUGHT * (self.language == "zh")
        return part[:end] if value in part else part
