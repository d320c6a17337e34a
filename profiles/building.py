"""Rebuilding one user's tags: gather the evidence, draft, screen, and save what still holds."""

import contextlib
import hashlib
import logging
from collections.abc import Sequence

from django.conf import settings

from accounts.models import EndUser
from memories.changes import Overtaken, changing
from memories.language.cues import has
from memories.language.terms import language_of, normalise
from memories.models import Memory
from memories.providers.llm import llm_enabled
from memories.providers.remote import ProviderError
from memories.tally import tally
from memories.writing.local.features import TOPIC_CUES
from memories.writing.local.sensitivity import sensitivities
from memories.writing.masking import is_masked, mask
from profiles.evidence import OF_THE_USER, Draft, evidence_for
from profiles.llm_tags import llm_drafts
from profiles.local_tags import local_drafts
from profiles.models import MOST_TAGS, Profile, Support, Tag
from profiles.removal import Removed
from profiles.selectors import supported_tags

logger = logging.getLogger(__name__)

LONGEST_LABEL = 48
# Sensitivity is judged on what people say of themselves, and a bare "Diabetic" is not that.
AS_SAID = {"en": "I am {}", "zh": "我是{}"}


def rebuild_profile(user: EndUser, *, use_llm: bool = True) -> bool:
    """Bring the tags up to date. False if local tags had to stand in for the LLM's."""
    # After an erasure the user's revision is ahead of the profile's, so the sweep comes again.
    with contextlib.suppress(Overtaken, EndUser.DoesNotExist):
        user = EndUser.objects.select_related("bot").get(pk=user.pk)
        return user.paused or _rebuild(user, use_llm=use_llm)
    return True


def _rebuild(user: EndUser, *, use_llm: bool) -> bool:
    before = Profile.objects.filter(user=user).first() or Profile(user=user)
    after = Profile(
        user=user, revision=user.revision, erasures=user.erasures, evidence=before.evidence
    )
    drafts = None
    if _may_have_changed(user, before):
        tags = supported_tags(user)
        evidence = evidence_for(user, also=[key for tag in tags for key in tag.memory_ids])
        after.evidence = _digest(evidence)
        if after.evidence != before.evidence or before.awaits_llm:
            standing = _as_drafts(tags, evidence)
            drafts, after.awaits_llm = _draft(user, evidence, standing, use_llm=use_llm)
    with changing(user, erasures=after.erasures):
        if user.paused:
            return True
        if drafts is not None:
            _save(user, drafts)
        after.free_at = before.free_at
        after.save()
    return not after.awaits_llm


def _may_have_changed(user: EndUser, profile: Profile) -> bool:
    """Reads only what was written since, so a stream of events costs next to nothing."""
    if profile.awaits_llm or profile.erasures != user.erasures:
        return True
    written = user.memories.filter(revision__gt=profile.revision)
    supports = Support.objects.filter(tag__user=user, memory__revision__gt=profile.revision)
    return written.filter(OF_THE_USER).exists() or supports.exists()


def _digest(evidence: Sequence[Memory]) -> str:
    """In no order, so that saying a thing again changes nothing."""
    read = sorted(f"{memory.pk} {memory.version}" for memory in evidence)
    return hashlib.sha256("\n".join([settings.LLM_MODEL, *read]).encode()).hexdigest()


def _as_drafts(tags: Sequence[Tag], evidence: Sequence[Memory]) -> list[Draft]:
    """The tags whose memories are all still evidence."""
    known = {memory.pk: memory for memory in evidence}
    return [
        Draft(tag.label, [known[key] for key in tag.memory_ids])
        for tag in tags
        if known.keys() >= set(tag.memory_ids)
    ]


def _draft(
    user: EndUser, evidence: Sequence[Memory], standing: list[Draft], *, use_llm: bool
) -> tuple[list[Draft], bool]:
    """The new tags, and whether the LLM should be asked again."""
    removed = Removed(user)
    # The LLM does not see a removed tag's facts, or it would say them in other words.
    wanted = [memory for memory in evidence if not removed.has_fact(memory)]
    siblings = [draft for draft in standing if any(map(removed.has_fact, draft.memories))]
    local = local_drafts(wanted, {draft.label for draft in standing})
    if not (llm_enabled() and wanted):
        return _screened(siblings + local, standing), False
    if use_llm:
        try:
            written = llm_drafts(user, wanted, [d for d in standing if d not in siblings])
            return _screened(siblings + written, standing), False
        except ProviderError as error:
            tally(user.bot_id, llm_tokens=error.tokens)
            logger.warning("Local tags stand in: %s", error)
    covered = {key for draft in standing for key in draft.ids}
    return _screened(standing + [d for d in local if not d.ids & covered], standing), True


def _screened(drafts: Sequence[Draft], standing: Sequence[Draft]) -> list[Draft]:
    """The first ten that differ and are fit for every prompt."""
    passed_before = {old.label: old.ids for old in standing}
    kept: dict[str, Draft] = {}
    for draft in drafts:
        if len(kept) < MOST_TAGS and (
            passed_before.get(draft.label) == draft.ids or _is_fit(draft)
        ):
            kept.setdefault(normalise(draft.label), draft)
    return list(kept.values())


def _is_fit(draft: Draft) -> bool:
    label = draft.label
    if len(label) > LONGEST_LABEL or not label.isprintable() or is_masked(mask(label)):
        return False
    if any(has(topic, label) for topic in TOPIC_CUES.values()):  # a tag is cheap to lose
        return False
    as_said = AS_SAID[language_of(label)].format(label[:1].lower() + label[1:])
    # What a bot stores or a user types is never held, however sensitive it is.
    return not any(sensitivities([label, as_said, *(memory.content for memory in draft.memories)]))


def _save(user: EndUser, drafts: Sequence[Draft]) -> None:
    """Call it under the user's lock. A label that stays keeps its tag's id."""
    ids = dict(user.tags.values_list("label", "pk"))
    removed = Removed(user)  # again, since a tag may have been removed while the LLM wrote
    tags: list[Tag] = []
    supports: list[Support] = []
    for label, memories in drafts:
        is_new = label not in ids
        if is_new and (removed.has_label(label) or any(map(removed.has_fact, memories))):
            continue
        tag = Tag(user=user, label=label, position=len(tags))
        tag.pk = ids.get(label, tag.pk)
        tags.append(tag)
        supports += [Support(tag=tag, memory=m, version=m.version) for m in memories]
    user.tags.all().delete()
    Tag.objects.bulk_create(tags)
    Support.objects.bulk_create(supports)
