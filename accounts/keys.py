from django.utils import timezone

from accounts.models import ApiKey, Bot
from accounts.tokens import digest, new_token

# Raw, because the ORM takes longer to compile this than PostgreSQL takes to run it.
BOT_BY_KEY = """
    SELECT bot.* FROM accounts_bot bot JOIN accounts_apikey key ON key.bot_id = bot.id
    WHERE key.digest = %s AND key.revoked_at IS NULL
"""


def create_key(*, bot: Bot) -> str:
    """The new key. This is the only time that it can be seen."""
    key = f"aim_{new_token()}"
    ApiKey.objects.create(bot=bot, digest=digest(key), prefix=key[:10])
    return key


def revoke_key(*, key: ApiKey) -> None:
    ApiKey.objects.filter(pk=key.pk, revoked_at=None).update(revoked_at=timezone.now())


def bot_for_key(key: str) -> Bot | None:
    return next(iter(Bot.objects.raw(BOT_BY_KEY, [digest(key)])), None)
