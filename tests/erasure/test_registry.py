"""No table may escape export or erasure. A new model fails here until it takes part in both."""

from django.apps import apps
from django.db import models

from accounts.models import AuditEntry, EndUser
from memories.export import exported_models

# Tables that hold nothing about any end user.
IMPERSONAL = {
    "accounts.ApiKey",
    "accounts.Bot",
    "ai_memory.Heartbeat",
    "auth.Group",
    "auth.Permission",
    "auth.User",
    "contenttypes.ContentType",
    "memories.Calibration",
    "memories.DailyCount",
    "memories.Evaluation",
    "review.PasswordLink",
    "review.Playground",
    "review.RecallsCounted",
    "review.SignInAttempt",
    "sessions.Session",  # staff only
}


def goes_with_its_user(model, path=()):
    return model is EndUser or any(
        field.remote_field.on_delete not in (models.SET_NULL, models.DO_NOTHING, models.PROTECT)
        and not field.null
        and goes_with_its_user(field.related_model, (*path, model))
        for field in model._meta.concrete_fields
        if field.is_relation and field.related_model not in (*path, model)
    )


def personal_models():
    return {model for model in apps.get_models() if model._meta.label not in IMPERSONAL}


def test_every_personal_table_is_deleted_with_its_user():
    # The audit log is meant to outlive the user, and holds ids and actions only.
    assert {m for m in personal_models() if not goes_with_its_user(m)} == {AuditEntry}


def test_every_personal_table_is_exported():
    assert personal_models() == exported_models


def test_no_impersonal_table_points_at_a_personal_one():
    for label in IMPERSONAL:
        targets = {field.related_model for field in apps.get_model(label)._meta.concrete_fields}
        assert not targets & personal_models()
