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
from memories.providers.remote import ProviderError
from memories.tally import tally
from memories.vocabulary import load_vocabulary
from memories.writing import llm_extractor
from memories.writing.indexing import make_searchable
from memories.writing.local import extractor as local_extractor
from memories.writing.proposals import Extraction, Proposal, Utterance
from memories.writing.queue import check_lease
from memories.writing.reconcile import Reconciler
from memories.writing.remarks import Aim, aim, forget, question_memories
from memories.writing.utterances import utterances_in
from memories.writing.verify import draft_memory, verified


def read_messages(job: Job, turn: Turn, batch: list[Message]) -> ProviderError | None:
    """The slow part runs outside any transaction; its result is then applied at once.

    With a fault, what was found is kept and the messages stay unread. Raises `Overtaken` if
    anything was erased since `job.user` was read.
    """
    user = job.user
    erasures = user.erasures
    said = utterances_in(_thread(batch))
    messages, utterances = list(said), list(said.values())
    extraction, fault = _extract(user, utterances)
    _count_tokens(job, extraction.tokens)
    extraction = verified(extraction, utterances)
    drafts = [(p, draft_memory(p, messages[p.utterance])) for p in extraction.proposals]
    make_searchable(user, [memory for _, memory in drafts])
    # A fact that is read twice is a repeat, but "forget that" must act only once.
    aims = [aim(user, r, messages[r.utterance]) for r in extraction.remarks if not fault]

    with changing(user, erasures=erasures) as changes:
        check_lease(turn)
        _apply(changes, drafts, aims)
        _record(job, changes, extraction)
        if not fault:
            read = Message.objects.filter(pk__in=[message.pk for message in batch])
            read.update(processed=True, metadata={})
            told = sum(remark.intent == "told" for remark in extraction.remarks)
            skipped = extraction.skipped
            tally(user.bot_id, messages=len(said), messages_skipped=skipped, already_told=told)
    return fault


def _thread(batch: list[Message]) -> list[Message]:
    """With the question that the first message answers, which may have come in an earlier call."""
    before = batch[0].earlier().last() if batch[0].role == Role.USER else None
    return [before, *batch] if before and before.role == Role.ASSISTANT else batch


def _extract(
    user: EndUser, utterances: Sequence[Utterance]
) -> tuple[Extraction, ProviderError | None]:
    vocabulary = load_vocabulary(user.bot.vocabulary)
    if llm_enabled():
        return llm_extractor.extract(user, utterances, vocabulary)
    found = local_extractor.extract(utterances, vocabulary)
    fruitful = {p.utterance for p in found.proposals} | {r.utterance for r in found.remarks}
    found.skipped = len(utterances) - len(fruitful)
    return found, None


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


def _count_tokens(job: Job, tokens: int) -> None:
    """They are spent whatever becomes of the result."""
    if tokens:
        Job.objects.filter(pk=job.pk).update(tokens=F("tokens") + tokens)
        tally(job.user.bot_id, llm_tokens=tokens)


def _record(job: Job, changes: Changes, extraction: Extraction) -> None:
    known = {key for _, key in job.changes}
    log = [[action, str(memory.pk)] for action, memory in changes.log]
    job.changes += [
        [action, key] for action, key in log if action != "repeated" or key not in known
    ]
    job.refused += extraction.refused
    if log or extraction.refused:
        Job.objects.filter(pk=job.pk).update(changes=job.changes, refused=job.refused)
