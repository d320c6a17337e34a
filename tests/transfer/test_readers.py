import io
import json
import zipfile
from datetime import datetime
from zoneinfo import ZoneInfo

import pytest
from hypothesis import given
from hypothesis import strategies as st

from accounts.errors import Invalid
from memories.tables import Columns, read_rows
from tests.transfer.bringing import parts, sample
from transfer.readers import documents, files
from transfer.readers.entries import Noted, Refused, Said
from transfer.readers.formats import Reader
from transfer.readers.moments import Calendar
from transfer.spreadsheet import guarded, unguarded


def read(data, name="file"):
    reader = Reader(parts(data, name), user_id="ann", calendar=Calendar(), may_restore=True)
    return list(reader.entries())


def texts(entries):
    kept = [entry for entry in entries if isinstance(entry, Said | Noted)]
    return [e.content if isinstance(e, Said) else e.item["content"] for e in kept]


def refusals(entries):
    return {entry.place: entry.reason for entry in entries if isinstance(entry, Refused)}


def zipped(members, method=zipfile.ZIP_DEFLATED):
    with zipfile.ZipFile(data := io.BytesIO(), "w", method) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return data.getvalue()


CHATGPT = ["I live in Lisbon.", "A fine city.", "我对花生过敏。"]
LIST = ["Is vegetarian", "Doesn't drink coffee after noon", "在一家设计公司上班", "每周三远程办公"]


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("chatgpt.json", CHATGPT),
        ("claude.json", ["I work as a nurse.", "Noted.", "我不吃香菜。"]),
        ("mem0.json", ["Prefers window seats", "喜欢喝乌龙茶"]),
        ("memories.csv", ["Likes jazz, mostly live", "我不吃香菜", "Is learning Portuguese"]),
        ("messages.jsonl", ["Where do you live?", "我住在杭州。", "I have a dog called Miso."]),
        ("list.txt", LIST),
    ],
)
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_each_format_is_told_by_its_content(name, expected, encoding):
    data = sample(name).decode().replace("\n", "\r\n").encode(encoding)
    assert texts(read(data)) == expected
    assert texts(read(zipped({name: data}))) == expected


@pytest.mark.parametrize("wrapping", ["```json\n%s\n```", "// saved\n%s"])
def test_pasted_json_is_not_taken_for_a_list(wrapping):
    entries = read(wrapping % sample("chatgpt.json").decode())
    assert (texts(entries), refusals(entries)) == (CHATGPT, {})


def test_an_archive_is_read_for_all_its_conversations_and_nothing_else():
    second = sample("chatgpt.json").replace(b"Lisbon", b"Faro")
    members = {"x/conversations-001.json": second, "user.json": '{"text": "no"}', "chat.html": ""}
    found = texts(read(zipped(members | {"x/conversations-000.json": sample("chatgpt.json")})))
    assert found == [*CHATGPT, "I live in Faro.", *CHATGPT[1:]]


def test_a_broken_conversation_or_ending_costs_only_itself():
    [good] = json.loads(sample("chatgpt.json"))
    looped = {"id": "l", "current_node": "a", "mapping": {"a": {"parent": "a"}}}
    entries = read(json.dumps([{"mapping": 7}, looped, good, good])[:-40])
    assert texts(entries) == CHATGPT
    assert list(refusals(entries)) == ["item 1", "the rest of file 1"]


def test_an_oversized_item_is_passed_over(monkeypatch):
    monkeypatch.setattr(documents, "MOST_EVENTS", 50)
    entries = read(json.dumps([{"content": [[]] * 50}, {"content": "Likes tea"}]))
    assert (texts(entries), list(refusals(entries))) == (["Likes tea"], ["item 1"])


@pytest.mark.parametrize(
    "table",
    [
        "My notes\n\n Content ;KIND\n我不吃香菜;Preference\n;\nTotal;1\n",
        "sep=\t\n内容\t类型\n我不吃香菜\t偏好\n",
        "| Memory | Kind |\n|:--|---|\n| 我不吃香菜 | preference |\n",
        '# saved today\nkind, "content",\npreference, "我不吃香菜",\nkind, "content",\n',
    ],
)
@pytest.mark.parametrize("encoding", ["utf-8", "gbk"])
def test_tables_as_people_save_them(table, encoding):
    expected = Noted({"content": "我不吃香菜", "kind": "preference"})
    assert read(table.encode(encoding), "notes.csv") == [expected]


def test_bad_rows_are_named_by_line_and_stop_nothing():
    table = (
        'content,importance,at\n"Two\nlines",,\nToo keen,7,\n"Never closed,,\n'
        "Unclear,,01/02/2024\nOne,more,cell,here\nFine,50%,13/02/2024\n"
    )
    entries = read(table, "a.csv")
    assert texts(entries) == ["Two\nlines", "Fine"]
    assert list(refusals(entries)) == ["line 4", "line 5", "line 6", "line 7"]
    assert "01/02/2024 could have the day or the month first" in refusals(entries)["line 6"]


def test_read_rows_takes_csv_and_json_lines_alike():
    columns = Columns({"query": ["问题"], "expected": []}, key="query")
    for text in ("问题,Expected\nWhy?,1\n", '\n{"Query": "Why?", "expected": "1", "x": 2}\n'):
        [row] = read_rows(io.BytesIO(text.encode()), columns)
        assert (row.line, row.values) == (2, {"query": "Why?", "expected": "1"})


@pytest.mark.parametrize(
    ("written", "order", "meant"),
    [
        ("2024-03-05T10:00:00Z", "", "2024-03-05T10:00Z"),
        ("2024/3/5 18:00", "day-first", "2024-03-05T10:00Z"),
        ("2024年3月5日 下午6:00", "", "2024-03-05T10:00Z"),
        ("5 March 2024 11:00 GMT+1", "", "2024-03-05T10:00Z"),
        ("05.03.2024", "day-first", "2024-03-05T00:00+08:00"),
        ("05/03/2024", "month-first", "2024-05-03T00:00+08:00"),
        ("45356.75", "", "2024-03-05T10:00Z"),
        (1709632800, "", "2024-03-05T10:00Z"),
        ("1709632800000", "", "2024-03-05T10:00Z"),
    ],
)
def test_times(written, order, meant):
    calendar = Calendar(ZoneInfo("Asia/Shanghai"), order)
    assert calendar.moment(written) == datetime.fromisoformat(meant)


@pytest.mark.parametrize("written", ["March 5", "2024", "soon", "2024-03-05 10:00 CST", "1.2.24"])
def test_a_time_is_never_guessed(written):
    with pytest.raises(Invalid):
        Calendar().moment(written)


def test_of_a_file_about_several_users_only_ours_is_read():
    assert texts(read("user_id,content\nbob,Likes gin\nann,Likes tea\n")) == ["Likes tea"]
    with pytest.raises(Invalid, match="several users"):
        read("user_id,content\nbob,Likes gin\ncat,Likes milk\n")


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (zipped({"conversations.json": " " * 2 * files.MB}), "Unpacked"),
        (zipped({"conversations.json": "[]"}, zipfile.ZIP_BZIP2), "compression"),
        (zipped({"conversations.json": "[]"})[:-30], "damaged"),
        (zipped({"[Content_Types].xml": ""}), "Save it as CSV"),
        (zipped({"photo.png": ""}), "no conversations.json"),
        ('{"a":' * 5000, "nested too deeply"),
        ('{"format": "ai-memory", "format_version": 99}', "format_version"),
        (b"\x89PNG\r\n\x1a\n" + bytes(range(256)), "not a text file"),
    ],
    ids=range(8),
)
def test_a_file_is_refused_with_its_cause(data, cause, monkeypatch):
    monkeypatch.setattr(files, "MAX_UNPACKED", files.MB)
    with pytest.raises(Invalid, match=cause):
        read(data)


@given(st.text("'=+-@ \tａ＝x"))
def test_no_cell_is_a_formula_and_each_comes_back(cell):
    assert not guarded(cell).lstrip().startswith(tuple("=+-@＝"))
    assert unguarded(guarded(cell)) == cell


@pytest.mark.parametrize(
    "document", ["\ufeff<!DOCTYPE html>\n<p>Hi</p>", "<html>\nHi", "%PDF-1.4\nobj", r"{\rtf1 Tea}"]
)
def test_a_documents_markup_is_not_taken_for_a_list(document):
    with pytest.raises(Invalid, match="web page or a document"):
        read(document)
