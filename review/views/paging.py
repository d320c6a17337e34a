from dataclasses import dataclass
from typing import Any

from django import forms
from django.db.models import QuerySet
from django.http import HttpRequest

from review.forms.filters import Filter

LAST_PAGE = 100_000


class PageNumber(Filter):
    page = forms.IntegerField(min_value=1, max_value=LAST_PAGE, required=False)


@dataclass
class Page:
    rows: list[Any]
    previous: int | None
    next: int | None


def page_of(rows: QuerySet[Any], request: HttpRequest, size: int = 50) -> Page:
    """Unlike Django's paginator it never counts, which would read a whole log."""
    number = PageNumber(request.GET).chosen("page") or 1
    found = list(rows[(number - 1) * size : number * size + 1])
    return Page(found[:size], number - 1 or None, number + 1 if found[size:] else None)
