import re

import httpx2
import pytest
from playwright.sync_api import expect

from accounts.models import AuditEntry
from memories.models import Memory
from tests.staff.desk import PASSWORD, add_flag, flagged
from tests.support.browser import PHONE, assert_accessible, settle
from tests.support.service import wait_for

MARKUP = "<img src=x onerror=alert(1)> & " + "long" * 60


@pytest.fixture
def seat(live_server, new_page):
    """Opens the queue in a browser that is signed in as this desk's owner."""

    def open_queue(desk, **options):
        page = new_page(**options)
        session = desk.client.cookies["sessionid"].value
        page.context.add_cookies([{"name": "sessionid", "value": session, "url": live_server.url}])
        page.goto(f"{live_server.url}/staff/queue/")
        return page

    return open_queue


def press(page, *keys):
    settle(page)
    for key in keys:
        page.keyboard.press(key)


def test_a_moderator_runs_through_fifty_items_by_keyboard(api, moderator, seat):
    notes = [{"content": f"Note {number}."} for number in range(50)]
    for memory in api.post("memories", memories=notes)["results"]:
        add_flag(api, memory, "spot_check")
    page = seat(moderator)
    press(page, "r")
    for number in range(50):
        expect(page.locator(".sentence")).to_have_text(f"Note {number}.")
        if number == 1:
            press(page, "e", "Escape", "e")
            page.keyboard.type(" Passed a spot check.")  # with letters that are shortcuts
            press(page, "Enter")
        elif number == 2:
            press(page, "p", "Escape", "p", "Enter")
        else:
            press(page, "s" if number in (3, 4, 5) else "a")
    expect(page.get_by_text("What is left, you skipped")).to_be_visible()

    press(page, "j", "j", "j", "k", "x", "p", "Enter")
    expect(page.locator(".items li")).to_have_count(2)
    press(page, "*", "a")
    expect(page.get_by_text("All clear")).to_be_visible()
    kept = set(Memory.objects.values_list("content", flat=True))
    gone = {note["content"] for note in notes} - kept
    assert gone == {"Note 1.", "Note 2.", "Note 4."}
    assert "Note 1. Passed a spot check." in kept


def test_two_moderators_on_one_item(api, moderator, colleague, seat, console_errors):
    flagged(api, "I play chess.")
    first, second = seat(moderator), seat(colleague)
    press(first, "r")
    expect(first.locator(".sentence")).to_be_visible()
    second.get_by_role("link", name="I play chess.").click()
    expect(second.get_by_text("moderator is reviewing this item.")).to_be_visible()
    press(second, "t")
    expect(second.get_by_role("button", name="Edit")).to_be_visible()
    press(second, "a")
    expect(second.get_by_text("All clear")).to_be_visible()

    press(first, "p", "Enter")
    expect(first.get_by_text("Your decision was not applied.")).to_be_visible()
    expect(first.get_by_text(re.compile("colleague decided on it at .*Approved"))).to_be_visible()
    assert api.contents() == ["I play chess."]
    assert not AuditEntry.objects.filter(action="purge").exists()
    assert all("409" in error for error in console_errors)
    console_errors.clear()


def test_a_refusal_leaves_the_playground_whole(admin, seat, console_errors):
    page = seat(admin)
    page.get_by_role("link", name="Playground", exact=True).click()
    page.get_by_label("Your message").fill("I live in Lisbon.")
    page.context.clear_cookies(name="csrftoken")
    press(page, "Enter")
    expect(page.get_by_text("That did not work.")).to_be_visible()
    expect(page.locator("#said")).to_be_visible()
    expect(page.get_by_label("Your message")).to_have_value("I live in Lisbon.")
    assert all("403" in error for error in console_errors)
    console_errors.clear()


def test_a_first_admin_goes_from_the_printed_link_to_a_working_key(service, page):
    page.goto(wait_for(lambda: re.findall(r"\S+/staff/welcome/\S+", service.log))[-1])
    page.get_by_label("Username").fill("first")
    page.get_by_label("Password", exact=True).fill(PASSWORD)
    page.get_by_label("Password confirmation").fill(PASSWORD)
    page.get_by_role("button", name="Save and sign in").click()

    page.get_by_role("link", name="Playground", exact=True).click()
    page.get_by_label("Your message").fill("I live in Lisbon.")
    press(page, "Enter")
    expect(page.get_by_text("Remembered", exact=True)).to_be_visible()
    page.get_by_role("button", name="Which city do I live in?").click()
    expect(page.locator("#answer pre")).to_contain_text("Lisbon")

    page.get_by_role("link", name="Bots", exact=True).click()
    page.get_by_label("Bot name").fill("Concierge")
    press(page, "Enter")
    page.get_by_role("button", name="Create a key").click()
    key = page.locator("#secret").inner_text()
    reply = httpx2.post(
        f"{service.url}/api/v1/memories/",
        json={"user_id": "guest", "memories": [{"content": "I like quiet rooms."}]},
        headers={"Authorization": f"Bearer {key}"},
        trust_env=False,
    )
    assert reply.status_code == 201
    page.reload()
    expect(page.locator(".items li")).to_have_count(1)
    assert key not in page.content() + service.log


def test_the_pages_are_accessible_and_keep_text_as_text(api, admin, seat, live_server):
    memory = add_flag(api, api.store(MARKUP, core=True), "report", comment=MARKUP)
    api.recall(MARKUP)
    page = seat(admin, viewport=PHONE, locale="zh-CN", color_scheme="dark")
    person, bot = f"users/{api.user.pk}", f"bots/{api.bot.pk}"
    paths = ["queue", f"queue/{memory['id']}", person, f"{person}/recalls", f"{bot}/policy"]
    for path in [*paths, "dashboard", "playground", "team", "audit"]:
        page.goto(f"{live_server.url}/staff/{path}/")
        expect(page.locator("main img")).to_have_count(0)
        assert_accessible(page)
