"""The words that staff see for stored codes."""

from django.utils.translation import gettext_lazy as _
from django.utils.translation import pgettext_lazy
from django_stubs_ext import StrOrPromise

Labels = dict[str, StrOrPromise]

REASONS: Labels = {
    "instruction": _("Instructs the bot"),
    "report": _("Reported by its user"),
    "wrong": _("Called wrong in chat"),
    "sensitive": _("Sensitive topic"),
    "bad_rating": _("Bad rating"),
    "spot_check": _("Spot check"),
}
EXPLANATIONS: Labels = {
    "instruction": _("It seems to tell the bot to act against its rules."),
    "report": _("The user reported it in their memory manager."),
    "wrong": _("The user said that the bot was wrong. This is that memory, or its correction."),
    "sensitive": _("It touches a topic that is not used until someone agrees."),
    "bad_rating": _("It was recalled for an answer that the user rated as bad."),
    "spot_check": _("It was drawn at random, to check what gets written."),
}
TOPICS: Labels = {
    "health": pgettext_lazy("topic", "Health"),
    "religion": pgettext_lazy("topic", "Religion"),
    "sexuality": pgettext_lazy("topic", "Sexuality"),
    "politics": pgettext_lazy("topic", "Politics"),
    "debt": pgettext_lazy("topic", "Debts"),
    "address": pgettext_lazy("topic", "Address"),
    "child": pgettext_lazy("topic", "A child’s whereabouts"),
    "instruction": REASONS["instruction"],
    "bad_rating": REASONS["bad_rating"],
}
STATUSES: Labels = {
    "active": pgettext_lazy("status", "In use"),
    "held": pgettext_lazy("status", "Held"),
    "superseded": pgettext_lazy("status", "Replaced"),
    "expired": pgettext_lazy("status", "Expired"),
    "trashed": pgettext_lazy("status", "In the trash"),
}
KINDS: Labels = {
    "fact": pgettext_lazy("kind", "Fact"),
    "preference": pgettext_lazy("kind", "Preference"),
    "goal": pgettext_lazy("kind", "Goal"),
    "procedure": pgettext_lazy("kind", "Habit"),
    "event": pgettext_lazy("kind", "Event"),
}
CHANGES: Labels = {
    "created": pgettext_lazy("change", "Remembered"),
    "repeated": pgettext_lazy("change", "Already known"),
    "superseded": pgettext_lazy("change", "Replaced"),
    "held": pgettext_lazy("change", "Held for review"),
    "trashed": pgettext_lazy("change", "Forgotten"),
}
OBJECTIONS: Labels = {
    "weak_match": _("Too weak a match"),
    "faded": _("Faded from disuse"),
    "not_active": _("Not in use"),
    "newer_rival": _("A newer one speaks for it"),
    "grouped": _("Its group speaks for it"),
    "limit": _("Past the limit"),
    "token_budget": _("Past the token budget"),
}
SIGNALS: Labels = {
    "meaning": pgettext_lazy("signal", "meaning"),
    "keywords": pgettext_lazy("signal", "keywords"),
    "neighbours": pgettext_lazy("signal", "neighbours"),
    "reply": pgettext_lazy("signal", "reply"),
    "conversation": pgettext_lazy("signal", "conversation"),
    "topic": pgettext_lazy("signal", "topic"),
    "identifier": pgettext_lazy("signal", "identifier"),
    "date": pgettext_lazy("signal", "date"),
    "when": pgettext_lazy("signal", "tells when"),
    "attribute": pgettext_lazy("signal", "attribute"),
    "subject": pgettext_lazy("signal", "subject"),
    "detail": pgettext_lazy("signal", "detail"),
    "freshness": pgettext_lazy("signal", "freshness"),
    "importance": pgettext_lazy("signal", "importance"),
    "profile": pgettext_lazy("signal", "profile"),
}
ACTORS: Labels = {
    "@bot": _("The bot"),
    "@user": _("The user"),
    "@upkeep": _("Upkeep"),
    "@command": _("A command"),
}
ACTIONS: Labels = {
    "approve": _("Approved"),
    "edit_and_approve": _("Edited and approved"),
    "purge": _("Purged"),
    "take_over": _("Took over an item"),
    "view_item": _("Viewed an item"),
    "view_queue": _("Saw items in the queue"),
    "view_memories": _("Viewed memories"),
    "view_history": _("Viewed a memory’s history"),
    "view_recalls": _("Viewed recalls"),
    "rename_user": _("Renamed a user"),
    "export_user": _("Exported a user"),
    "erase_user": _("Erased a user"),
    "erase_memories": _("Erased memories"),
    "erase_subject": _("Erased a subject"),
    "erase_conversation": _("Erased a conversation"),
    "remove_tag": _("Removed a tag"),
    "import": _("Imported a file"),
    "restore_backup": _("Restored a backup"),
    "trash": _("Moved memories to the trash"),
    "restore": _("Restored memories"),
    "confirm": _("Confirmed a memory"),
    "portal_sign_in": _("Opened the memory manager"),
    "create_bot": _("Created a bot"),
    "change_policy": _("Changed a policy"),
    "create_key": _("Created a key"),
    "revoke_key": _("Revoked a key"),
    "replay_job": _("Replayed a job"),
    "sign_in": _("Signed in"),
    "first_admin": _("Became the first admin"),
    "add_staff": _("Added a staff member"),
    "assign_staff": _("Changed a staff member’s access"),
    "remove_staff": _("Removed a staff member"),
    "set_password": _("Chose a password"),
    "reset_password": _("Reset a password"),
}
TABLES = {
    "reason": REASONS,
    "explanation": EXPLANATIONS,
    "topic": TOPICS,
    "status": STATUSES,
    "kind": KINDS,
    "change": CHANGES,
    "objection": OBJECTIONS,
    "signal": SIGNALS,
    "actor": ACTORS,
    "action": ACTIONS,
}
TONES = {
    "instruction": "error",
    "report": "accent",
    "wrong": "accent",
    "sensitive": "warning",
    "held": "warning",
    "active": "success",
    "created": "success",
    "trashed": "error",
}
