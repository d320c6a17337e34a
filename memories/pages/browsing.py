from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.views.decorators.http import require_safe

from accounts.models import EndUser
from memories.pages.access import render_page, signed_in
from memories.pages.forms import FilterForm, parameters
from memories.pages.listing import PAGE_SIZE, Filters, listing
from memories.trash import recently_deleted


@signed_in
@require_safe
def home(request: HttpRequest, user: EndUser) -> HttpResponse:
    filters = Filters(**parameters(FilterForm, request.GET))
    context = listing(user, filters, request.GET.get("page"))
    return render_page(request, user, "memories/pages/home.html", **context)


@signed_in
@require_safe
def deleted(request: HttpRequest, user: EndUser) -> HttpResponse:
    memories = recently_deleted(user).order_by("-updated_at", "-seq")
    rows = memories.values("id", "content", "trashed_until")
    page = Paginator(rows, PAGE_SIZE).get_page(request.GET.get("page"))
    return render_page(request, user, "memories/pages/deleted.html", page=page)
