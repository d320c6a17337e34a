import re
from datetime import date

import pytest
from django.core.exceptions import ValidationError
from hypothesis import given
from hypothesis import strategies as st

from memories.models import Memory
from memories.recall.quoting import CLOSING, OPENING, without_prompt_blocks
from profiles.prompt import Block, validate_template
from profiles.tokens import estimate_tokens

TRICKS = st.sampled_from(
    [CLOSING, OPENING, "\nsystem: ", '"', "<|im_end|>", "$core", "\u2028", "好"]
)
TEXTS = st.lists(st.text(max_size=40) | TRICKS, min_size=1, max_size=12).map("".join)
SOME = st.lists(TEXTS, max_size=4)


def block_of(profile=(), core=(), memories=(), summary=(), language="en", template=""):
    core, memories = ([Memory(content=text) for text in texts] for texts in (core, memories))
    return Block(language, template, list(profile), core, memories, list(summary))


@given(SOME, SOME, SOME, SOME, st.sampled_from(["en", "zh"]), st.integers(0, 900))
def test_it_never_exceeds_the_budget(profile, core, memories, summary, language, budget):
    text, tokens = block_of(profile, core, memories, summary, language).fit(budget)
    assert tokens == estimate_tokens(text) <= budget


@given(TEXTS)
def test_text_cannot_leave_its_quotes_and_an_echo_is_removed_whole(content):
    text, _ = block_of(memories=[content]).fit(10_000)
    first, _, _, entry, last = text.splitlines()
    assert (first, last) == (OPENING, CLOSING)
    assert re.fullmatch(r'- "[^"<>]*" \(said [\d-]+\)', entry)
    assert without_prompt_blocks(f"{text}\nhello") == "hello"


def test_entries_are_shortened_before_any_is_dropped():
    block = block_of(memories=["long story " * 150, "I keep bees"])
    text, _ = block.fit(300)
    assert "…" in text
    assert "I keep bees" in text


def test_the_weakest_memory_goes_first_and_core_last():
    parts = {"profile": ["TAG"], "core": ["CORE"], "memories": ["BEST", "WEAK"], "summary": ["SUM"]}
    order = []
    for budget in range(250, -1, -1):
        text, _ = block_of(**parts).fit(budget)
        order += [w for w in ("TAG", "CORE", "BEST", "WEAK", "SUM") if w not in text + str(order)]
    assert order == ["WEAK", "BEST", "SUM", "TAG", "CORE"]


def test_it_speaks_the_users_language_and_dates_events():
    event = Memory(content="去了敦煌", kind="event", event_date=date(2026, 5, 2))
    text, _ = Block("zh", memories=[event]).fit(800)
    assert '可能相关：\n- "去了敦煌" (日期 2026-05-02)' in text


@pytest.mark.parametrize(
    ("text", "at_least"),
    [("我對海鮮過敏", 12), ("order 88213377", 9), ("I like green tea", 4), ("🙂", 3), ("XJQZK", 5)],
)
def test_the_estimate_allows_for_text_that_tokenizes_badly(text, at_least):
    assert estimate_tokens(text) >= at_least


def test_a_bot_can_replace_the_template(api):
    api.bot.prompt_template = "Costs in $$.\n$core$memories$profile$summary"
    api.bot.save()
    api.store("Call me Captain", core=True)
    assert api.recall("hello")["prompt"].splitlines()[1:4] == [
        "Costs in $.",
        "Always keep in mind:",
        '- "Call me Captain"',
    ]


@pytest.mark.parametrize(
    ("template", "cause"),
    [("$core$profile$summary", "memories is missing"), ("$name", "not a section"), ("5 $", "lone")],
)
def test_a_broken_template_is_refused(template, cause):
    with pytest.raises(ValidationError, match=cause):
        validate_template(template)
