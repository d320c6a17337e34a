import datetime
import django.db.models.deletion
import django.db.models.functions.datetime
import django.utils.timezone
import pgvector.django.halfvec
import uuid
from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("accounts", "0001_initial"),
    ]

    operations = [
        pgvector.django.VectorExtension(),
        migrations.CreateModel(
            name="Calibration",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("embedder", models.CharField(max_length=255, unique=True)),
                ("thresholds", models.JSONField()),
                ("updated_at", models.DateTimeField(auto_now=True)),
            ],
        ),
        migrations.CreateModel(
            name="Evaluation",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("day", models.DateField(unique=True)),
                ("embedder", models.CharField(max_length=255)),
                ("hit_rate", models.FloatField()),
                ("false_recall_rate", models.FloatField()),
                ("gate_accuracy", models.FloatField()),
            ],
        ),
        migrations.CreateModel(
            name="Conversation",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("external_id", models.CharField(max_length=255)),
                (
                    "summary",
                    models.TextField(blank=True, help_text="Of the messages that left the window."),
                ),
                (
                    "summarised_through",
                    models.BigIntegerField(default=0, help_text="A message's key."),
                ),
                ("active_at", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "finished",
                    models.BooleanField(
                        default=False, help_text="Idle, and summarised as an event."
                    ),
                ),
                (
                    "user",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="conversations",
                        to="accounts.enduser",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="DailyCount",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("day", models.DateField()),
                ("name", models.CharField(max_length=40)),
                ("count", models.BigIntegerField()),
                (
                    "bot",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="counts",
                        to="accounts.bot",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Job",
            fields=[
                ("id", models.UUIDField(default=uuid.uuid4, primary_key=True, serialize=False)),
                (
                    "status",
                    models.CharField(
                        choices=[("pending", "Pending"), ("done", "Done"), ("failed", "Failed")],
                        default="pending",
                        max_length=8,
                    ),
                ),
                (
                    "created_at",
                    models.DateTimeField(
                        db_default=django.db.models.functions.datetime.Now(), db_index=True
                    ),
                ),
                ("finished_at", models.DateTimeField(null=True)),
                ("attempts", models.PositiveSmallIntegerField(default=0)),
                (
                    "outages",
                    models.PositiveSmallIntegerField(
                        db_default=0,
                        default=0,
                        help_text="How often in a row it failed with the LLM out of reach.",
                    ),
                ),
                ("error", models.TextField(blank=True, help_text="The cause; never user text.")),
                ("changes", models.JSONField(default=list, help_text="[[action, memory id]]")),
                (
                    "refused",
                    models.JSONField(default=list, help_text="Why proposals were dropped."),
                ),
                ("tokens", models.PositiveIntegerField(default=0)),
                (
                    "user",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="jobs",
                        to="accounts.enduser",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Memory",
            fields=[
                ("id", models.UUIDField(default=uuid.uuid4, primary_key=True, serialize=False)),
                ("seq", models.BigIntegerField(help_text="Order of storing, within the user.")),
                (
                    "revision",
                    models.BigIntegerField(help_text="The user's revision when this last changed."),
                ),
                ("content", models.TextField(max_length=2000)),
                (
                    "kind",
                    models.CharField(
                        choices=[
                            ("fact", "Fact"),
                            ("preference", "Preference"),
                            ("goal", "Goal"),
                            ("procedure", "Procedure"),
                            ("event", "Event"),
                        ],
                        default="fact",
                        max_length=12,
                    ),
                ),
                ("core", models.BooleanField(default=False)),
                ("subject", models.CharField(blank=True, max_length=100)),
                ("attribute", models.CharField(blank=True, max_length=100)),
                ("value", models.TextField(blank=True)),
                ("importance", models.FloatField(default=0.7)),
                (
                    "sentiment",
                    models.CharField(
                        choices=[
                            ("positive", "Positive"),
                            ("negative", "Negative"),
                            ("neutral", "Neutral"),
                        ],
                        default="neutral",
                        max_length=8,
                    ),
                ),
                ("trigger", models.TextField(blank=True)),
                ("metadata", models.JSONField(blank=True, default=dict)),
                ("sources", models.JSONField(blank=True, default=list)),
                ("said_at", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "last_said_at",
                    models.DateTimeField(help_text="Moves with each repeat; settles conflicts."),
                ),
                ("event_date", models.DateField(blank=True, null=True)),
                ("valid_until", models.DateTimeField(blank=True, null=True)),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("updated_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("last_used_at", models.DateTimeField(null=True)),
                ("use_count", models.PositiveIntegerField(default=0)),
                (
                    "status",
                    models.CharField(
                        choices=[
                            ("active", "Active"),
                            ("held", "Held"),
                            ("superseded", "Superseded"),
                            ("expired", "Expired"),
                            ("trashed", "Trashed"),
                        ],
                        default="active",
                        max_length=10,
                    ),
                ),
                ("version", models.PositiveIntegerField(default=1)),
                (
                    "hold_reason",
                    models.CharField(
                        blank=True,
                        choices=[
                            ("health", "Health"),
                            ("religion", "Religion"),
                            ("sexuality", "Sexuality"),
                            ("politics", "Politics"),
                            ("debt", "Debt"),
                            ("address", "Address"),
                            ("child", "Child"),
                            ("instruction", "Instruction"),
                            ("bad_rating", "Bad Rating"),
                        ],
                        max_length=12,
                    ),
                ),
                (
                    "corrected",
                    models.BooleanField(
                        default=False, help_text="Never true, so it never returns."
                    ),
                ),
                ("trashed_until", models.DateTimeField(null=True)),
                (
                    "status_before_trash",
                    models.CharField(
                        blank=True,
                        choices=[
                            ("active", "Active"),
                            ("held", "Held"),
                            ("superseded", "Superseded"),
                            ("expired", "Expired"),
                            ("trashed", "Trashed"),
                        ],
                        max_length=10,
                    ),
                ),
                ("fingerprint", models.BigIntegerField(help_text="Equal for identical sentences.")),
                ("terms", models.BinaryField()),
                ("vector", pgvector.django.halfvec.HalfVectorField(null=True)),
                (
                    "embedder",
                    models.CharField(blank=True, help_text="Empty with no vector.", max_length=255),
                ),
                (
                    "group",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="members",
                        to="memories.memory",
                    ),
                ),
                (
                    "newer_rival",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to="memories.memory",
                    ),
                ),
                (
                    "replaces",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to="memories.memory",
                    ),
                ),
                (
                    "summary_of",
                    models.OneToOneField(
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="event",
                        to="memories.conversation",
                    ),
                ),
                (
                    "superseded_by",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="replaced",
                        to="memories.memory",
                    ),
                ),
                (
                    "user",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="memories",
                        to="accounts.enduser",
                    ),
                ),
            ],
            options={
                "verbose_name_plural": "memories",
            },
        ),
        migrations.CreateModel(
            name="MemoryVersion",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("snapshot", models.JSONField()),
                (
                    "memory",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="versions",
                        to="memories.memory",
                    ),
                ),
            ],
            options={
                "ordering": ["pk"],
            },
        ),
        migrations.CreateModel(
            name="Message",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("external_id", models.CharField(blank=True, max_length=255)),
                (
                    "role",
                    models.CharField(
                        choices=[("user", "User"), ("assistant", "Assistant")], max_length=10
                    ),
                ),
                ("content", models.TextField()),
                ("at", models.DateTimeField()),
                ("utc_offset", models.DurationField(default=datetime.timedelta)),
                ("remember", models.BooleanField(default=True)),
                ("metadata", models.JSONField(default=dict)),
                ("valid_until", models.DateTimeField(null=True)),
                ("processed", models.BooleanField(default=False)),
                (
                    "created_at",
                    models.DateTimeField(db_index=True, default=django.utils.timezone.now),
                ),
                (
                    "conversation",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="messages",
                        to="memories.conversation",
                    ),
                ),
                (
                    "job",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="messages",
                        to="memories.job",
                    ),
                ),
                (
                    "user",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="messages",
                        to="accounts.enduser",
                    ),
                ),
            ],
            options={
                "ordering": ["pk"],
            },
        ),
        migrations.CreateModel(
            name="RecallLog",
            fields=[
                ("id", models.UUIDField(default=uuid.uuid4, primary_key=True, serialize=False)),
                (
                    "created_at",
                    models.DateTimeField(db_index=True, default=django.utils.timezone.now),
                ),
                ("conversation_id", models.CharField(blank=True, max_length=255)),
                ("query", models.TextField(blank=True)),
                (
                    "results",
                    models.JSONField(default=list, help_text="[{id, score}]; core has no score."),
                ),
                (
                    "found",
                    models.PositiveSmallIntegerField(default=0, help_text="Memories beside core."),
                ),
                ("milliseconds", models.FloatField(default=0)),
                (
                    "rating",
                    models.CharField(
                        blank=True, choices=[("good", "Good"), ("bad", "Bad")], max_length=4
                    ),
                ),
                ("comment", models.TextField(blank=True)),
                (
                    "user",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="recalls",
                        to="accounts.enduser",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Flag",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "reason",
                    models.CharField(
                        choices=[
                            ("instruction", "Instruction"),
                            ("report", "Report"),
                            ("wrong", "Wrong"),
                            ("sensitive", "Sensitive"),
                            ("bad_rating", "Bad Rating"),
                            ("spot_check", "Spot Check"),
                        ],
                        max_length=12,
                    ),
                ),
                ("urgency", models.PositiveSmallIntegerField(help_text="0 is the most urgent.")),
                ("comment", models.TextField(blank=True)),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("closed_at", models.DateTimeField(null=True)),
                (
                    "bot",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="accounts.bot",
                    ),
                ),
                (
                    "memory",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="flags",
                        to="memories.memory",
                    ),
                ),
                (
                    "recall",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="flags",
                        to="memories.recalllog",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="SeenMessage",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("digest", models.UUIDField()),
                (
                    "user",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="seen_messages",
                        to="accounts.enduser",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Turn",
            fields=[
                (
                    "user",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        related_name="turn",
                        serialize=False,
                        to="accounts.enduser",
                    ),
                ),
                ("due_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("lease", models.UUIDField(null=True)),
                (
                    "bot",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="accounts.bot",
                    ),
                ),
            ],
        ),
        migrations.AddIndex(
            model_name="conversation",
            index=models.Index(
                models.F("active_at"),
                condition=models.Q(("finished", False)),
                name="conversation_open",
            ),
        ),
        migrations.AddConstraint(
            model_name="conversation",
            constraint=models.UniqueConstraint(
                models.F("user"), models.F("external_id"), name="one_conversation_per_id"
            ),
        ),
        migrations.AddConstraint(
            model_name="dailycount",
            constraint=models.UniqueConstraint(
                models.F("bot"), models.F("day"), models.F("name"), name="one_count_a_day"
            ),
        ),
        migrations.AddIndex(
            model_name="job",
            index=models.Index(
                models.F("user"),
                models.F("created_at"),
                condition=models.Q(("status", "pending")),
                name="job_queue",
            ),
        ),
        migrations.AddIndex(
            model_name="job",
            index=models.Index(
                models.F("finished_at"),
                condition=models.Q(("status", "failed")),
                name="job_failures",
            ),
        ),
        migrations.AddIndex(
            model_name="memory",
            index=models.Index(models.F("user"), models.F("revision"), name="memory_changes"),
        ),
        migrations.AddIndex(
            model_name="memory",
            index=models.Index(models.F("user"), models.F("fingerprint"), name="memory_twins"),
        ),
        migrations.AddIndex(
            model_name="memory",
            index=models.Index(
                models.F("user"),
                models.F("attribute"),
                condition=models.Q(("attribute", ""), _negated=True),
                name="memory_slots",
            ),
        ),
        migrations.AddIndex(
            model_name="memory",
            index=models.Index(
                models.F("user"), condition=models.Q(("embedder", "")), name="memory_unembedded"
            ),
        ),
        migrations.AddIndex(
            model_name="memory",
            index=models.Index(
                models.F("valid_until"),
                condition=models.Q(("status", "active"), ("valid_until__isnull", False)),
                name="memory_lapsing",
            ),
        ),
        migrations.AddIndex(
            model_name="memory",
            index=models.Index(
                models.F("trashed_until"),
                condition=models.Q(("status", "trashed")),
                name="memory_trash",
            ),
        ),
        migrations.AddConstraint(
            model_name="memory",
            constraint=models.UniqueConstraint(
                models.F("user"), models.F("seq"), name="one_memory_per_seq"
            ),
        ),
        migrations.AddIndex(
            model_name="recalllog",
            index=models.Index(models.F("user"), models.F("created_at"), name="recalls_by_user"),
        ),
        migrations.AddIndex(
            model_name="flag",
            index=models.Index(
                models.F("urgency"),
                models.F("id"),
                condition=models.Q(("closed_at", None)),
                name="flag_queue",
            ),
        ),
        migrations.AddConstraint(
            model_name="seenmessage",
            constraint=models.UniqueConstraint(
                models.F("user"), models.F("digest"), name="one_sighting"
            ),
        ),
        migrations.AddIndex(
            model_name="turn",
            index=models.Index(models.F("bot"), models.F("due_at"), name="turn_order"),
        ),
    ]
