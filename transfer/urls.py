from django.urls import path

from transfer import views

app_name = "transfer"
urlpatterns = [
    path("me/import/", views.mine, name="mine"),
    path("me/import/<uuid:import_id>/", views.my_import, name="my_import"),
    path("me/export.csv", views.my_csv, name="my_csv"),
    path("staff/import/", views.console, name="console"),
    path("staff/import/<uuid:import_id>/", views.console_import, name="console_import"),
    path("staff/import/users/<int:user_pk>.csv", views.user_csv, name="user_csv"),
]
