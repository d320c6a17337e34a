from django.urls import path

from profiles import views

app_name = "profile"
urlpatterns = [
    path("", views.tags, name="tags"),
    path("<uuid:tag_id>/", views.tags, name="tag"),
    path("<uuid:tag_id>/remove/", views.remove, name="remove"),
]
