from django.urls import include, path
from django.views.generic import RedirectView

from ai_memory import health, metrics
from ai_memory.api import reference

urlpatterns = [
    path("api/v1/", include("ai_memory.api.urls")),
    path("api/schema/", reference.Schema.as_view(), name="schema"),
    path("api/docs/", reference.Reference.as_view()),
    path("mem0/", include("ai_memory.mem0.urls")),
    path("", include("transfer.urls")),
    path("me/profile/", include("profiles.urls")),
    path("me/", include("memories.pages.urls")),
    path("staff/", include("review.urls")),
    path("i18n/", include("django.conf.urls.i18n")),
    path("", RedirectView.as_view(pattern_name="staff:home")),
    path("healthz", health.healthz),
    path("readyz", health.readyz),
    path("metrics", metrics.metrics),
]
