"""The local extractor, without a database."""

from datetime import UTC, datetime

from memories.vocabulary import load_vocabulary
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
