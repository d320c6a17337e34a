import json

import pytest
from playwright.sync_api import expect

from memories.models import Flag
from memories.pages.listing import PAGE_SIZE
from profiles.building import rebuild_profile
from tests.support.browser import PHONE, assert_accessible, settle

pytestmark = pytest.mark.django_db(transaction=True)


@pytest.fixture
def visit(api, live_server, settings, new_page):
    """Follows a new link in a new browser."""
    settings.ORIGIN = live_server.url

    def follow(**options):
        page = new_page(**options)
        page.goto(api.post("portal-links")["url"])
        page.locator("main button").click()
        page.wait_for_url("**/me/")
        if options.get("java_script_enabled", True):
            page.locator("#tags").wait_for(state="attached")
        return page

    return follow


@pytest.fixture
def remembered(api):
    api.say("I live in Leeds.", conversation_id="spring", at="2025-03-01T10:00:00Z")
    api.say("I live in York now.", conversation_id="summer", at="2025-06-30T20:00:00Z")
    api.store(
        "I love jazz", kind="preference", attribute="likes", value="jazz", sentiment="positive"
    )
    api.store("My sister is a vet", subject="sister")
    api.store("My sister keeps bees", subject="sister")
    rebuild_profile(api.user)


def entry(page, words):
    return page.locator(".entry").filter(has=page.locator(".sentence", has_text=words))


def press(within, name):
    button, link = (within.get_by_role(role, name=name, exact=True) for role in ("button", "link"))
    button.or_(link).click()


def sentences(page):
    return page.locator("#memories .sentence")


def toast(page):
    return page.locator("#toasts")


def test_adding_editing_pinning_and_reporting(api, visit):
    page = visit()
    expect(page.get_by_text("Nothing remembered yet")).to_be_visible()
    assert_accessible(page)

    press(page, "Add")
    page.get_by_label("What should Shop remember?").fill("  ")
    press(page, "Save")
    expect(page.get_by_text("Write a sentence first.")).to_be_visible()
    assert_accessible(page)
    page.get_by_label("What should Shop remember?").fill("I keep <b>bees</b>")
    press(page, "Save")
    expect(sentences(page)).to_have_text(["I keep <b>bees</b>"])
    expect(page.locator(".panel")).to_have_count(0)

    press(page, "Edit")
    expect(page.get_by_label("Edit this memory")).to_be_focused()
    page.keyboard.press("Escape")
    expect(page.get_by_role("link", name="Edit")).to_be_focused()
    page.keyboard.press("Enter")
    page.get_by_label("Edit this memory").fill("I keep hens")
    press(page, "Save")
    expect(entry(page, "I keep hens")).to_be_focused()

    page.get_by_text("Details").click()
    press(page, "Always remember")
    expect(page.get_by_role("heading", name="Always remembered")).to_be_visible()
    assert [memory["content"] for memory in api.recall("Hello")["core"]] == ["I keep hens"]
    press(page, "Use only when relevant")
    expect(toast(page)).to_contain_text("only when it is relevant")

    press(page, "This is wrong")
    page.get_by_label("What is wrong with it?").fill("They are ducks")
    assert_accessible(page)
    press(page, "Send report")
    expect(page.get_by_text("Reported")).to_be_visible()
    assert Flag.objects.get(reason="report").comment == "They are ducks"


def test_search_filters_and_paging_stay_in_the_address(api, remembered, visit):
    parcels = [{"content": f"Parcel {n} arrived", "kind": "event"} for n in range(PAGE_SIZE + 1)]
    api.post("memories", memories=parcels)
    page = visit()

    page.get_by_role("searchbox").press_sequentially("jaz")
    expect(sentences(page)).to_have_text(["I love jazz"])
    expect(page.get_by_role("searchbox")).to_be_focused()
    assert page.url.endswith("/me/?q=jaz")
    page.get_by_role("searchbox").fill("")
    expect(sentences(page)).to_have_count(PAGE_SIZE)

    page.get_by_role("link", name="Events and dates").click()
    expect(page.locator("#count")).to_have_text(f"{PAGE_SIZE + 1} memories")
    press(page, "Next")
    expect(sentences(page)).to_have_text(["Parcel 0 arrived"])
    press(page, "中文")
    expect(page.get_by_text("第 2 页，共 2 页")).to_be_visible()
    assert page.url.endswith("/me/?group=events&page=2")
    page.go_back()
    page.go_back()
    expect(sentences(page)).to_have_count(PAGE_SIZE)


def test_deleting_one_several_a_subject_and_a_conversation(api, remembered, visit):
    page = visit()
    press(entry(page, "jazz"), "Delete")
    expect(page.get_by_role("button", name="Undo")).to_be_focused()
    assert "I love jazz" not in api.contents()
    press(page, "Undo")
    expect(entry(page, "jazz")).to_be_visible()

    page.get_by_role("checkbox", name="jazz").check()
    press(page, "Select all")
    page.get_by_role("checkbox", name="York").uncheck()
    assert_accessible(page)
    press(page, "Delete selected")
    expect(toast(page)).to_contain_text("3 memories deleted")
    press(page, "Recently deleted")
    for words in ("jazz", "vet", "bees"):
        press(entry(page, words), "Restore")
    press(page, "Memories")

    page.get_by_label("About", exact=True).select_option("sister")
    press(page, "Delete all of these")
    expect(toast(page)).to_contain_text("2 memories deleted")
    entry(page, "York").get_by_text("Details").click()
    press(page, "All from this conversation")
    press(page, "Delete all of these")
    expect(sentences(page)).to_have_text(["I love jazz"])


def test_answering_for_sensitive_memories_and_removing_tags(api, remembered, visit):
    api.say("I was diagnosed with diabetes.")
    api.say("I am a devout Catholic.")
    page = visit()
    press(entry(page, "Catholic"), "No, delete")
    expect(entry(page, "Catholic")).to_have_count(0)
    press(entry(page, "diabetes"), "Yes, remember")
    expect(page.get_by_text("May this be remembered?")).to_have_count(0)
    assert "diabetes" in api.contents()[-1]

    for words, button in (("York", "Remove this tag"), ("jazz", "Remove it with these memories")):
        settle(page)
        page.locator(".tag", has_text=words).click()
        expect(page.locator(".grounds")).to_contain_text(words)
        press(page, button)
        expect(page.locator(".tag", has_text=words)).to_have_count(0)
    expect(entry(page, "York")).to_be_visible()
    expect(entry(page, "jazz")).to_have_count(0)


def test_pausing_downloading_signing_out_and_erasing(api, remembered, visit):
    page = visit()
    press(page, "Settings")
    press(page, "Pause")
    expect(page.get_by_text("Memory is paused.")).to_be_visible()
    assert api.get("user")["paused"]
    press(page, "Resume")
    press(page, "Settings")
    assert not api.get("user")["paused"]
    with page.expect_download() as download:
        press(page, "Download")
    assert json.loads(download.value.path().read_text())["memories"][2]["content"] == "I love jazz"
    press(page, "Sign out")
    expect(page.locator("h1")).to_have_text("You are signed out")

    page = visit()
    press(page, "Settings")
    press(page, "Erase…")
    page.get_by_label("I understand").check()
    press(page, "Erase everything")
    expect(page.locator("h1")).to_have_text("Everything is erased")
    assert api.user is None


def test_a_lost_connection_and_a_sign_in_that_ran_out(api, remembered, visit, console_errors):
    page = visit()
    press(entry(page, "jazz"), "Edit")
    page.get_by_label("Edit this memory").fill("I love opera")
    press(entry(page, "bees"), "Delete")
    expect(toast(page)).to_contain_text("1 memory deleted")
    settle(page)
    page.context.set_offline(True)
    press(page, "Save")
    expect(page.get_by_text("The connection was lost")).to_be_visible()
    console_errors.clear()
    page.context.set_offline(False)
    press(page, "Save")
    expect(entry(page, "I love opera")).to_be_visible()
    expect(page.get_by_text("The connection was lost")).to_be_hidden()

    settle(page)
    api.user.portal_sessions.update(expires_at="2020-01-01T00:00:00Z")
    press(entry(page, "opera"), "Delete")
    expect(page.locator("h1")).to_have_text("You are signed out")
    assert "I love opera" in api.contents()


def test_a_search_typed_during_a_slow_delete_is_shown(remembered, visit):
    page = visit()
    held = []
    page.route("**/me/delete/", lambda route: held.append(route))
    page.route("**/me/?q=*", lambda route: held.append(route))
    press(entry(page, "vet"), "Delete")
    page.get_by_role("searchbox").fill("sister")
    page.wait_for_timeout(500)  # past the search's delay
    held[0].continue_()
    expect(entry(page, "vet")).to_have_count(0)
    page.wait_for_timeout(200)
    held[1].continue_()
    expect(sentences(page)).to_have_text(["My sister keeps bees"])


def test_saving_twice_in_a_hurry_saves_once(visit):
    page = visit()
    press(page, "Add")
    page.get_by_label("What should Shop remember?").fill("I keep bees")
    methods = []
    page.on("request", lambda request: methods.append(request.method))
    page.locator(".panel").evaluate("form => { form.requestSubmit(); form.requestSubmit(); }")
    expect(sentences(page)).to_have_text(["I keep bees"])
    settle(page)
    assert methods.count("POST") == 1


def test_a_second_bots_link_stops_the_first_tab(remembered, stranger, visit):
    first = visit()
    second = first.context.new_page()
    second.goto(stranger.post("portal-links")["url"])
    press(second, "Open my memories")
    expect(second.get_by_role("heading", level=1)).to_have_text("What Rival remembers")
    first.get_by_role("searchbox").fill("jazz")
    expect(first.locator("h1")).to_have_text("You opened another link")


def test_reading_and_deleting_without_javascript(api, remembered, visit):
    page = visit(java_script_enabled=False)
    page.get_by_role("searchbox").fill("sister")
    page.keyboard.press("Enter")
    expect(sentences(page)).to_have_count(2)
    press(entry(page, "vet"), "Delete")
    expect(sentences(page)).to_have_text(["My sister keeps bees"])
    page.get_by_role("checkbox").check()
    press(page, "Delete selected")
    expect(page.get_by_text("Nothing matches")).to_be_visible()
    press(page, "Undo")
    expect(sentences(page)).to_have_text(["My sister keeps bees"])
    press(page, "See your profile tags")
    expect(page.locator(".tag", has_text="York")).to_be_visible()


def test_details_tell_when_in_which_words_and_instead_of_what(api, remembered, visit):
    api.recall("Where do I live?")
    york = entry(visit(timezone_id="Asia/Shanghai"), "York")
    york.get_by_text("Details").click()
    for fact in ("July 1, 2025, 4 a.m.", "I live in York now", "I live in Leeds"):
        expect(york.locator("dl")).to_contain_text(fact)
    expect(york).not_to_contain_text("Not yet")


@pytest.mark.parametrize(
    "options",
    [{}, {"viewport": PHONE, "color_scheme": "dark", "locale": "zh-TW"}],
    ids=["desktop-light-en", "phone-dark-zh"],
)
def test_every_page_is_accessible(api, remembered, visit, live_server, options, console_errors):
    api.say("I was diagnosed with diabetes.")
    api.store("W" * 300)
    page = visit(**options)
    entry(page, "bees").locator(".tools button").click()
    expect(page.locator("#undo")).to_be_focused()
    settle(page)
    page.locator(".tag").first.click()
    page.locator(".grounds").wait_for()
    entry(page, "York").locator("summary").click()
    assert_accessible(page)

    home = f"{live_server.url}/me/"
    paths = ("?subject=sister", "profile/", "add/", "deleted/", "settings/", "erase/", "switched/")
    for address in (*(home + path for path in paths), api.post("portal-links")["url"]):
        page.goto(address)
        assert_accessible(page)
    assert not console_errors
    for path, status in (("link/used/", 410), ("missing/", 404)):
        assert page.goto(home + path).status == status
        assert_accessible(page)
    console_errors.clear()  # Chromium logs those two statuses
