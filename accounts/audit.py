from collections.abc import Iterable

from accounts.models import AuditEntry, Bot, EndUser


def audit(
    action: str,
    *,
    actor: str,
    bot: Bot | None = None,
    user: EndUser | None = None,
    ids: Iterable[object] = (),
) -> None:
    """Record that `actor` (a staff username, or `@bot`, `@user`, `@upkeep`) did something."""
    AuditEntry.objects.create(
        action=action,
        actor=actor,
        bot_id=user.bot_id if user else bot.pk if bot else None,
        user_pk=user.pk if user else None,
        object_ids=[str(id_) for id_ in ids],
    )
