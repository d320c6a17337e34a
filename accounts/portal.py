"""How end users get in without a password: a single-use link, traded for a browser's sign-in."""

from datetime import datetime, timedelta
from typing import NamedTuple

from django.conf import settings
from django.db import transaction
from django.urls import reverse
from django.utils import timezone

from accounts.audit import audit
from accounts.models import EndUser, PortalLink, PortalSession
from accounts.tokens import digest, new_token

LINK_LIFE = timedelta(minutes=15)
SIGN_IN_LIFE = timedelta(hours=2)


class Link(NamedTuple):
    url: str
    expires_at: datetime


def create_link(*, user: EndUser) -> Link:
    token, expires_at = new_token(), timezone.now() + LINK_LIFE
    PortalLink.objects.create(user=user, digest=digest(token), expires_at=expires_at)
    return Link(settings.ORIGIN + reverse("me:link", args=[token]), expires_at)


def find_link(token: str) -> PortalLink | None:
    """Looking does not spend it, so a chat app's preview does no harm."""
    links = PortalLink.objects.select_related("user__bot")
    return links.filter(digest=digest(token), expires_at__gt=timezone.now()).first()


@transaction.atomic
def spend_link(link: PortalLink) -> str | None:
    """The token of a new sign-in, or None if another request spent the link first."""
    spent, _ = PortalLink.objects.filter(pk=link.pk).delete()
    if not spent:
        return None
    token = new_token()
    PortalSession.objects.create(
        user=link.user, digest=digest(token), expires_at=timezone.now() + SIGN_IN_LIFE
    )
    audit("portal_sign_in", actor="@user", user=link.user)
    return token


def find_sign_in(token: str) -> PortalSession | None:
    sign_ins = PortalSession.objects.select_related("user__bot")
    return sign_ins.filter(digest=digest(token), expires_at__gt=timezone.now()).first()


def sign_out(token: str) -> None:
    PortalSession.objects.filter(digest=digest(token)).delete()
