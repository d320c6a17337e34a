import uuid

from django.db import models
from django.db.models import Q
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from accounts.models import EndUser
from memories.models import Job

END_USER = "@user"


class Format(models.TextChoices):
    CHATGPT = "chatgpt", _("ChatGPT export")
    CLAUDE = "claude", _("Claude export")
    BACKUP = "backup", _("ai-memory export")
    JSON = "json", "JSON"
    CSV = "csv", "CSV"
    LIST = "list", _("Plain list")


class State(models.TextChoices):
    READING = "reading", _("Reading")
    RUNNING = "running", _("Importing")
    DONE = "done", _("Finished")
    STOPPED = "stopped", _("Stopped")


class Stop(models.TextChoices):
    ASKED = "asked", _("It was stopped on request.")
    PAUSED = "paused", _("Memory was paused.")
    ERASURE = "erasure", _("Something was erased meanwhile, and the rest might have held it too.")
    INTERRUPTED = "interrupted", _("Reading the file was interrupted.")
    UNREADABLE = "unreadable", _("Nothing was imported.")
    FAULT = "fault", _("An internal error occurred; the service's log has it.")


class Skip(models.TextChoices):
    KNOWN = "known", _("Imported before, or known already")
    BRANCH = "branch", _("Edited away or regenerated")
    NOT_TEXT = "not_text", _("System text, tool output, attachments or empty")
    NOT_ACTIVE = "not_active", _("Not an active memory")
    OTHER_USER = "other_user", _("About other users")
    HEADING = "heading", _("Headings and remarks around the list")


UNDER_WAY = Q(state__in=[State.READING, State.RUNNING])


class Import(models.Model):
    """One file on its way in, and then the summary of it. It holds none of the file's words."""

    id = models.UUIDField(primary_key=True, default=uuid.uuid4)
    user = models.ForeignKey(EndUser, models.CASCADE, related_name="imports")
    actor = models.CharField(max_length=150)
    dry_run = models.BooleanField(default=False)
    format = models.CharField(max_length=8, choices=Format, blank=True)
    state = models.CharField(max_length=8, choices=State, default=State.READING)
    stop = models.CharField(max_length=12, choices=Stop, blank=True)
    error = models.TextField(blank=True)
    created_at = models.DateTimeField(default=timezone.now, db_index=True)
    due_at = models.DateTimeField(default=timezone.now, help_text="Whoever works on it leases it.")

    messages = models.PositiveIntegerField(default=0)
    memories = models.PositiveIntegerField(default=0)
    skipped = models.JSONField(default=dict, help_text="{reason: count}")
    refused = models.PositiveIntegerField(default=0)
    refusals = models.JSONField(default=list, help_text="The first of them, as [place, reason].")

    fed = models.PositiveIntegerField(default=0, help_text="Of `messages` and `memories`.")
    job = models.ForeignKey(Job, models.SET_NULL, null=True, related_name="+")
    learned = models.PositiveIntegerField(default=0, help_text="New memories.")
    held = models.PositiveIntegerField(default=0)
    failed = models.PositiveIntegerField(default=0, help_text="Messages in failed jobs.")

    class Meta:
        constraints = [
            models.UniqueConstraint(
                "user", name="one_import_at_a_time", condition=UNDER_WAY & Q(dry_run=False)
            )
        ]
        indexes = [models.Index("due_at", name="imports_under_way", condition=UNDER_WAY)]

    @property
    def by_end_user(self) -> bool:
        return self.actor == END_USER

    @property
    def under_way(self) -> bool:
        return self.state in (State.READING, State.RUNNING)

    @property
    def total(self) -> int:
        return self.messages + self.memories

    @property
    def skipped_total(self) -> int:
        return sum(self.skipped.values())

    @property
    def skips(self) -> list[tuple[str, int]]:
        return [(str(why.label), self.skipped[why]) for why in Skip if self.skipped.get(why)]


class Batch(models.Model):
    """A few masked entries that wait for their turn. Deleted as soon as they have had it."""

    source = models.ForeignKey(Import, models.CASCADE, related_name="batches", db_index=False)
    section = models.CharField(max_length=20)
    at = models.DateTimeField(help_text="The oldest go first.")
    entries = models.JSONField()

    class Meta:
        ordering = ["at", "pk"]
        verbose_name_plural = "batches"
        indexes = [models.Index("source", "at", "id", name="batch_order")]
