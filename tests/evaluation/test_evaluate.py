import json
import re

import pytest
from django.apps import apps
from django.core.management import CommandError

from accounts.errors import Invalid
from memories.evaluation.cases import read_cases
from memories.language.terms import language_of
from memories.models import Evaluation
from memories.recall.cache import indexes
from memories.upkeep import tasks
from tests.support.llm import Reply

CASES = """query,memory,kind,message,remember
What colour is my kayak?,My kayak is orange,fact
Who wrote Hamlet?,I collect stamps,preference
What is the square root of 81?
,,,I am allergic to walnuts,yes
,,,thanks,yes
"""


def test_it_reports_the_rates_and_lists_what_went_wrong(run, saved):
    output = run("evaluate", saved(CASES + "Which colour is my kayak?\n"))
    assert re.search(r"Hit rate +50.0%  1 of 2", output)
    assert re.search(r"False recall rate +50.0%  1 of 2", output)
    assert re.search(r"Gate accuracy +50.0%  1 of 2", output)
    assert "Missed, line 3: “Who wrote Hamlet?”" in output
    assert "False recall, line 7" in output
    assert "Gate wrongly skipped, line 6" in output


def test_a_bound_fails_the_command_only_when_it_is_broken(run, saved):
    run("evaluate", saved(CASES), "--min-hit-rate=0.5", "--max-false-recall-rate=0")
    with pytest.raises(CommandError, match=r"Hit rate 50\.0% is under 60\.0%"):
        run("evaluate", saved(CASES), "--min-hit-rate=0.6")
    with pytest.raises(CommandError, match="Gate accuracy has a bound, but no cases"):
        run("evaluate", saved("query,memory\nkayak,My kayak\n"), "--min-gate-accuracy=0")
    with pytest.raises(CommandError, match="from 0 to 1"):
        run("evaluate", "--max-false-recall-rate=5")


def test_it_leaves_no_trace(run, saved, api, django_capture_on_commit_callbacks):
    def rows():
        return {model: list(model.objects.values_list("pk")) for model in apps.get_models()}

    api.store("My kayak is blue")
    before = rows(), set(indexes())
    with django_capture_on_commit_callbacks() as callbacks:
        assert "blue" not in run("evaluate", saved(CASES + "Which colour is my kayak?\n"))
    assert (rows(), set(indexes())) == before
    assert callbacks == []


def test_json_lines_and_a_chinese_spreadsheet_give_the_same_cases(saved):
    lines = '\n{"query": "我住在哪里？", "memory": "我住在大理", "kind": "Fact"}\n'
    lines += '{"query": "今天星期几？", "memory": null}\n{"message": "你好", "remember": false}'
    sheet = "问题;记忆;类型;消息;记住\n我住在哪里？;我住在大理;事实\n今天星期几？;无\n;;;你好;否\n"
    assert read_cases(saved(lines)) == read_cases(saved(sheet, "gb18030"))


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        ("query,memory,kind\na,b,fact\nc,d,wish\ne,b,goal", r"(?s)line 3: “wish”.*line 4: An earl"),
        ('{"query": "a", "memory": "b"}\n{"query": ', "line 2: This is not one complete"),
        ('{"query": "a", "memory": ["b", "c"]}', "line 1: “memory” must be one"),
        ('{"message": "a", "remember": "perhaps"}', "line 1: A gate case needs"),
        ("query,wanted\na,b", "line 2: No row gives this query's user a “memory”"),
        ("query,memory\n,b", "no case"),
        ("", "No header"),
    ],
)
def test_a_bad_file_is_refused_with_its_lines(saved, text, complaint):
    with pytest.raises(Invalid, match=complaint):
        read_cases(saved(text))


def test_the_shipped_set_covers_both_languages():
    cases = read_cases()
    for language in ("en", "zh"):
        asked = [q for persona in cases.personas.values() for q in persona.questions]
        needs = [bool(q.expected) for q in asked if language_of(q.query).startswith(language)]
        assert needs.count(True) >= 25
        assert needs.count(False) >= 15


def test_the_daily_run_happens_once_a_day(db, django_assert_num_queries):
    tasks.evaluate()
    today = Evaluation.objects.get()
    assert today.hit_rate > 0.75
    assert today.false_recall_rate < 0.2
    assert today.gate_accuracy > 0.8
    with django_assert_num_queries(1):
        tasks.evaluate()


def test_a_failing_embedder_gives_no_score(run, saved, go_remote):
    go_remote().embed = Reply(status=503)
    with pytest.raises(CommandError, match="embedder"):
        run("evaluate", saved(CASES))
    tasks.evaluate()
    assert not Evaluation.objects.exists()


def test_a_users_name_may_be_typed_in_several_ways(saved):
    cases = read_cases(saved("user,query,memory\nann,a,b\nANN,c\nａｎｎ.,,d\nbo,e,f\n"))
    assert [list(persona.memories) for persona in cases.personas.values()] == [["b", "d"], ["f"]]


@pytest.mark.parametrize("indent", [None, 2])
@pytest.mark.parametrize("form", ["{}", "```json\n{}\n```\n"])
def test_a_json_array_is_read(run, saved, indent, form):
    cases = [
        {"query": "What colour is my kayak?", "memory": "My kayak is orange"},
        {"message": "thanks", "remember": False},
    ]
    output = run("evaluate", saved(form.format(json.dumps(cases, indent=indent)), "utf-8-sig"))
    assert len(re.findall(r"100.0%  1 of 1", output)) == 2


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        ('[\n{"query": "a",\n "memory": "b"},\n{"memory": "c", "kind": "wish"}]', "line 4: “wish”"),
        ('[{"query": "a", "memory": "b"},\n"c"]', "line 2: This is not one complete"),
        ('[{"query": "a", "memory": "b"},\n{"query": ', "line 2: This is not one complete"),
        ('[{"query": "a", "memory": "b"},\n', "line 2: This is not one complete"),
        ('[{"query": "a", "memory": "b"}]\n[{"query": "c"}]', "This is not one complete"),
        ("[]", "no case"),
    ],
)
def test_a_bad_json_array_is_refused_with_its_lines(saved, text, complaint):
    with pytest.raises(Invalid, match=complaint):
        read_cases(saved(text))


def test_a_title_in_brackets_is_no_json_array(saved):
    assert read_cases(saved("[Draft] cases\nquery,memory\na,b\n")).personas
