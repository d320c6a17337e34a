"""Seeded bilingual sentences and questions, as many as a benchmark needs and none twice."""

import itertools
import random
from collections.abc import Iterator

PARTS = {
    "en": (
        ["I", "My sister", "My manager", "Our neighbour", "My son", "A friend from college"],
        ["bought", "repaired", "borrowed", "sold", "photographed", "ordered", "lost", "painted"],
        [
            *("a folding bicycle", "an espresso machine", "a second-hand cello", "hiking boots"),
            *("a standing desk", "a set of oil paints", "a camping stove", "an old radio"),
            *("a sewing machine", "a telescope", "a winter coat", "a chess set"),
        ],
        ["in Lisbon", "at the flea market", "near the office", "on holiday", "online", "in Osaka"],
        [
            "and was glad of it",
            "after weeks of doubt",
            "for the move",
            "as a present",
            "in a hurry",
        ],
    ),
    "zh": (
        ["我", "我姐", "我们经理", "隔壁邻居", "我儿子", "大学同学"],
        ["买了", "修好了", "借了", "卖掉了", "拍了", "订了", "弄丢了", "画了"],
        [
            *("折叠自行车", "咖啡机", "二手大提琴", "登山鞋", "升降桌", "油画颜料"),
            *("露营炉", "老收音机", "缝纫机", "天文望远镜", "羽绒服", "围棋"),
        ],
        ["在苏州", "在旧货市场", "在公司附近", "度假时", "在网上", "在大阪"],
        ["挺满意的", "犹豫了好几周", "是为了搬家", "打算送人", "当时很匆忙"],
    ),
}


def _combinations(seed: int) -> Iterator[tuple[str, ...]]:
    pool = [(lang, *words) for lang, parts in PARTS.items() for words in itertools.product(*parts)]
    random.Random(seed).shuffle(pool)
    return iter(pool)


def statements(seed: int = 1) -> Iterator[str]:
    for language, who, did, what, where, why in _combinations(seed):
        if language == "zh":
            yield f"{who}{where}{did}{what}，{why}"
        else:
            yield f"{who} {did} {what} {where} {why}"


def questions(seed: int = 2) -> Iterator[str]:
    asked = set()
    for language, _, did, what, where, _ in _combinations(seed):
        english = f"Do you remember who {did} {what} {where}?"
        if (
            question := f"还记得是谁{where}{did}{what}吗？" if language == "zh" else english
        ) not in asked:
            asked.add(question)
            yield question
