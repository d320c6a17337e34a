"""From stored messages to memories: gate, extract, verify, reconcile."""

import random
from collections import defaultdict
from collections.abc import Sequence

from django.db.models import F

from accounts.models import EndUser
from memories.changes import Changes, changing
from memories.flags import flag
from memories.models import FlagReason, Job, Memory, Message, Role, Status, Turn
from memories.providers.llm import llm_enabled
from memories.tally import tally
from memories.vocabulary import load_vocabulary
from memories.writing import llm_extractor
from memories.writing.indexing import make_searchable
from memories.writing.local import extractor as local_extractor
from memories.writing.proposals import Extraction, Proposal, Utterance
from memories.writing.queue import check_lease
from memories.writing.reconcile import Reconciler
from memories.writing.remarks import Aim, aim, forget, question_memories
from memories.writing.verify import draft_memory, verified

QUESTION_CHARACTERS = 500


def read_messages(job: Job, turn: Turn, keys: list[int]) -> None:
    """The slow part runs outside any transaction; its result is then applied at once."""
    user = job.user
    erasures = user.erasures
    batch = user.messages.filter(pk__in=keys).select_related("conversation")
    messages, utterances = _utterances(list(batch))
    extraction = verified(extract(user, utterances), utterances)
    drafts = [(p, draft_memory(p, messages[p.utterance])) for p in extraction.proposals]
    make_searchable(user, [memory for _, memory in drafts])
    aims = [aim(user, remark, messages[remark.utterance]) for remark in extraction.remarks]

    with changing(user, erasures=erasures) as changes:
        check_lease(turn)
        _apply(changes, drafts, aims)
        _record(job, changes, extraction)
        user.messages.filter(pk__in=keys).update(processed=True)
        tally(
            user.bot_id,
            messages=len(messages),
            messages_skipped=extraction.skipped,
            llm_tokens=extraction.tokens,
            already_told=sum(remark.intent == "told" for remark in extraction.remarks),
        )


def extract(user: EndUser, utterances: Sequence[Utterance]) -> Extraction:
    if not utterances:
        return Extraction()
    vocabulary = load_vocabulary(user.bot.vocabulary)
    if llm_enabled():
        return llm_extractor.extract(user, utterances, vocabulary)
    found = local_extractor.extract(utterances, vocabulary)
    fruitful = {p.utterance for p in found.proposals} | {r.utterance for r in found.remarks}
    found.skipped = len(utterances) - len(fruitful)
    return found


def _utterances(batch: list[Message]) -> tuple[list[Message], list[Utterance]]:
    """The user's messages, each with the assistant's words just before it."""
    messages, utterances = [], []
    before = batch[0].earlier().last() if batch else None
    for message in batch:
        if message.role == Role.USER and message.remember:
            asked = before is not None and before.role == Role.ASSISTANT and before.remember
            question = before.content[-QUESTION_CHARACTERS:] if before and asked else ""
            messages.append(message)
            utterances.append(Utterance(message.content, message.local_time, question))
        before = message
    return messages, utterances


def _apply(changes: Changes, drafts: list[tuple[Proposal, Memory]], aims: list[Aim]) -> None:
    """In the order of speaking, so that "forget that" finds what was said just before."""
    aims_at = defaultdict(list)
    for target in aims:
        aims_at[target.remark.utterance].append(target)
    done = 0
    for position in sorted(aims_at):
        _settle(changes, [d for d in drafts if done <= d[0].utterance < position])
        for target in aims_at[position]:
            if target.remark.intent == "forget":
                forget(changes, target)
        doubts = [target for target in aims_at[position] if target.remark.intent == "wrong"]
        own = [d for d in drafts if d[0].utterance == position]
        for proposal, _ in own:
            proposal.corrects |= bool(doubts)
        _settle(changes, own)
        for target in doubts[:1]:
            question_memories(changes, target, corrections=[m for _, m in own if m.replaces_id])
        done = position + 1
    _settle(changes, [d for d in drafts if d[0].utterance >= done])


def _settle(changes: Changes, drafts: list[tuple[Proposal, Memory]]) -> None:
    if not drafts:
        return
    user = changes.user
    hinted = [key for p, _ in drafts for key in (p.replaces, p.repeats) if key]
    reconciler = Reconciler(changes, [memory for _, memory in drafts], also=hinted)
    for proposal, memory in drafts:
        is_new = reconciler.take(memory, proposal) is memory
        if is_new and memory.status == Status.ACTIVE and random.random() < user.bot.spot_check_rate:
            flag(user=user, memories=[memory], reason=FlagReason.SPOT_CHECK)
    changes.flush()


def _record(job: Job, changes: Changes, extraction: Extraction) -> None:
    job.changes += [[action, str(memory.pk)] for action, memory in changes.log]
    job.refused += extraction.refused
    if changes.log or extraction.refused or extraction.tokens:
        Job.objects.filter(pk=job.pk).update(
            changes=job.changes, refused=job.refused, tokens=F("tokens") + extraction.tokens
        )
