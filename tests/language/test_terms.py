import pytest
from hypothesis import given
from hypothesis import strategies as st

from memories.language.terms import fragments, language_of, term_ids, terms


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("She was painting the fences", "paint a fence"),
        ("bought", "buying"),
        ("我的電腦壞了", "我的电脑坏了"),
        ("ＡＢ－１２３４", "ab-1234"),
    ],
)
def test_spellings_of_the_same_words_agree(one, other):
    assert terms(one) == terms(other) != []


def test_stop_words_are_dropped():
    assert terms("What is it that you have?") == terms("这个是我的吗") == []


def test_chinese_is_segmented_around_latin_words():
    assert terms("我在北京用Python工作") == ["北京", "用", "python", "工作"]


@pytest.mark.parametrize("code", ["rx-20931b", "lena.ruiz@example.org", "3.11.4", "7742001853"])
def test_an_identifier_stays_whole(code):
    assert code in terms(f"It was {code}.")
    assert code in terms(f"就是{code}这个")


def test_fragments_find_a_name_however_it_is_segmented():
    assert set(fragments("欧阳修远")) <= set(fragments("昨天欧阳修远送货"))


def test_a_stop_word_leaves_no_fragments():
    assert fragments("为什么他们已经") == []


def test_term_ids_are_stable_because_they_are_stored():
    assert term_ids("I sail").hex() == "01000000e48ce0e1"


@given(st.text())
def test_any_text_packs_into_whole_ids(text):
    assert len(term_ids(text)) % 4 == 0


def test_a_borrowed_word_does_not_change_the_language():
    assert language_of("我用 Visual Studio 写代码") == "zh"
    assert language_of("My favourite dish is 饺子 with vinegar") == "en"
