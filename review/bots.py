"""Which bots staff see, and what admins do to them."""

from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import QuerySet

from accounts.audit import audit
from accounts.keys import create_key, revoke_key
from accounts.models import ApiKey, Bot

POLICY = (
    "hold_on_bad_rating",
    "spot_check_rate",
    "raw_text_hours",
    "fade_after_days",
    "delete_events_after_days",
    "delete_faded_after_days",
    "prompt_template",
    "vocabulary",
)


def real_bots() -> QuerySet[Bot]:
    """All but the playgrounds."""
    return Bot.objects.filter(playground=None).order_by("name")


def bots_of(staff: User) -> QuerySet[Bot]:
    return real_bots() if staff.is_superuser else real_bots().filter(moderators=staff)


@transaction.atomic
def create_bot(*, name: str, actor: str) -> Bot:
    bot = Bot.objects.create(name=name)
    audit("create_bot", actor=actor, bot=bot)
    return bot


@transaction.atomic
def save_policy(*, bot: Bot, actor: str) -> None:
    bot.save(update_fields=["name", *POLICY])
    audit("change_policy", actor=actor, bot=bot)


@transaction.atomic
def issue_key(*, bot: Bot, actor: str) -> str:
    audit("create_key", actor=actor, bot=bot)
    return create_key(bot=bot)


@transaction.atomic
def withdraw_key(*, key: ApiKey, actor: str) -> None:
    revoke_key(key=key)
    audit("revoke_key", actor=actor, bot=key.bot, ids=[key.prefix])
