"""Extraction by an LLM, behind the local gate: one call judges, extracts, rates and compares."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import date, datetime, time
from typing import Annotated, Any, Literal, NamedTuple
from uuid import UUID

from pydantic import BaseModel, Field, ValidationError, model_validator

from accounts.models import EndUser
from memories.changes import Overtaken
from memories.language import dates
from memories.language.clauses import sentences
from memories.language.terms import language_of
from memories.models import HoldReason, Kind, Memory, Sentiment
from memories.models.memory import MAX_CONTENT
from memories.providers.llm import ask
from memories.providers.remote import BadReply, ProviderError
from memories.recall.service import search
from memories.vocabulary import Vocabulary
from memories.writing.local.gate import worth_reading
from memories.writing.local.sensitivity import sensitivities
from memories.writing.proposals import Extraction, Proposal, Remark, Utterance

CALL_CHARACTERS = 3000
KNOWN_EACH = 4
KNOWN_IN_ALL = 12
NOT_APPLICABLE = (None, "", "none", "null", "9999-12-31")
TOPICS = [reason for reason in HoldReason.values if reason != HoldReason.BAD_RATING]
Day = Annotated[date, Field(gt=date(1000, 1, 1), lt=date(3000, 1, 1))]


class Piece(NamedTuple):
    """A message, or part of a long one."""

    position: int
    utterance: Utterance


class _Item(BaseModel, str_strip_whitespace=True, coerce_numbers_to_str=True):
    message: int = 1
    quote: str = Field(min_length=1)

    @model_validator(mode="before")
    @classmethod
    def omit_empty(cls, data: Any) -> Any:
        """Models spell "does not apply" in several ways."""
        if not isinstance(data, dict):
            return data
        if any("\0" in value for value in data.values() if isinstance(value, str)):
            raise ValueError("PostgreSQL cannot store a NUL.")
        return {name: value for name, value in data.items() if value not in NOT_APPLICABLE}


class _Memory(_Item):
    content: str = Field(min_length=1, max_length=MAX_CONTENT)
    stated: bool = True
    kind: Kind = Kind.FACT
    subject: str = Field("user", max_length=100)
    attribute: str = Field("", max_length=100)
    value: str = Field("", max_length=MAX_CONTENT)
    sentiment: Sentiment = Sentiment.NEUTRAL
    importance: float = Field(0.7, ge=0, le=1)
    trigger: str = Field("", max_length=MAX_CONTENT)
    event_date: Day | None = None
    valid_until: Day | None = None
    sensitivity: str = Field("", pattern=f"^({'|'.join(TOPICS)})$")
    repeats: int | None = None
    replaces: int | None = None
    corrects: bool = False


class _Remark(_Item):
    intent: Literal["forget", "wrong", "told"]
    target: str = ""


class _Reply(BaseModel):
    # Checked item by item, so that a bad one never costs the others.
    memories: list[Any]
    remarks: list[Any] | None = None


def extract(
    user: EndUser, utterances: Sequence[Utterance], vocabulary: Vocabulary
) -> tuple[Extraction, ProviderError | None]:
    """What was found, and why part of the text could not be read, if so."""
    pieces = [piece for n, u in enumerate(utterances) for piece in _pieces(n, u)]
    passed = worth_reading([piece.utterance for piece in pieces])
    pieces = [piece for piece, worth in zip(pieces, passed, strict=True) if worth]
    found = Extraction(skipped=len(utterances) - len({piece.position for piece in pieces}))
    fault = None
    for call in _calls(pieces):
        if not EndUser.objects.filter(pk=user.pk, erasures=user.erasures).exists():
            raise Overtaken  # erased words must not be sent out
        try:
            _ask_about(user, call, vocabulary, found)
        except ProviderError as error:
            fault = error
            found.tokens += error.tokens
            if not isinstance(error, BadReply):  # a refused part must not cost the others
                break
    _second_opinion(found.proposals)
    return found, fault


def _pieces(position: int, utterance: Utterance) -> Iterator[Piece]:
    if len(utterance.text) <= CALL_CHARACTERS:
        yield Piece(position, utterance)
        return
    text = ""
    for sentence in sentences(utterance.text):
        for start in range(0, len(sentence), CALL_CHARACTERS):
            part = sentence[start : start + CALL_CHARACTERS]
            if text and len(text) + len(part) > CALL_CHARACTERS:
                yield Piece(position, replace(utterance, text=text))
                text = ""
            text += part + " "
    yield Piece(position, replace(utterance, text=text))


def _calls(pieces: list[Piece]) -> Iterator[list[Piece]]:
    call: list[Piece] = []
    for piece in pieces:
        if call and sum(len(p.utterance.text) for p in (*call, piece)) > CALL_CHARACTERS:
            yield call
            call = []
        call.append(piece)
    if call:
        yield call


def _ask_about(user: EndUser, call: list[Piece], vocabulary: Vocabulary, found: Extraction) -> None:
    known = _nearest(user, call)
    data = {
        "messages": [_as_input(number, piece.utterance) for number, piece in enumerate(call, 1)],
        "known": {number: memory.content for number, memory in enumerate(known, 1)},
    }
    reply, tokens = ask(
        "memories/prompts/extract.txt",
        data,
        _Reply,
        subjects=vocabulary.subjects,
        attributes=vocabulary.attributes,
    )
    found.tokens += tokens
    pieces = dict(enumerate(call, 1))
    keys: dict[int | None, UUID] = {number: memory.pk for number, memory in enumerate(known, 1)}
    items: list[tuple[type[_Item], Any]] = [(_Memory, item) for item in reply.memories]
    items += [(_Remark, item) for item in reply.remarks or ()]
    refused = []
    for shape, raw in items:
        try:
            item = shape.model_validate(raw)
            piece = pieces[item.message]
        except (ValidationError, KeyError):
            refused.append("The LLM sent an item of the wrong shape.")
            continue
        if isinstance(item, _Remark):
            found.remarks.append(Remark(piece.position, item.intent, item.quote, item.target))
        elif isinstance(item, _Memory) and item.stated:
            found.proposals.append(_proposal(item, piece, keys, vocabulary))
    if refused and len(refused) == len(items):
        raise BadReply("No item in the LLM's reply has the right shape.")
    found.refused += refused


def _nearest(user: EndUser, call: list[Piece]) -> list[Memory]:
    hits = [
        hit
        for p in call
        for hit in search(user=user, query=p.utterance.text, limit=KNOWN_EACH).hits
        if not hit.memory.summary_of_id
    ]
    best = {hit.memory.pk: hit.memory for hit in sorted(hits, key=lambda hit: -hit.score)}
    return list(best.values())[:KNOWN_IN_ALL]


def _as_input(number: int, utterance: Utterance) -> dict[str, object]:
    after = {"after": utterance.question} if utterance.question else {}
    return {"message": number, "at": f"{utterance.at:%a %F %H:%M}", **after, "text": utterance.text}


def _proposal(
    item: _Memory, piece: Piece, keys: dict[int | None, UUID], vocabulary: Vocabulary
) -> Proposal:
    at = piece.utterance.at
    subject, attribute = vocabulary.subject(item.subject), vocabulary.attribute(item.attribute)
    # Our calendar is surer than a model's arithmetic, where it understands the words.
    day = (item.kind == Kind.EVENT and dates.event_date(item.quote, at)) or item.event_date
    end = datetime.combine(item.valid_until, time.max, at.tzinfo) if item.valid_until else None
    is_standing = (subject, attribute) == ("user", "instruction") and not item.trigger
    return Proposal(
        **item.model_dump(
            include={"quote", "value", "importance", "trigger", "sensitivity", "corrects"}
        ),
        content=item.quote if _is_translated(item, piece.utterance) else item.content,
        utterance=piece.position,
        kind=item.kind.value,
        subject=subject,
        attribute=attribute,
        sentiment=item.sentiment.value,
        core=(is_standing or vocabulary.is_core(subject, attribute)) and not end,
        event_date=day,
        valid_until=end,
        repeats=keys.get(item.repeats),
        replaces=keys.get(item.replaces),
    )


def _is_translated(item: _Memory, utterance: Utterance) -> bool:
    """Models drift into their prompt's language. The user's own words then serve better."""
    spoken = (item.quote, utterance.text, utterance.question or item.quote)
    return language_of(item.content) not in map(language_of, spoken)


def _second_opinion(proposals: list[Proposal]) -> None:
    """The text that an LLM reads can talk it out of a hold; it cannot talk to the classifier."""
    texts = [f"{proposal.quote}\n{proposal.content}" for proposal in proposals]
    for proposal, reason in zip(proposals, sensitivities(texts), strict=True):
        if reason == HoldReason.INSTRUCTION or not proposal.sensitivity:
            proposal.sensitivity = reason
