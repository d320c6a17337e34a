from datetime import date, datetime, timedelta, timezone

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from memories.language.dates import Period, event_date, named_periods, pin_dates, valid_until
from memories.language.folding import fold

# A Wednesday, when it is still Tuesday in UTC.
NOW = datetime(2026, 4, 15, 1, 30, tzinfo=timezone(timedelta(hours=8)))


def table(text):
    return [line.split(" | ") for line in text.strip().splitlines()]


EVENTS = table("""
I saw the dentist yesterday | 2026-04-14
the day before yesterday | 2026-04-13
flying out tmrw | 2026-04-16
three days ago | 2026-04-12
a couple of weeks ago | 2026-04-01
I moved two months ago | 2026-02-15
exam in 10 days | 2026-04-25
a fortnight from now | 2026-04-29
my test is next monday | 2026-04-20
next friday | 2026-04-24
last friday | 2026-04-10
last monday | 2026-04-13
monday last week | 2026-04-06
this saturday | 2026-04-18
I went there on friday | 2026-04-10
interview on Tue | 2026-04-21
this weekend | 2026-04-18
we hiked over the weekend | 2026-04-11
rent is due on the 3rd | 2026-05-03
I paid on the 20th. | 2026-03-20
the 8th of next month | 2026-05-08
March 3 | 2026-03-03
the wedding is on March 3 | 2027-03-03
we met on June 3rd | 2025-06-03
I'm getting married on March 3 | 2027-03-03
on the twenty-first of May | 2026-05-21
Friday, May 1 | 2026-05-01
3 June, 2023 | 2023-06-03
Sept. 9, 2024 | 2024-09-09
2024-02-29 | 2024-02-29
2024/3/9 | 2024-03-09
25/12/2024 | 2024-12-25
12/25/2024 | 2024-12-25
today I heard that the exam is on friday | 2026-04-17
the call was moved from thursday to friday | 2026-04-17
yesterday (2025-01-01) | 2025-01-01
前天去了医院 | 2026-04-13
大後天出發 | 2026-04-18
两周后考试 | 2026-04-29
三天前 | 2026-04-12
半个月后 | 2026-04-30
上周五 | 2026-04-10
下週三 | 2026-04-22
下下周一 | 2026-04-27
下个星期天 | 2026-04-26
这周六 | 2026-04-18
禮拜五面試 | 2026-04-17
周一去了医院 | 2026-04-13
周末去爬山 | 2026-04-18
这周一直在加班明天休息 | 2026-04-16
下周三三点开会 | 2026-04-22
下周一起床就走 | 2026-04-20
3月5号 | 2026-03-05
３月５日要考试 | 2027-03-05
十月一日去了北京 | 2025-10-01
二〇二四年十二月三十一日 | 2024-12-31
去年5月20号 | 2025-05-20
下个月8号 | 2026-05-08
20号要交房租 | 2026-04-20
5月1日周五 | 2026-05-01
会议从周四改到周五 | 2026-04-17
五一去旅游 | 2026-05-01
考试是20号 | 2026-04-20
next month on the 8th | 2026-05-08
今天天气好 | 2026-04-15
我买了6月3号的机票 | 2026-06-03
I bought tickets for June 3 | 2026-06-03
I got a dentist appointment on friday | 2026-04-17
我周五面试紧张死了 | 2026-04-17
a week from friday | 2026-04-24
we met on Christmas Eve | 2025-12-24
我过两天去 | 2026-04-17
我tomorrow要面试 | 2026-04-16
以后天天跑步从明天开始 | 2026-04-16
""")

NO_DATE = """
I swim every monday
every tuesday and thursday
on mondays
I usually run on saturday
rent is due on the 1st of every month
my birthday is March 3
01/02/2024
February 30
I may go
they march 5 miles
these 2 may be wrong
a gift for May
I sat in the sun
order 2024-0312-5567
version 2024.1.15
python 3.11.7
I live on the 15th floor
size 10/12
I read it in three days
my last year at school
每周三游泳
每个周末爬山
每周一和周四上课
每月5号发工资
每年3月5日
我生日是3月5号
农历八月十五
坐3号线
42号鞋
我住5号楼
一周三次
我周末喜欢爬山
I like to hike on the weekend
I work monday to friday
周一到周五上班
考试前两天
以前天天跑步
这是后天养成的
我有3个月饼
马上周转
""".strip().splitlines()


@pytest.mark.parametrize(("text", "day"), EVENTS)
def test_event_date(text, day):
    assert event_date(text, NOW) == date.fromisoformat(day)


@pytest.mark.parametrize("text", NO_DATE)
def test_recurring_ambiguous_and_lookalike_words_name_no_day(text):
    assert event_date(text, NOW) is None
    assert pin_dates(text, NOW) == text


@pytest.mark.parametrize(
    ("text", "day"),
    table("""
I'm in Chengdu this week | 2026-04-19
away until friday | 2026-04-17
off sugar until the end of the month | 2026-04-30
here till June | 2026-06-30
for the next ten days | 2026-04-25
I'm in Rome for two weeks | 2026-04-29
away from monday to thursday next week | 2026-04-23
working from home today | 2026-04-15
travelling all next week | 2026-04-26
这周在成都 | 2026-04-19
這幾天感冒了 | 2026-04-18
这两天不在家 | 2026-04-17
5月3日到9日在巴黎 | 2026-05-09
away from monday to friday | 2026-04-24
我要在成都待三天 | 2026-04-18
我在成都出差一周 | 2026-04-22
出差到月底 | 2026-04-30
今天在家办公 | 2026-04-15
周五之前都很忙 | 2026-04-17
接下来两周吃素 | 2026-04-29
"""),
)
def test_valid_until_the_end_of_the_senders_day(text, day):
    assert valid_until(text, NOW).isoformat() == f"{day}T23:59:59+08:00"


@pytest.mark.parametrize(
    "text",
    [
        "I live in Leeds",
        "from today I am vegetarian",
        "I have lived here for three months",
        "I'm moving to Berlin next month",
        "I run for two days a week",
        "I was ill last week",
        "I started a new job this week",
        "我这两年一直吃素",
        "下个月去上海出差三天",
        "从今天开始戒烟",
        "我下个月搬到上海",
    ],
)
def test_a_state_that_names_no_end_has_none(text):
    assert valid_until(text, NOW) is None


@pytest.mark.parametrize(
    ("text", "start", "end"),
    table("""
what happened in May 2023? | 2023-05-01 | 2023-05-31
on 3 June, 2023 | 2023-06-03 | 2023-06-03
on October 13,2023 | 2023-10-13 | 2023-10-13
what did I do last week | 2026-04-06 | 2026-04-12
the first week of August 2023 | 2023-08-01 | 2023-08-07
the last week of May 2023 | 2023-05-25 | 2023-05-31
summer 2022 | 2022-06-01 | 2022-08-31
last summer | 2025-06-01 | 2025-08-31
in 2021 | 2021-01-01 | 2021-12-31
in early June 2022 | 2022-06-01 | 2022-06-10
in the past two weeks | 2026-04-01 | 2026-04-15
in the last month | 2026-03-15 | 2026-04-15
上个月买了什么 | 2026-03-01 | 2026-03-31
from March to May 2023 | 2023-03-01 | 2023-05-31
between August 11 and August 15 2023 | 2023-08-11 | 2023-08-15
去年三月到五月 | 2025-03-01 | 2025-05-31
去年三月 | 2025-03-01 | 2025-03-31
2023年夏天 | 2023-06-01 | 2023-08-31
今年上半年 | 2026-01-01 | 2026-06-30
最近三天 | 2026-04-12 | 2026-04-15
"""),
)
def test_named_periods(text, start, end):
    assert named_periods(text, NOW) == [Period(date.fromisoformat(start), date.fromisoformat(end))]


@pytest.mark.parametrize("text", ["where was I in March?", "三月份我去哪了"])
def test_a_month_alone_is_yearless(text):
    assert named_periods(text, NOW) == [Period(date(2026, 3, 1), date(2026, 3, 31), yearless=True)]


@pytest.mark.parametrize("text", ["may I ask?", "what is my order 2021?", "我喜欢什么天气"])
def test_a_query_without_dates_names_no_period(text):
    assert named_periods(text, NOW) == []


@pytest.mark.parametrize(
    ("text", "pinned"),
    table("""
My test is next Monday. | My test is next Monday (2026-04-20).
I quit last month | I quit last month (2026-03)
we married two years ago | we married two years ago (2024)
away next week | away next week (2026-04-20 to 2026-04-26)
tomorrow's exam | tomorrow's (2026-04-16) exam
on 3 June 2023 | on 3 June 2023
我昨天去了醫院，下週三複診 | 我昨天（2026-04-14）去了醫院，下週三（2026-04-22）複診
flying tmrw 20号要交房租 | flying tmrw (2026-04-16) 20号（2026-04-20）要交房租
去年三月入职 | 去年三月（2025-03）入职
"""),
)
def test_pin_dates(text, pinned):
    assert pin_dates(text, NOW) == pinned


phrases = st.sampled_from([text for text, _ in EVENTS] + NO_DATE) | st.text(max_size=5)


@settings(max_examples=300, deadline=None)
@given(
    st.lists(phrases, max_size=4).map(". ".join),
    st.integers(-9000, 9000).map(lambda days: NOW + timedelta(days=days)),
)
def test_pinning_again_changes_nothing(text, said_at):
    pinned = pin_dates(text, said_at)
    assert pin_dates(pinned, said_at) == pinned


@given(st.sampled_from(EVENTS), st.integers(0, 2000))
def test_a_pinned_date_holds_on_any_later_day(case, days):
    text, _ = case
    pinned = pin_dates(text, NOW)
    assert pin_dates(pinned, NOW + timedelta(days=days)) == pinned


@given(st.text())
def test_folding_keeps_positions(text):
    assert len(fold(text)) == len(text)
