"""How a new claim stands to an old one. Retiring a true fact is the worse error."""

from collections.abc import Sequence
from enum import Enum, auto

from memories.language.clauses import clauses
from memories.language.cues import cue, has, without
from memories.language.folding import fold
from memories.language.terms import language_of, terms
from memories.language.words import NAME_TAGS, words
from memories.vocabulary import Vocabulary
from memories.writing.people import find_mention
from memories.writing.proposals import Claim, Proposal

# Cosines of the two claims' vectors.
PARAPHRASE = 0.9
TRANSLATION = 0.85
SAME_TOPIC = 0.6

# Under these attributes, what the user takes back is often worded as another of them.
TASTES = frozenset({"likes", "favourite", "diet", "habit", "tool", "goal", "detail", ""})


class Relation(Enum):
    REPEATS = auto()
    CONFLICTS = auto()  # the one said later supersedes the other
    RIVALS = auto()  # unsure: keep both, and show the newer
    UNRELATED = auto()


def relation(new: Claim, old: Claim, *, similarity: float, vocabulary: Vocabulary) -> Relation:
    if not _same_subject(new, old, vocabulary):
        return Relation.UNRELATED
    if _plain(new.content) == _plain(old.content):
        return Relation.REPEATS if new.event_date == old.event_date else Relation.UNRELATED
    if _is_former(new) != _is_former(old) or bool(new.valid_until) != bool(old.valid_until):
        return Relation.UNRELATED
    if _takes_back(new, old) or _takes_back(old, new):
        return Relation.CONFLICTS
    if _denies(new) != _denies(old):
        return _opposed(new, old, similarity, vocabulary)
    if _share_a_slot(new, old, vocabulary):
        return _in_one_slot(new, old, similarity, vocabulary)
    if _revises(new, old, similarity):
        return Relation.CONFLICTS
    return _restated(new, old, similarity)


def named_by(
    target: str, candidates: Sequence[tuple[Claim, float]], vocabulary: Vocabulary
) -> int | None:
    """The position of the one candidate that the words clearly name."""
    wanted = topic_of(without("memory_talk", target))
    if not wanted:
        return None
    scores = []
    for claim, cosine in candidates:
        spellings = _spellings(vocabulary.attributes, claim.attribute) | _spellings(
            vocabulary.subjects, claim.subject
        )
        covered = _covered(wanted, f"{claim.content} {' '.join(sorted(spellings))}")
        is_theirs = claim.subject not in ("user", "") and not find_mention(target, vocabulary)
        scores.append(len(covered) / len(wanted) + cosine - 0.2 * is_theirs)
    best, second, *_ = [*sorted(scores, reverse=True), 0.0, 0.0]
    return scores.index(best) if best >= 0.75 and best - second >= 0.15 else None


def topic_of(text: str) -> set[str]:
    return set(terms(text))


def gist(text: str) -> set[str]:
    """The words that carry a claim, without those for liking, denying and stressing."""
    return topic_of(without("filler", text))


def _spellings(table: dict[str, dict[str, list[str]]], key: str) -> set[str]:
    entry = table.get(key, {})
    return {*entry.get("en", ()), *entry.get("zh", ())}


def _covered(wanted: set[str], text: str) -> set[str]:
    """Chinese is cut into words differently in different sentences, so it is found as it is."""
    own, folded = topic_of(text), fold(text)
    return {term for term in wanted if term in own or (not term.isascii() and term in folded)}


def _within(wanted: set[str], text: str) -> bool:
    return bool(wanted) and _covered(wanted, text) == wanted


def _plain(text: str) -> list[str]:
    return [word.text for word in words(text) if word.tag != "Mark"]


def _value(claim: Claim) -> set[str]:
    return gist(claim.value) or gist(claim.content)


def _said(claim: Claim) -> str:
    return claim.quote if isinstance(claim, Proposal) else claim.content


def _is_former(claim: Claim) -> bool:
    if claim.attribute not in ("experience", "") and not has("former", claim.content[:16]):
        return False
    return has("former", claim.content) and not has("change", claim.content)


def _denies(claim: Claim) -> bool:
    is_worded_so = has("negation", claim.content) or has("ended", claim.content)
    return claim.sentiment == "negative" or (is_worded_so and claim.sentiment != "positive")


def _says_change(claim: Claim) -> bool:
    corrects = isinstance(claim, Proposal) and claim.corrects
    return corrects or has("change", _said(claim))


def _same_subject(new: Claim, old: Claim, vocabulary: Vocabulary) -> bool:
    if new.subject and old.subject and new.subject != old.subject:
        return False
    if new.subject == "user" or (new.subject and vocabulary.is_unique(new.subject)):
        return True
    one, other = (find_mention(claim.content, vocabulary) for claim in (new, old))
    if not (one and other):
        return bool(new.subject and old.subject) or one == other
    if one.name and other.name:
        return fold(one.name) in fold(other.name) or fold(other.name) in fold(one.name)
    return _within(topic_of(one.phrase), other.phrase) or _within(
        topic_of(other.phrase), one.phrase
    )


def _takes_back(new: Claim, old: Claim) -> bool:
    """ "I switched from Vim to Zed" names the old value, though its memory no longer does."""
    if not isinstance(new, Proposal) or old.kind == "event" and old.attribute != "appointment":
        return False
    dropped = [match[0] for match in cue("old_value").finditer(fold(new.quote))] + [
        clause for clause in clauses(new.quote) if has("ended", clause) or has("former", clause)
    ]
    outdated = _value(old) - _covered(_value(old), new.content)
    is_whole = len(outdated) * 2 >= len(_value(old))
    return is_whole and not _denies(old) and _within(outdated, " ".join(dropped))


def _opposed(new: Claim, old: Claim, similarity: float, vocabulary: Vocabulary) -> Relation:
    """One denies something, and the other does not."""
    denial, claim = (new, old) if _denies(new) else (old, new)
    same_attribute = new.attribute == old.attribute
    is_ended = has("ended", denial.content)
    if (
        same_attribute
        and vocabulary.is_single(new.attribute)
        and _is_one_person(new, old, vocabulary)
    ):
        # "I quit my job" ends whichever job it was; "I don't live in Rome" ends only Rome.
        if (is_ended and not _particulars(denial.value)) or new.attribute.startswith("reply_"):
            return Relation.CONFLICTS
        return Relation.CONFLICTS if _value(denial) & _value(claim) else Relation.UNRELATED
    if claim.kind == "event" and not is_ended:
        return Relation.UNRELATED
    if language_of(new.content) != language_of(old.content):
        return Relation.RIVALS if same_attribute and similarity >= 0.65 else Relation.UNRELATED
    if not (same_attribute or is_ended or {new.attribute, old.attribute} <= TASTES):
        return Relation.UNRELATED
    if not _within(_value(claim), denial.content):
        ends_it = is_ended and _within(_value(denial), claim.content)
        is_one_thing = not has("list", claim.value)
        return Relation.CONFLICTS if ends_it and is_one_thing else Relation.UNRELATED
    # Disliking black coffee leaves a liking for coffee standing.
    is_no_narrower = _within(_value(denial), claim.content)
    return Relation.CONFLICTS if is_no_narrower or is_ended else Relation.UNRELATED


def _share_a_slot(new: Claim, old: Claim, vocabulary: Vocabulary) -> bool:
    if favourite := _favourite_of(new):
        return favourite == _favourite_of(old)
    return new.attribute == old.attribute and vocabulary.is_single(new.attribute)


def _favourite_of(claim: Claim) -> set[str]:
    found = cue("favourite").search(fold(claim.content))
    return topic_of(found[found.lastindex or 0].replace("our", "or")) if found else set()


def _is_one_person(new: Claim, old: Claim, vocabulary: Vocabulary) -> bool:
    """A user has many colleagues, so two of them are one only by name, or when a change is told."""
    if vocabulary.is_unique(new.subject):
        return True
    mentions = [find_mention(claim.content, vocabulary) for claim in (new, old)]
    if not all(mentions):
        return False
    return all(m and m.name for m in mentions) or _says_change(new) or has("ended", new.content)


def _in_one_slot(new: Claim, old: Claim, similarity: float, vocabulary: Vocabulary) -> Relation:
    is_translated = language_of(new.content) != language_of(old.content)
    if _value(new) == _value(old) or (is_translated and _is_translation(new, old, similarity)):
        return Relation.REPEATS if is_translated else _with_same_value(new, old)
    if _within(_value(new), old.content) and _within(gist(new.content), old.content):
        return Relation.REPEATS
    if not _is_one_person(new, old, vocabulary) or _denies(new):
        return Relation.UNRELATED
    if has("addition", new.content) and not _says_change(new):
        return Relation.UNRELATED
    # "I live in a small flat" describes the home that "I live in Lyon" names.
    if has("description", new.value) != has("description", old.value):
        if new.attribute in ("residence", "hometown", "employer", "school"):
            return Relation.CONFLICTS if has("move", _said(new)) else Relation.UNRELATED
    return Relation.CONFLICTS


def _with_same_value(new: Claim, old: Claim) -> Relation:
    """A repeat that adds a detail takes the place of the barer memory."""
    adds, omits = _details(new, old), _details(old, new)
    if not adds:
        return Relation.REPEATS
    return Relation.UNRELATED if omits else Relation.CONFLICTS


def _details(claim: Claim, other: Claim) -> set[str]:
    """What `claim` says and `other` does not. One plain word is a matter of wording."""
    own = gist(claim.content)
    extra = own - _covered(own, other.content)
    return extra if len(extra) > 1 or extra & _particulars(claim.content) else set()


def _particulars(text: str) -> set[str]:
    """Names, numbers and dates: claims that differ in these are never one claim."""
    named = (
        word.text
        for word in words(f"- {text}" if len(text.split()) < 3 else text)
        if word.tag in NAME_TAGS or word.tag == "Number" or has("quantity", word.text)
    )
    return gist(" ".join(named))


def _is_translation(new: Claim, old: Claim, similarity: float) -> bool:
    one, other = ({w.text for w in words(c.content) if w.tag == "Number"} for c in (new, old))
    return similarity >= TRANSLATION and one == other


def _revises(new: Claim, old: Claim, similarity: float) -> bool:
    """ "My budget is now 900" after "My budget is 700": one frame, a new value, and a word for it."""
    if not _says_change(new) or has("addition", new.content) or new.attribute != old.attribute:
        return False
    if new.attribute in ("likes", "allergy", "experience", "skill", "language", "possession"):
        return False
    frame, old_frame = (gist(c.content) - _particulars(c.content) for c in (new, old))
    frame -= topic_of(" ".join(cue("change").findall(fold(new.content))))
    shared = _covered(frame, old.content)
    has_new_value = _particulars(new.content) - _particulars(old.content)
    return (
        bool(has_new_value and _particulars(old.content) - _particulars(new.content))
        and similarity >= SAME_TOPIC
        and len(shared) >= max(min(len(frame), len(old_frame)), 1)
    )


def _restated(new: Claim, old: Claim, similarity: float) -> Relation:
    if new.event_date != old.event_date:
        return Relation.UNRELATED
    if language_of(new.content) != language_of(old.content):
        is_same = new.attribute == old.attribute and _is_translation(new, old, similarity)
        return Relation.REPEATS if is_same else Relation.UNRELATED
    if new.attribute == old.attribute and new.value and _value(new) == _value(old):
        if similarity >= SAME_TOPIC and _may_be_one(new, old):
            return _with_same_value(new, old)
    if similarity >= SAME_TOPIC and gist(new.content) == gist(old.content):
        return Relation.REPEATS
    if similarity >= PARAPHRASE and _may_be_one(new, old) and not _details(new, old):
        return Relation.REPEATS if _within(_value(new), old.content) else Relation.UNRELATED
    return Relation.UNRELATED


def _may_be_one(new: Claim, old: Claim) -> bool:
    one, other = _particulars(new.content), _particulars(old.content)
    return one <= other or other <= one
