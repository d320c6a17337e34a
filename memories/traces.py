"""Finding a memory's words in other text: messages, summaries, queries and comments."""

from collections import Counter, defaultdict
from collections.abc import Iterable

import rjieba

from memories.language.clauses import clauses
from memories.language.terms import normalise, terms
from memories.models import Memory
from memories.names import LEADS_TO_A_PERSON

GAP = "[…]"
# A clause repeats a sentence when it holds this share of the sentence's words.
ECHO_SHARE = 0.6


class Traces:
    def __init__(self, memories: Iterable[Memory] = ()) -> None:
        self._exact: set[str] = set()
        self._people: set[str] = set()
        self._needed: list[float] = []
        self._patterns_by_term: dict[str, list[int]] = defaultdict(list)
        for memory in memories:
            self.add_sentence(memory.content)
            self.add_name(memory.value)
            for source in memory.sources:
                self.add_sentence(source["quote"])

    def add_sentence(self, text: str) -> None:
        for clause in clauses(text):
            self._exact.add(normalise(clause))
            self._add(clause, ECHO_SHARE)

    def add_name(self, name: str) -> None:
        """Words that give the memory away by themselves. "2" or "XL" would match by chance."""
        if len(name.encode()) >= 3:
            self._add(name, 1.0)

    def add_person(self, name: str) -> None:
        """A Chinese name is found by its characters: each sentence may segment it differently."""
        self._people.add(normalise(name))

    def _add(self, text: str, share: float) -> None:
        if words := set(terms(text)):
            for word in words:
                self._patterns_by_term[word].append(len(self._needed))
            self._needed.append(len(words) * share)

    def _matches(self, clause: str) -> bool:
        shared = Counter(
            pattern
            for word in set(terms(clause))
            for pattern in self._patterns_by_term.get(word, ())
        )
        echoed = any(count >= self._needed[pattern] for pattern, count in shared.items())
        return echoed or normalise(clause) in self._exact or self._names_a_person(clause)

    def _names_a_person(self, clause: str) -> bool:
        """李明 is in 给李明天天送饭, but not in 行李明天到 or inside one longer word."""
        text = normalise(clause) if self._people else ""
        if not (names := [name for name in self._people if name in text]):
            return False
        return any(
            text.startswith(name, start + (word[0] in LEADS_TO_A_PERSON and word[0] != name[0]))
            and name not in word[:-1]
            for word, start, _ in rjieba.tokenize(text, hmm=False)
            for name in names
        )

    def found_in(self, text: str) -> bool:
        is_empty = not (self._exact or self._needed or self._people)
        return not is_empty and any(map(self._matches, clauses(text)))

    def touches(self, text: str) -> bool:
        """Whether even one word is shared: the test for text that is cheap to lose."""
        return not self._patterns_by_term.keys().isdisjoint(terms(text)) or self.found_in(text)

    def removed_from(self, text: str) -> str:
        parts, position = [], 0
        for clause in clauses(text):
            start = text.index(clause, position)
            parts += [text[position:start], GAP if self._matches(clause) else clause]
            position = start + len(clause)
        return "".join(parts) + text[position:]
