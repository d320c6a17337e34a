"""A staff member at the console, and ways to put items in front of them."""

from uuid import UUID

from django.contrib.auth.models import User
from django.test import Client

from memories.changes import changing
from memories.flags import flag
from memories.models import FlagReason

PASSWORD = "a long walk by the river"


class Desk:
    def __init__(self, name, *bots, admin=False):
        self.staff = User.objects.create_user(
            name, password=PASSWORD, is_staff=True, is_superuser=admin
        )
        self.staff.bots.set(bots)
        self.client = Client()
        self.client.force_login(self.staff)

    def get(self, path, **query):
        return self.client.get(f"/staff/{path}/", query)

    def post(self, path, **data):
        return self.client.post(f"/staff/{path}/", data, follow=True)

    def queue(self, **query):
        return [row.memory.content for row in self.get("queue", **query).context["rows"]]

    def open(self, memory):
        """Returns the item's stamp."""
        return self.get(f"queue/{memory['id']}").context["item"].stamp

    def decide(self, memory, action, stamp=None, **data):
        stamp = stamp or self.open(memory)
        return self.post(f"queue/{memory['id']}", action=action, stamp=stamp, **data)


def flagged(api, content, reason="report", **fields):
    return add_flag(api, api.store(content, **fields), reason)


def add_flag(api, memory, reason, comment=""):
    rows = api.user.memories.filter(pk=UUID(memory["id"]))
    flag(user=api.user, memories=rows, reason=FlagReason(reason), comment=comment)
    return memory


def held(api, content, **fields):
    """Held as the pipeline would, before it can replace anything."""
    memory = api.store(content)
    with changing(api.user) as changes:
        row = changes.user.memories.get(pk=memory["id"])
        changes.set(row, **fields)
        changes.hold(row, "address")
    return memory
