import uuid
from collections.abc import Sequence
from typing import Any

from django.db import models
from django.db.models.deletion import Collector
from django.utils import timezone

from accounts.models import EndUser
from memories.models import Memory

MOST_TAGS = 10


class Tag(models.Model):
    """A few words that sum up some of a user's memories."""

    id = models.UUIDField(primary_key=True, default=uuid.uuid4)
    user = models.ForeignKey(EndUser, models.CASCADE, related_name="tags")
    label = models.CharField(max_length=80)
    position = models.PositiveSmallIntegerField(default=0)

    @property
    def memory_ids(self) -> list[uuid.UUID]:
        return sorted(support.memory_id for support in self.supports.all())


def delete_the_tag(collector: Collector, field: Any, supports: Sequence[Any], using: str) -> None:
    """An `on_delete`: a label holds its memories' words, so it goes with any one of them."""
    collector.collect(Tag.objects.using(using).filter(supports__in=supports).distinct())


class Support(models.Model):
    """One memory that a tag rests on, at the version that was read."""

    tag = models.ForeignKey(Tag, models.CASCADE, related_name="supports")
    memory = models.ForeignKey(Memory, delete_the_tag, related_name="+")
    version = models.PositiveIntegerField()


class Profile(models.Model):
    """What a user's tags were last built from."""

    user = models.OneToOneField(EndUser, models.CASCADE, primary_key=True, related_name="profile")
    revision = models.BigIntegerField(default=0)
    erasures = models.BigIntegerField(default=0)
    evidence = models.CharField(max_length=64, blank=True, help_text="Digest of ids and versions.")
    awaits_llm = models.BooleanField(default=False, help_text="Local tags stand in meanwhile.")
    free_at = models.DateTimeField(default=timezone.now, help_text="No sweep takes it before.")


class Removal(models.Model):
    """A digest of a removed tag's label, or of a statement behind it."""

    user = models.ForeignKey(EndUser, models.CASCADE, related_name="removals", db_index=False)
    digest = models.UUIDField()

    class Meta:
        constraints = [models.UniqueConstraint("user", "digest", name="one_removal")]
