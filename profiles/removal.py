from uuid import UUID

from accounts.models import EndUser
from memories.changes import changing
from memories.erasure import erase_memories


def remove_tag(*, user: EndUser, tag_id: UUID, actor: str, with_memories: bool = False) -> int:
    """Returns how many memories went with it."""
    with changing(user):
        tag = user.tags.get(pk=tag_id)
        ids = list(tag.supports.values_list("memory_id", flat=True))
        tag.delete()
        return erase_memories(user=user, ids=ids, actor=actor) if with_memories else 0
