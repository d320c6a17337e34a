"""Finding, making, pausing and renaming end users."""

from django.db import IntegrityError, transaction

from accounts.errors import Conflict
from accounts.hot_sql import HotQuery
from accounts.models import Bot, EndUser

USER_BY_ID = HotQuery(EndUser, "WHERE bot_id = %s AND external_id = %s")
LOCK_USER = HotQuery(EndUser, "WHERE id = %s FOR NO KEY UPDATE")


def find_user(bot: Bot, external_id: str) -> EndUser | None:
    if user := USER_BY_ID.first(bot.pk, external_id):
        user.bot = bot
    return user


def ensure_user(bot: Bot, external_id: str) -> EndUser:
    return (
        find_user(bot, external_id)
        or EndUser.objects.get_or_create(bot=bot, external_id=external_id)[0]
    )


def lock_user(user: EndUser) -> None:
    """Hold the user's row until the transaction ends, and bring `user` up to date.

    Raises `EndUser.DoesNotExist` if they were erased meanwhile.
    """
    fresh = LOCK_USER.first(user.pk)
    if fresh is None:
        raise EndUser.DoesNotExist("This user was erased.")
    for name in ("paused", "revision", "erasures", "last_seq", "embedder"):
        setattr(user, name, getattr(fresh, name))


def set_paused(*, user: EndUser, paused: bool) -> None:
    user.paused = paused
    EndUser.objects.filter(pk=user.pk).update(paused=paused)


def rename_user(*, user: EndUser, external_id: str) -> None:
    try:
        with transaction.atomic():
            EndUser.objects.filter(pk=user.pk).update(external_id=external_id)
    except IntegrityError:
        raise Conflict("Another user already has this id.", field="new_user_id") from None
    user.external_id = external_id
