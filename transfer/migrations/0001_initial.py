import django.db.models.deletion
import django.utils.timezone
import uuid
from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("accounts", "0001_initial"),
        ("memories", "0001_initial"),
    ]

    operations = [
        migrations.CreateModel(
            name="Import",
            fields=[
                ("id", models.UUIDField(default=uuid.uuid4, primary_key=True, serialize=False)),
                ("actor", models.CharField(max_length=150)),
                ("dry_run", models.BooleanField(default=False)),
                (
                    "format",
                    models.CharField(
                        blank=True,
                        choices=[
                            ("chatgpt", "ChatGPT export"),
                            ("claude", "Claude export"),
                            ("backup", "ai-memory export"),
                            ("json", "JSON"),
                            ("csv", "CSV"),
                            ("list", "Plain list"),
                        ],
                        max_length=8,
                    ),
                ),
                (
                    "state",
                    models.CharField(
                        choices=[
                            ("reading", "Reading"),
                            ("running", "Importing"),
                            ("done", "Finished"),
                            ("stopped", "Stopped"),
                        ],
                        default="reading",
                        max_length=8,
                    ),
                ),
                (
                    "stop",
                    models.CharField(
                        blank=True,
                        choices=[
                            ("asked", "It was stopped on request."),
                            ("paused", "Memory was paused."),
                            (
                                "erasure",
                                "Something was erased meanwhile, and the rest might have held it too.",
                            ),
                            ("interrupted", "Reading the file was interrupted."),
                            ("unreadable", "Nothing was imported."),
                            ("fault", "An internal error occurred; the service's log has it."),
                        ],
                        max_length=12,
                    ),
                ),
                ("error", models.TextField(blank=True)),
                (
                    "created_at",
                    models.DateTimeField(db_index=True, default=django.utils.timezone.now),
                ),
                (
                    "due_at",
                    models.DateTimeField(
                        default=django.utils.timezone.now,
                        help_text="Whoever works on it leases it.",
                    ),
                ),
                ("messages", models.PositiveIntegerField(default=0)),
                ("memories", models.PositiveIntegerField(default=0)),
                ("skipped", models.JSONField(default=dict, help_text="{reason: count}")),
                ("refused", models.PositiveIntegerField(default=0)),
                (
                    "refusals",
                    models.JSONField(
                        default=list, help_text="The first of them, as [place, reason]."
                    ),
                ),
                (
                    "fed",
                    models.PositiveIntegerField(
                        default=0, help_text="Of `messages` and `memories`."
                    ),
                ),
                ("learned", models.PositiveIntegerField(default=0, help_text="New memories.")),
                ("held", models.PositiveIntegerField(default=0)),
                (
                    "failed",
                    models.PositiveIntegerField(default=0, help_text="Messages in failed jobs."),
                ),
                (
                    "job",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to="memories.job",
                    ),
                ),
                (
                    "user",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="imports",
                        to="accounts.enduser",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Batch",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("section", models.CharField(max_length=20)),
                ("at", models.DateTimeField(help_text="The oldest go first.")),
                ("entries", models.JSONField()),
                (
                    "source",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="batches",
                        to="transfer.import",
                    ),
                ),
            ],
            options={
                "verbose_name_plural": "batches",
                "ordering": ["at", "pk"],
            },
        ),
        migrations.AddIndex(
            model_name="import",
            index=models.Index(
                models.F("due_at"),
                condition=models.Q(("state__in", ["reading", "running"])),
                name="imports_under_way",
            ),
        ),
        migrations.AddConstraint(
            model_name="import",
            constraint=models.UniqueConstraint(
                models.F("user"),
                condition=models.Q(("state__in", ["reading", "running"]), ("dry_run", False)),
                name="one_import_at_a_time",
            ),
        ),
        migrations.AddIndex(
            model_name="batch",
            index=models.Index(
                models.F("source"), models.F("at"), models.F("id"), name="batch_order"
            ),
        ),
    ]
