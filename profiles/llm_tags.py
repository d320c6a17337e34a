"""Tags written by the LLM, and kept only where the memories that it cites bear them out."""

import re
from collections.abc import Sequence
from statistics import mode

from pydantic import BaseModel

from accounts.models import EndUser
from memories.language.terms import language_of, terms
from memories.models import Memory
from memories.providers.llm import ask
from memories.providers.minilm import local_embedder
from memories.tally import tally
from memories.traces import Traces
from profiles.evidence import Draft
from profiles.models import MOST_TAGS

SENTENCE_CHARACTERS = 200
LEAST_LIKENESS = 0.3  # of a label that shares no word with its memories
NUMBER = re.compile(r"\d+")
LANGUAGES = {
    "en": {"language": "English", "examples": "Cross-border seller, or Prefers short answers"},
    "zh": {"language": "Chinese", "examples": "跨境电商卖家, or 喜欢简短的回答"},
}


class _Tag(BaseModel):
    label: str
    memories: list[int]


class _Reply(BaseModel):
    tags: list[_Tag]


def llm_drafts(user: EndUser, evidence: Sequence[Memory], standing: Sequence[Draft]) -> list[Draft]:
    """Raises `ProviderError` when the LLM fails."""
    numbered = dict(enumerate(evidence, 1))
    data = {
        "memories": [
            {"n": n, "text": m.content[:SENTENCE_CHARACTERS]} for n, m in numbered.items()
        ],
        "tags": [draft.label for draft in standing],
    }
    language = LANGUAGES[mode(language_of(memory.content) for memory in evidence)]
    reply, tokens = ask("profiles/prompts/tags.txt", data, _Reply, most=MOST_TAGS, **language)
    tally(user.bot_id, llm_tokens=tokens)

    traces = {n: Traces([memory]) for n, memory in numbered.items()}
    drafts = []
    for tag in reply.tags[: 2 * MOST_TAGS]:
        label, cited = " ".join(tag.label.split()), set(tag.memories)
        if cited and cited <= numbered.keys() and _follows(label, [numbered[n] for n in cited]):
            # Cited or not, a memory whose words are in the label must take it along when erased.
            cited |= {n for n in numbered if traces[n].found_in(label)}
            drafts.append(Draft(label, [numbered[n] for n in sorted(cited)]))
    return _in_standing_words(drafts, standing)


def _follows(label: str, memories: Sequence[Memory]) -> bool:
    sentences = [memory.content for memory in memories]
    said = "\n".join(sentences)
    if not label or not set(NUMBER.findall(label)) <= set(NUMBER.findall(said)):
        return False
    if not set(terms(label)).isdisjoint(terms(said)):
        return True
    vectors = local_embedder().embed_memories([label, *sentences])
    return bool((vectors[1:] @ vectors[0]).max() >= LEAST_LIKENESS)


def _in_standing_words(drafts: Sequence[Draft], standing: Sequence[Draft]) -> list[Draft]:
    """A model rewords at whim. The same memories keep the label that they had."""
    labels, known = {draft.label for draft in drafts}, {old.label for old in standing}
    dropped = {frozenset(old.ids): old for old in standing if old.label not in labels}
    return [d if d.label in known else dropped.pop(frozenset(d.ids), d) for d in drafts]
