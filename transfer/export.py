"""Imports' part of a user's export."""

from typing import Any

from accounts.models import EndUser
from memories.export import exports
from transfer.models import Batch, Import

FIELDS = ("id", "created_at", "format", "dry_run", "state", "messages", "memories", "skipped")


@exports("imports", Import, Batch)
def _imports(user: EndUser) -> list[dict[str, Any]]:
    return [
        {name: getattr(run, name) for name in (*FIELDS, "refusals")}
        | {"waiting": list(run.batches.values("section", "entries"))}
        for run in user.imports.order_by("created_at")
    ]
