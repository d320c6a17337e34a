from django.utils import timezone

from accounts.hot_sql import HotQuery
from accounts.models import ApiKey, Bot
from accounts.tokens import digest, new_token

BOT_BY_KEY = HotQuery(
    Bot,
    "WHERE id = (SELECT bot_id FROM accounts_apikey WHERE digest = %s AND revoked_at IS NULL)",
)


def create_key(*, bot: Bot) -> str:
    """The new key. This is the only time that it can be seen."""
    key = f"aim_{new_token()}"
    ApiKey.objects.create(bot=bot, digest=digest(key), prefix=key[:10])
    return key


def revoke_key(*, key: ApiKey) -> None:
    ApiKey.objects.filter(pk=key.pk, revoked_at=None).update(revoked_at=timezone.now())


def bot_for_key(key: str) -> Bot | None:
    return BOT_BY_KEY.first(digest(key))
