"""Staff accounts. An admin is a superuser; everyone else moderates the bots assigned to them.

Nobody chooses a password for somebody else: each person follows a single-use link.
"""

from collections.abc import Iterable
from datetime import timedelta

from django.conf import settings
from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _

from accounts.audit import audit
from accounts.errors import Conflict
from accounts.models import Bot
from accounts.tokens import digest, new_token
from review.models import PasswordLink
from review.throttle import forgive

LINK_LIFE = timedelta(hours=24)


def admins() -> QuerySet[User]:
    return User.objects.filter(is_superuser=True, is_active=True)


def first_admin_notice() -> list[str]:
    """What `serve` prints about the console."""
    if admins().exists():
        return [f"Staff sign in at {settings.ORIGIN}/staff/", ""]
    return ["Create the first admin with this single-use link:", f"  {_new_link(None)}", ""]


def find_link(token: str) -> PasswordLink | None:
    link = PasswordLink.objects.filter(digest=digest(token), expires_at__gt=timezone.now()).first()
    return link if link and (link.staff_id or not admins().exists()) else None


@transaction.atomic
def use_link(*, link: PasswordLink, staff: User) -> None:
    """Save `staff`, whose new password is set. The first admin is not saved before this."""
    deleted, _tables = PasswordLink.objects.filter(pk=link.pk).delete()
    if not deleted:
        raise Conflict(_("This link has expired or was already used."))
    if link.staff_id is None:
        staff.is_staff = staff.is_superuser = True
    staff.save()
    forgive(staff.username)
    audit("set_password" if link.staff_id else "first_admin", actor=staff.username)


@transaction.atomic
def add_staff(*, username: str, admin: bool, bots: Iterable[Bot], actor: str) -> str:
    """Returns the link at which the newcomer chooses a password."""
    staff = User.objects.create_user(username, is_staff=True, is_superuser=admin)
    staff.bots.set(bots)
    audit("add_staff", actor=actor, ids=[staff.username])
    return _new_link(staff)


@transaction.atomic
def assign_staff(*, staff: User, admin: bool, bots: Iterable[Bot], actor: str) -> None:
    if not admin:
        _keep_an_admin(besides=staff)
    User.objects.filter(pk=staff.pk).update(is_superuser=admin)
    staff.bots.set(bots)
    audit("assign_staff", actor=actor, ids=[staff.username])


@transaction.atomic
def remove_staff(*, staff: User, actor: str) -> None:
    _keep_an_admin(besides=staff)
    audit("remove_staff", actor=actor, ids=[staff.username])
    Bot.objects.filter(playground__staff=staff).delete()
    staff.delete()


@transaction.atomic
def reset_password(*, staff: User, actor: str) -> str:
    """End the old password, and with it every sign-in. Returns the link to choose a new one."""
    staff.set_unusable_password()
    staff.save(update_fields=["password"])
    audit("reset_password", actor=actor, ids=[staff.username])
    return _new_link(staff)


def _keep_an_admin(*, besides: User) -> None:
    # Locked, so that two admins cannot remove each other at the same moment.
    if list(admins().select_for_update().order_by("pk")) == [besides]:
        raise Conflict(_("This is the only admin. Make someone else an admin first."))


def _new_link(staff: User | None) -> str:
    token = new_token()
    PasswordLink.objects.filter(staff=staff).delete()
    PasswordLink.objects.create(
        staff=staff, digest=digest(token), expires_at=timezone.now() + LINK_LIFE
    )
    # Not `reverse`, which would load every view into the process that only supervises.
    return f"{settings.ORIGIN}/staff/welcome/{token}/"
