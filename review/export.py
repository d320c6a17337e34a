from typing import Any

from accounts.models import EndUser
from memories.export import exports
from review.models import Claim


@exports("review_claims", Claim)
def _claims(user: EndUser) -> list[Any]:
    return list(Claim.objects.filter(memory__user=user).values("memory_id", "expires_at"))
