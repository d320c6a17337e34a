from typing import Any

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from memories.models import JobStatus
from profiles.briefing import brief
from review.forms.texts import ImitationForm, PlayForm
from review.models import Playground
from review.playground import exchanges, player, playground_of, say, start_over
from review.views.access import StaffRequest, admin_only

SHOWN_LEFT_OUT = 5


@admin_only
def playground(request: StaffRequest) -> HttpResponse:
    return _page(request, playground_of(request.user))


@admin_only
@require_POST
def tell(request: StaffRequest) -> HttpResponse:
    if text := _text(request):
        say(playground=playground_of(request.user), text=text)
    return redirect("staff:playground")


@admin_only
@require_POST
def ask(request: StaffRequest) -> HttpResponse:
    ground = playground_of(request.user)
    if not (question := _text(request)):
        return redirect("staff:playground")
    briefing = brief(user=player(ground), query=question, explain=True)
    left_out = briefing.found.passed_over[:SHOWN_LEFT_OUT]
    return _page(request, ground, question=question, briefing=briefing, left_out=left_out)


@admin_only
@require_POST
def reset(request: StaffRequest) -> HttpResponse:
    if (form := ImitationForm(request.POST)).is_valid():
        ground = playground_of(request.user)
        start_over(playground=ground, **form.cleaned_data, actor=request.user.username)
    return redirect("staff:playground")


def _text(request: StaffRequest) -> str:
    if (form := PlayForm(request.POST)).is_valid():
        return str(form.cleaned_data["text"])
    messages.error(request, _("Type from 1 to 2,000 characters."))
    return ""


def _page(request: StaffRequest, ground: Playground, **answer: Any) -> HttpResponse:
    """htmx takes from this page the part that it asked for."""
    said = exchanges(player(ground))
    context = {
        "exchanges": said,
        "reading": any(exchange.job["status"] == JobStatus.PENDING for exchange in said),
        "imitation": ImitationForm(initial={"imitates": ground.imitates_id}),
        "statements": [
            _("Hi there! I live in Lisbon and I'm allergic to peanuts."),
            _("I moved to Berlin last month."),
            _("I love hiking. My password is tulip-4821."),
            _("Thanks, that's all for now!"),
        ],
        "questions": [
            _("Which city do I live in?"),
            _("Where did I live before?"),
            _("What is the square root of 81?"),
        ],
    }
    return render(request, "review/playground.html", context | answer)
