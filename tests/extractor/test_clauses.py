import pytest
from hypothesis import given
from hypothesis import strategies as st

from memories.language.clauses import LONGEST, clauses, sentences

PIECES = [
    "I ",
    "and ",
    "my ",
    "if ",
    "我",
    "对了",
    "住在",
    "，",
    ", ",
    ". ",
    "。",
    "\n",
    '"',
    "3.5",
    " ",
]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Dr. Okoye paid $3.50. Was it fair?", ["Dr. Okoye paid $3.50.", "Was it fair?"]),
        ("下雨了。带伞了吗？带了", ["下雨了。", "带伞了吗？", "带了"]),
        ("See https://example.com/a?b=1 first", ["See https://example.com/a?b=1 first"]),
    ],
)
def test_sentences(text, expected):
    assert sentences(text) == expected


@pytest.mark.parametrize(
    "expected",
    [
        ["I row on Sundays,", "and my wife sails"],
        ["I grow figs, plums and pears"],
        ["If it rains, I take the tram"],
        ["By the way, I keep bees"],
        ["my sister and I share a flat"],
        ['She wrote "stop, I am tired" on it'],
        ["i keep bees", "what should i plant"],
        ["我养蜜蜂，", "老婆养花"],
        ["如果下雨，我就坐地铁"],
        ["我养了两箱蜜蜂", "帮我推荐几种花"],
    ],
)
def test_clauses(expected):
    assert clauses((" " if expected[0].isascii() else "").join(expected)) == expected


@given(st.lists(st.sampled_from(PIECES) | st.text(max_size=4), max_size=40).map("".join))
def test_parts_are_the_whole_text_in_order(text):
    for split in (sentences, clauses):
        rest = text
        for part in split(text):
            skipped, found, rest = rest.partition(part)
            assert found
            assert not skipped.strip()
        assert not rest.strip()


@pytest.mark.parametrize("unit", ["word ", "字", "if so, "])
def test_an_endless_run_is_cut(unit):
    assert max(map(len, clauses(unit * 2000))) <= LONGEST
