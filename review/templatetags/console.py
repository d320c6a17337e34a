from datetime import datetime
from typing import Any

from django import template
from django.urls import reverse
from django.utils import timezone
from django.utils.html import format_html

from memories.models import Memory
from review.figures import measures
from review.labels import TABLES, TONES

register = template.Library()
register.filter("number", measures.number)
register.filter("percent", measures.percent)


@register.filter
def moment(text: str) -> datetime:
    return datetime.fromisoformat(text)


@register.filter
def label(code: str, table: str) -> str:
    return str(TABLES[table].get(code, code))


@register.filter
def badge(code: str, table: str) -> str:
    return format_html('<span class="badge {}">{}</span>', TONES.get(code, ""), label(code, table))


@register.filter
def status_badge(memory: Memory) -> str:
    return badge(memory.status_at(timezone.now()), "status")


@register.filter
def age(since: datetime) -> str:
    return measures.duration(max(0, (timezone.now() - since).total_seconds()))


@register.filter
def strongest(parts: dict[str, float]) -> list[tuple[str, float]]:
    """The terms of a score that show at one decimal, the largest first."""
    return sorted(
        ((n, part) for n, part in parts.items() if abs(part) >= 0.05), key=lambda p: -p[1]
    )


@register.simple_tag(takes_context=True)
def section(context: template.RequestContext, name: str, *args: object, exact: bool = False) -> str:
    """A navigation link's attributes. It is current on its page, and on those below it."""
    address, here = reverse(name, args=args), context.request.path
    current = here == address if exact else here.startswith(address)
    return format_html('href="{}" aria-current="{}"', address, "page" if current else "false")


@register.filter
def with_edits_marked(versions: list[dict[str, Any]]) -> list[dict[str, Any]]:
    """A snapshot keeps the status that it had then, which would read as still true."""
    latest = {version["id"]: version["version"] for version in versions}
    return [
        version | {"edited": version["version"] < latest[version["id"]]} for version in versions
    ]
