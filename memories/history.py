"""A memory's past: its edits, and the memories that it replaced."""

from collections.abc import Sequence
from typing import Any

from memories.models import Memory, MemoryVersion
from memories.shapes import memory_json


def predecessors(memories: Sequence[Memory]) -> list[Memory]:
    """Everything that these superseded, directly or not."""
    found = {memory.pk: memory for memory in memories}
    layer = list(memories)
    while layer:
        older = Memory.objects.filter(superseded_by__in=[memory.pk for memory in layer]).light()
        layer = [memory for memory in older if memory.pk not in found]
        found.update((memory.pk, memory) for memory in layer)
    return list(found.values())[len({memory.pk for memory in memories}) :]


def history_of(memory: Memory) -> list[dict[str, Any]]:
    """Every version of the fact that this memory is one version of, oldest first."""
    seen = {memory.pk}
    while memory.superseded_by is not None and memory.superseded_by.pk not in seen:
        memory = memory.superseded_by
        seen.add(memory.pk)
    chain = sorted([memory, *predecessors([memory])], key=lambda m: (m.last_said_at, m.seq))
    edits = MemoryVersion.objects.filter(memory__in=chain)
    versions = []
    for link in chain:
        versions += [edit.snapshot for edit in edits if edit.memory_id == link.pk]
        versions.append(memory_json(link))
    return versions
