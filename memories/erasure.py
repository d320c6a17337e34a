"""Physical erasure, of some memories, a subject, a conversation or a whole user.

Rows go by cascading foreign keys, which is how the apps above this one take part. Words that
linger in other rows (messages, summaries, queries, comments) are found by `Traces` and scrubbed.
Raising `erasures` makes every cache reload, and every job in flight start over from what is left.
"""

import re
from collections.abc import Callable, Iterable, Sequence
from copy import deepcopy
from uuid import UUID

from django.db.models import F, Q
from django.utils import timezone

from accounts.audit import audit
from accounts.models import EndUser
from memories.changes import Changes, changing
from memories.conversations.outdating import conversation_ids, strike_from_summary
from memories.history import predecessors
from memories.language.folding import fold
from memories.language.terms import HAN_RUN, normalise
from memories.language.words import NAME_TAGS, words
from memories.models import (
    Conversation,
    Flag,
    Memory,
    MemoryVersion,
    Message,
    RecallLog,
    Role,
    Status,
)
from memories.models.memory import MemoryQuerySet
from memories.names import Name, guess_names
from memories.recall.cache import drop_index
from memories.traces import GAP, Traces
from memories.trash import withdraw
from memories.upkeep.dissolving import dissolve_groups
from memories.vocabulary import Vocabulary, load_vocabulary
from memories.writing.people import find_mention

# For apps above that hold text with no foreign key to a memory. They add theirs in `ready()`.
after_erasure: list[Callable[[EndUser], None]] = []


def erase_memories(*, user: EndUser, ids: Iterable[UUID], actor: str) -> int:
    """With their older versions. Returns how many of `ids` there were."""
    with changing(user) as changes:
        return _erase(changes, user.memories.filter(pk__in=ids), "erase_memories", actor)


def purge_memories(*, user: EndUser, ids: Iterable[UUID], actor: str) -> int:
    """Erase memories that should never have been stored, restoring what they replaced."""
    with changing(user) as changes:
        memories = user.memories.filter(pk__in=ids)
        withdraw(changes, list(memories.light()))
        return _erase(changes, memories, "purge", actor)


def memories_about(user: EndUser, subject: str) -> MemoryQuerySet:
    """A name also finds what is filed under a relation: "Ada" finds "my cousin Ada paints"."""
    vocabulary = load_vocabulary(user.bot.vocabulary)
    key = vocabulary.subject(subject)
    if key in vocabulary.subjects or not key:
        return user.memories.filter(subject=key)
    of_relations = user.memories.filter(subject__in=vocabulary.subjects.keys() - {"user"})
    sentences = of_relations.values_list("pk", "content")
    named = [pk for pk, content in sentences if _speaks_of(content, key, vocabulary)]
    return user.memories.filter(Q(subject=key) | Q(pk__in=named))


def _speaks_of(sentence: str, name: str, vocabulary: Vocabulary) -> bool:
    """The name opens the sentence, or follows the relation that it belongs to."""
    places = [sentence]
    if who := find_mention(sentence, vocabulary):
        places += [sentence.partition(who.phrase)[2], who.name]
    opening = re.compile(rf"\W*{re.escape(name)}(?![a-z\d])")
    return any(opening.match(normalise(place)) for place in places)


def erase_subject(*, user: EndUser, subject: str, actor: str) -> int:
    vocabulary = load_vocabulary(user.bot.vocabulary)
    entry = vocabulary.subjects.get(vocabulary.subject(subject), {})
    # For messages not yet read.
    names = [Name(text) for text in (subject, *entry.get("en", ()), *entry.get("zh", ()))]
    if not entry and len(subject) > 1 and HAN_RUN.fullmatch(subject):
        names.append(Name(subject, is_person=True))
    with changing(user) as changes:
        return _erase(changes, memories_about(user, subject), "erase_subject", actor, names)


def erase_conversation(*, user: EndUser, conversation_id: str, actor: str) -> int:
    """As if it had not been said: what it replaced stands again, and what it repeated stays."""
    with changing(user) as changes:
        said_only_here = []
        for memory in user.memories.light().said_in(conversation_id):
            if others := [s for s in memory.sources if s["conversation_id"] != conversation_id]:
                changes.set(memory, sources=others)
                for edit in memory.versions.all():
                    edit.snapshot["sources"] = []
                    edit.save()
            else:
                said_only_here.append(memory.pk)
        said = user.messages.filter(conversation__external_id=conversation_id, role=Role.USER)
        asked = Q(conversation_id=conversation_id) | Q(query__in=said.values("content"))
        user.recalls.filter(asked).update(query="", comment="", conversation_id="")
        own = user.memories.filter(pk__in=said_only_here)
        changes.flush()  # what returns is read afresh
        user.memories.filter(replaces__in=own).update(replaces=None)  # free for the value before
        withdraw(changes, list(own.light()))
        # An older value in the trash stays there, but is current if it is restored.
        deleted = user.memories.filter(superseded_by__in=own, status=Status.TRASHED)
        deleted.filter(corrected=False).update(status_before_trash=Status.ACTIVE)
        count = _erase(changes, own, "erase_conversation", actor, chains=False)
        user.conversations.filter(external_id=conversation_id).delete()
    return count


def erase_user(*, user: EndUser, actor: str) -> int:
    """Everything but a pause, which is the user's own wish to have nothing stored."""
    with changing(user):
        # Stronger than the usual lock: no recall log or link may slip in behind the cascade.
        EndUser.objects.select_for_update().only("pk").get(pk=user.pk)
        count = user.memories.count()
        audit("erase_user", actor=actor, user=user)
        _delete(user.memories.all())
        EndUser.objects.filter(pk=user.pk).delete()
        if user.paused:
            EndUser.objects.create(bot_id=user.bot_id, external_id=user.external_id, paused=True)
    drop_index(user)
    return count


def _erase(
    changes: Changes,
    chosen: MemoryQuerySet,
    action: str,
    actor: str,
    names: Sequence[Name] = (),
    *,
    chains: bool = True,
) -> int:
    changes.flush()
    user, memories = changes.user, list(chosen.light())
    doomed = memories + predecessors(memories) if chains else memories
    keys = [memory.pk for memory in doomed]
    sure, traces = _traces_of(user, doomed, names)

    _scrub_messages(user, doomed, traces, unread=sure)
    _scrub_quotes(changes, doomed, traces)
    _scrub_records(user, keys, traces)
    summaries = _scrub_summaries(user, doomed, traces)
    changes.flush()
    _delete(user.memories.filter(pk__in=[*keys, *summaries]))

    user.revision, user.erasures = user.revision + 1, user.erasures + 1
    EndUser.objects.filter(pk=user.pk).update(
        revision=user.revision, erasures=F("erasures") + 1, changed_at=timezone.now()
    )
    dissolve_groups(user, doomed)
    for hook in after_erasure:
        hook(user)
    drop_index(user)
    audit(action, actor=actor, user=user, ids=keys)
    return len(memories)


def _delete(memories: MemoryQuerySet) -> None:
    memories.only("pk").delete()


def _names_only_in(user: EndUser, facts: Sequence[Memory], texts: Sequence[str]) -> set[Name]:
    """People, places and brands that these memories name, and no other does."""
    vocabulary = load_vocabulary(user.bot.vocabulary)
    tagged = (word for text in texts for word in words(text) if word.tag in NAME_TAGS)
    # The segmenter takes plain words for names too, such as 过敏 and 太阳.
    names = {Name(word.text, is_sure=not word.tag.startswith("n")) for word in tagged}
    names.update(name for text in texts for name in guess_names(text, vocabulary))
    if not names:
        return names
    staying = user.memories.filter(summary_of=None).exclude(pk__in=[m.pk for m in facts])
    kept = fold("\n".join(staying.values_list("content", flat=True)))
    return {name for name in names if len(name.text) > 1 and name.text not in kept}


def _traces_of(
    user: EndUser, memories: Sequence[Memory], names: Sequence[Name]
) -> tuple[Traces, Traces]:
    """The sure ones, and all. A doubtful name must not cost a fact that is still to be read."""
    # A summary's words belong to other memories, which stay.
    facts = [memory for memory in memories if not memory.summary_of_id]
    sure, texts = Traces(facts), [memory.content for memory in facts]
    for edit in MemoryVersion.objects.filter(memory__in=memories):
        sure.add_sentence(edit.snapshot["content"])
        sure.add_name(edit.snapshot["value"])
        texts.append(edit.snapshot["content"])
    doubtful = []
    for name in (*names, *_names_only_in(user, facts, texts)):
        if not name.is_sure:
            doubtful.append(name.text)
        elif name.is_person:
            sure.add_person(name.text)
        else:
            sure.add_name(name.text)
    traces = deepcopy(sure)
    for text in doubtful:
        traces.add_person(text)
    return sure, traces


def _scrub_messages(
    user: EndUser, memories: Sequence[Memory], traces: Traces, *, unread: Traces
) -> None:
    changed, just_scrubbed = [], set()
    messages = user.messages.only("user", "conversation", "role", "content", "processed")
    for message in messages.iterator():
        if message.role == Role.ASSISTANT and message.conversation_id in just_scrubbed:
            content = GAP  # the reply may say the same in other words
        else:
            content = (traces if message.processed else unread).removed_from(message.content)
        if message.role == Role.USER:
            just_scrubbed.discard(message.conversation_id)
        if content != message.content:
            just_scrubbed.add(message.conversation_id)
            message.content = content
            changed.append(message)
    Message.objects.bulk_update(changed, ["content"], batch_size=200)
    # Or the erased summary would be written again.
    summarised = [memory.summary_of_id for memory in memories if memory.summary_of_id]
    user.messages.filter(conversation__in=summarised, processed=True).update(remember=False)


def _scrub_quotes(changes: Changes, memories: Sequence[Memory], traces: Traces) -> None:
    """One sentence can be the source of two memories, of which one stays."""
    messages = {source.get("message") for memory in memories for source in memory.sources} - {None}
    if not messages:
        return
    others = changes.user.memories.exclude(pk__in=[memory.pk for memory in memories])
    siblings = [
        key
        for key, sources in others.values_list("pk", "sources")
        if any(source.get("message") in messages for source in sources)
    ]

    def scrubbed(sources: list[dict[str, str]]) -> list[dict[str, str]]:
        return [source | {"quote": traces.removed_from(source["quote"])} for source in sources]

    for memory in others.light().filter(pk__in=siblings):
        if (sources := scrubbed(memory.sources)) != memory.sources:
            changes.set(memory, sources=sources)
            for edit in memory.versions.all():
                edit.snapshot["sources"] = scrubbed(edit.snapshot["sources"])
                edit.save()


def _scrub_records(user: EndUser, keys: Sequence[UUID], traces: Traces) -> None:
    """Recall logs stay, for their ratings and counts, without the words or the ids."""
    erased, changed = {str(key) for key in keys}, []
    for log in user.recalls.iterator():
        results = [result for result in log.results if result["id"] not in erased]
        # A query that found the memory is about it. Core memories come whatever is asked.
        found_it = any(r["id"] in erased and r["score"] is not None for r in log.results)
        if found_it or traces.touches(f"{log.query}\n{log.comment}"):
            log.query = log.comment = ""
        elif results == log.results:
            continue
        log.results = results
        changed.append(log)
    RecallLog.objects.bulk_update(changed, ["query", "comment", "results"], batch_size=200)
    flags = Flag.objects.filter(memory__user=user).exclude(comment="")
    flags.filter(pk__in=[f.pk for f in flags if traces.touches(f.comment)]).update(comment="")


def _scrub_summaries(user: EndUser, memories: Sequence[Memory], traces: Traces) -> list[UUID]:
    """Returns the summary memories that must go too. They are written anew from what is left."""
    said_in = conversation_ids([memory for memory in memories if not memory.summary_of_id])
    # An LLM may have reworded the fact past recognition, so these start again.
    user.conversations.filter(external_id__in=said_in).update(summary="", summarised_through=0)
    rolling = list(user.conversations.exclude(summary=""))
    for conversation in rolling:
        strike_from_summary(conversation, traces)
    Conversation.objects.bulk_update(rolling, ["summary"], batch_size=200)

    events = user.memories.light().filter(summary_of__isnull=False)
    stale = [e.pk for e in events if conversation_ids([e]) & said_in or traces.found_in(e.content)]
    Conversation.objects.filter(event__in=stale).update(finished=False)
    return stale
