"""What the models see of a clause beside its vector. Training and inference share this."""

from collections.abc import Sequence
from functools import cache
from itertools import pairwise

from memories.language.cues import cue, rewrites
from memories.language.folding import fold
from memories.language.words import Word
from memories.vocabulary import load_vocabulary

TOPIC_CUES = {
    "health": "medical",
    "religion": "religious",
    "sexuality": "sexual",
    "politics": "political",
    "debt": "indebted",
}
CUES = (
    *("first_person", "second", "asks", "standing", "change", "ended", "negation", "former"),
    *TOPIC_CUES.values(),
    *("locating", "schooling", "overriding", "forgetting"),
)
UNSPOKEN = frozenset(".。!,;:")  # the splitter leaves these on a clause by chance
FORM_WEIGHT = 0.25


def standard_form(text: str) -> str:
    """One spelling for the careful and the hasty typist: "im" and "I'm." read alike."""
    text = fold(text).rstrip(".。! ") or text
    for pattern, replacement in rewrites("spelling"):
        text = pattern.sub(replacement, text)
    return text


def clause_features(clause: Sequence[Word]) -> dict[str, float]:
    """Words and pairs, also with names and relatives blurred, which carries to new topics.

    Each word counts for less in a long clause. Its form (how it opens, whether it asks) does not.
    """
    spoken = [word for word in clause if word.text not in UNSPOKEN]
    texts = ["^", *(_blurred(word) for word in spoken), "$"]
    shapes = ["^", *(_shape(word) for word in spoken), "$"]
    joined = "".join(f" {w.text} " if w.text.isascii() else w.text for w in spoken)
    joined = " ".join(joined.split())
    han = [character for character in joined if not character.isascii()]
    wording = {
        *(f"w {word.text}" for word in spoken if word.tag != "Number"),
        *(f"p {w.text[:5]}" for w in spoken if len(w.text) > 4 and w.tag != "Number"),
        *(f"b {a} {b}" for a, b in pairwise(texts)),
        *(f"s {a} {b}" for a, b in pairwise(shapes)),
        *(f"t {a} {b} {c}" for a, b, c in zip(shapes, shapes[1:], shapes[2:], strict=False)),
        *(f"c {character}" for character in han),
        *(f"c {a}{b}" for a, b in pairwise(han)),
        f"length {len(spoken).bit_length()}",
    }
    form = {
        *(f"cue {name}" for name in CUES if cue(name).search(joined)),
        *(f"open {' '.join(texts[1:end])}" for end in (2, 3, 4)),
        *(f"opens {' '.join(shapes[1:end])}" for end in (2, 3)),
        *(f"spells {key}" for spelling, key in _attributes() if spelling in f" {joined} "),
    }
    return dict.fromkeys(wording, len(wording) ** -0.5) | dict.fromkeys(form, FORM_WEIGHT)


def word_features(clause: Sequence[Word], attribute: str) -> list[set[str]]:
    """For each word, the evidence on whether it belongs to the clause's value."""
    texts = ["^", "^", *(_blurred(word) for word in clause), "$", "$"]
    shapes = ["^", "^", *(_shape(word) for word in clause), "$", "$"]
    return [
        {
            *(f"w{offset} {texts[at + offset]}" for offset in range(-2, 3)),
            *(f"s{offset} {shapes[at + offset]}" for offset in range(-1, 2)),
            *(f"a{offset} {attribute} {shapes[at + offset]}" for offset in range(-1, 2)),
            *(f"earlier {text}" for text in texts[max(at - 5, 2) : at]),
            *(f"later {text}" for text in texts[at + 1 : at + 4]),
            f"before {texts[at - 2]} {texts[at - 1]}",
            f"around {shapes[at - 1]} {shapes[at]} {shapes[at + 1]}",
            f"word {attribute} {texts[at]}",
            f"tag {attribute} {word.tag}",
            f"tag {word.tag}",
        }
        for at, word in enumerate(clause, 2)
    ]


def _blurred(word: Word) -> str:
    if word.tag == "Number":
        return f"<{min(len(word.text), 5)} digits>"
    return "<person>" if word.text in _people() else word.text


def _shape(word: Word) -> str:
    """Function words stand for themselves, and the rest for their class."""
    if word.text in _people():
        return "<person>"
    if word.tag == "Latin":
        ending = next((e for e in ("ing", "ed", "ly", "s") if word.text.endswith(e)), "")
        return word.text if cue("function_word").fullmatch(word.text) else f"-{ending}"
    is_function = word.tag[0] in "rpuycd" or word.tag == "Mark" or word.text in ("是", "有", "请")
    return word.text if is_function else word.tag


@cache
def _attributes() -> list[tuple[str, str]]:
    return [
        (f" {spelling} " if spelling.isascii() else spelling, key)
        for key, entry in load_vocabulary().attributes.items()
        for spelling in (*entry["en"], *entry["zh"])
    ]


@cache
def _people() -> frozenset[str]:
    subjects = load_vocabulary().subjects
    return frozenset(
        spelling
        for key, entry in subjects.items()
        if key not in ("user", "pet", "company")
        for spelling in (*entry["en"], *entry["zh"])
    )
