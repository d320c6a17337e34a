"""Finding a memory's words in other text: messages, summaries, queries and comments."""

from collections import Counter, defaultdict
from collections.abc import Iterable

from memories.language.clauses import clauses
from memories.language.terms import normalise, terms
from memories.models import Memory

GAP = "[…]"
# A clause repeats a sentence when it holds this share of the sentence's words.
ECHO_SHARE = 0.6


class Traces:
    def __init__(self, memories: Iterable[Memory] = ()) -> None:
        self._exact: set[str] = set()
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
        return echoed or normalise(clause) in self._exact

    def found_in(self, text: str) -> bool:
        return bool(self._exact or self._needed) and any(map(self._matches, clauses(text)))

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
