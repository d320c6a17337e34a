"""Who is looking at which item. A person holds one claim at a time, and it lapses by itself."""

from datetime import timedelta
from typing import Any
from uuid import UUID

from django.contrib.auth.models import User
from django.db import connection
from django.db.models import QuerySet
from django.utils import timezone

from review.models import Claim

CLAIM_LIFE = timedelta(minutes=5)

# One statement, so that the database settles a race. An erased memory gives no row.
CLAIM = """
    INSERT INTO review_claim AS claim (memory_id, staff_id, expires_at)
    SELECT id, %(staff)s, %(until)s FROM memories_memory WHERE id = %(memory)s FOR KEY SHARE
    ON CONFLICT (memory_id) DO UPDATE SET staff_id = %(staff)s, expires_at = %(until)s
    WHERE %(force)s OR claim.staff_id = %(staff)s OR claim.expires_at <= %(now)s
"""


def live_claims() -> QuerySet[Claim]:
    return Claim.objects.filter(expires_at__gt=timezone.now())


def rival_claim(*, memory_id: UUID, staff: User) -> Claim | None:
    others = live_claims().exclude(staff=staff).select_related("staff")
    return others.filter(memory=memory_id).first()


def try_to_claim(*, memory_id: UUID, staff: User, take_over: bool = False) -> bool:
    Claim.objects.filter(staff=staff).exclude(memory=memory_id).delete()
    now = timezone.now()
    who: dict[str, Any] = {"memory": memory_id, "staff": staff.pk, "force": take_over}
    with connection.cursor() as cursor:
        cursor.execute(CLAIM, who | {"now": now, "until": now + CLAIM_LIFE})
        return bool(cursor.rowcount)


def release_claims(staff: User) -> None:
    Claim.objects.filter(staff=staff).delete()
