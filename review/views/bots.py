from copy import copy
from typing import Any

from django.conf import settings
from django.contrib import messages
from django.db.models import Count, Q
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from memories.upkeep.retention import preview
from profiles.prompt import WORDING
from review.bots import create_bot, issue_key, real_bots, save_policy, withdraw_key
from review.forms.policy import NewBotForm, PolicyForm
from review.views.access import StaffRequest, admin_only, posted


@admin_only
def bots(request: StaffRequest) -> HttpResponse:
    form = NewBotForm(posted(request))
    if form.is_valid():
        bot = create_bot(name=form.cleaned_data["name"], actor=request.user.username)
        return redirect("staff:keys", bot.pk)
    listed = real_bots().annotate(live_keys=Count("keys", filter=Q(keys__revoked_at=None)))
    context = {"form": form, "bots": listed.prefetch_related("moderators")}
    return render(request, "review/bots.html", context)


@admin_only
def keys(request: StaffRequest, bot_pk: int) -> HttpResponse:
    """A POST makes a key. Its answer is the only place where the key ever shows."""
    bot = get_object_or_404(real_bots(), pk=bot_pk)
    new_key = issue_key(bot=bot, actor=request.user.username) if request.method == "POST" else ""
    context = {"bot": bot, "keys": bot.keys.order_by("-revoked_at", "-pk"), "new_key": new_key}
    return render(request, "review/bot_keys.html", context | {"origin": settings.ORIGIN})


@admin_only
@require_POST
def revoke(request: StaffRequest, bot_pk: int, key_pk: int) -> HttpResponse:
    key = get_object_or_404(get_object_or_404(real_bots(), pk=bot_pk).keys, pk=key_pk)
    withdraw_key(key=key, actor=request.user.username)
    messages.success(request, _("The key is revoked."))
    return redirect("staff:keys", bot_pk)


@admin_only
def policy(request: StaffRequest, bot_pk: int) -> HttpResponse:
    """Terms that delete more are saved only by someone who has seen what they would delete."""
    bot = get_object_or_404(real_bots(), pk=bot_pk)
    form = PolicyForm(posted(request), instance=copy(bot))
    language = request.LANGUAGE_CODE.partition("-")[0]
    form.fields["prompt_template"].widget.attrs["placeholder"] = WORDING[language]["template"]
    context: dict[str, Any] = {"bot": bot, "form": form}
    if form.is_valid():
        terms = form.deletion_terms()
        if not terms or terms == request.POST.get("previewed"):
            save_policy(bot=form.instance, actor=request.user.username)
            messages.success(request, _("Saved."))
            return redirect("staff:policy", bot.pk)
        context |= {"terms": terms, "doomed": preview(form.instance)}
    return render(request, "review/bot_policy.html", context)
