import pytest
from django.contrib.auth.models import User
from django.core.files.uploadedfile import SimpleUploadedFile
from django.test import Client
from playwright.sync_api import expect

from memories.pages.access import COOKIE
from tests.support.browser import PHONE, assert_accessible
from tests.transfer.bringing import said, sample, staged, work
from transfer.models import END_USER, Batch
from transfer.readers.files import MAX_UPLOAD


@pytest.fixture
def me(api):
    client = Client()
    client.post(api.post("portal-links")["url"])
    return client


@pytest.fixture
def signed_in_page(me, live_server, page):
    page.context.add_cookies(
        [{"name": COOKIE, "value": me.cookies[COOKIE].value, "url": live_server.url}]
    )
    return page


def upload(name):
    return SimpleUploadedFile(name, sample(name))


def test_a_pasted_list_is_imported_and_downloads_as_csv(me, api):
    page = me.post("/me/import/", {"text": "- I like tea\n- 我不吃香菜"}).url
    work()
    assert "Finished" in me.get(page).text
    assert "我不吃香菜" in me.get("/me/export.csv").text


def test_causes_are_given_in_the_users_language(me):
    table = SimpleUploadedFile("a.csv", b"content,date\nLikes tea,01/02/2024\n")
    page = me.post("/me/import/", {"file": table}, headers={"Accept-Language": "zh-hans"}).url
    work()
    assert "第 2 行" in me.get(page).text


def test_an_import_is_its_own_users_to_see_and_stop(me, api, neighbour):
    neighbour.store("Likes gin")
    theirs = staged(neighbour.user, "Likes rum", actor=END_USER)
    assert me.post(f"/me/import/{theirs.pk}/").status_code == 404
    me.post(me.post("/me/import/", {"file": upload("list.txt")}).url)
    assert {batch.source for batch in Batch.objects.all()} == {theirs}


def test_an_upload_needs_its_token_and_a_size_within_the_limit(me):
    assert me.post("/me/import/", CONTENT_LENGTH=str(2 * MAX_UPLOAD)).status_code == 413
    strict = Client(enforce_csrf_checks=True)
    strict.cookies = me.cookies
    assert strict.post("/me/import/", {"text": "Likes tea"}).status_code == 403


def test_only_an_admin_restores_in_the_console(client, api, bot):
    def post():
        form = {"bot": bot.pk, "user_id": "user-1", "file": upload("export-1.json")}
        return client.post("/staff/import/", form, follow=True)

    client.force_login(User.objects.create(username="moderator", is_staff=True))
    assert post().status_code == 403
    client.force_login(User.objects.create_superuser("admin"))
    assert "ai-memory export" in post().text
    work()
    assert api.contents(status="superseded") == ["I live in Lyon"]
    assert "Lyon" in client.get(f"/staff/import/users/{api.user.pk}.csv").text


def test_checking_and_then_importing_in_a_browser(service, new_page, tmp_path):
    page = new_page(viewport=PHONE)
    link = service.client.post("/api/v1/portal-links/", json={"user_id": "importing"}).json()
    page.goto(link["url"])
    page.locator("main button").click()
    page.wait_for_url("**/me/")
    page.goto(f"{service.url}/me/import/")
    # Large enough for a temporary file, and to be read after the page has answered.
    padded = said("I keep bees.", "Thanks", padding="x" * 1_500_000) + "not JSON\n"
    (file := tmp_path / "history.jsonl").write_text(padded)
    page.get_by_label("Choose a file").set_input_files(file)
    page.get_by_role("button", name="Check without importing").click()
    expect(page.locator("#outcome")).to_contain_text("nothing was stored")
    expect(page.locator("#outcome")).to_contain_text("Line 3")
    page.get_by_role("button", name="Import", exact=True).click()
    expect(page.locator("#outcome")).to_contain_text("Finished")
    assert_accessible(page)
    page.get_by_label("Or paste a list").fill("- I play the oboe")  # the file is still chosen
    page.get_by_role("button", name="Import", exact=True).click()
    expect(page.locator("#outcome")).to_contain_text("Memories in the file")
    page.get_by_role("link", name="New memories").click()
    expect(page.locator("main")).to_contain_text("I keep bees")


def test_an_upload_outlasts_the_timeout_of_other_requests(signed_in_page, live_server):
    page = signed_in_page
    page.goto(f"{live_server.url}/me/import/")
    page.evaluate("htmx.config.timeout = 1")
    page.get_by_label("Or paste a list").fill("- I play the oboe")
    page.get_by_role("button", name="Check without importing").click()
    expect(page.locator("#outcome")).to_contain_text("nothing was stored")


def test_an_upload_is_answered_while_an_earlier_import_is_watched(api, signed_in_page, live_server):
    staged(api.user, "Likes rum", actor=END_USER)
    page = signed_in_page
    page.goto(f"{live_server.url}/me/import/")
    held = []
    page.route("**/me/import/", lambda route: held.append(route))
    page.get_by_role("button", name="Import", exact=True).click()
    page.wait_for_timeout(1500)  # past the next poll
    held[0].continue_()
    expect(page.locator("#outcome [role=alert]")).to_be_visible()
