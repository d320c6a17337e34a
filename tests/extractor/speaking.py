"""The local extractor, without a database."""

from datetime import UTC, datetime

from memories.providers.minilm import local_embedder
from memories.vocabulary import load_vocabulary
from memories.writing.compare import relation
from memories.writing.local.extractor import extract
from memories.writing.proposals import Utterance

NOW = datetime(2026, 3, 11, 9, tzinfo=UTC)


def heard(*texts, question="", vocabulary=None):
    return extract([Utterance(text, NOW, question) for text in texts], load_vocabulary(vocabulary))


def contents(*texts, **options):
    return [proposal.content for proposal in heard(*texts, **options).proposals]


def only(text, **options):
    (proposal,) = heard(text, **options).proposals
    return proposal


def cosine(one, other):
    vectors = local_embedder().embed([one, other])
    return float(vectors[0] @ vectors[1])


def judge(old, new):
    old, new = (only(claim) if isinstance(claim, str) else claim for claim in (old, new))
    similarity = cosine(old.content, new.content)
    return relation(new, old, similarity=similarity, vocabulary=load_vocabulary())
