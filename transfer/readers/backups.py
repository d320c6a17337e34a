"""Our own export. Its records are checked and masked as any other file's are."""

from collections import Counter
from collections.abc import Iterator, Mapping
from datetime import date
from typing import Annotated, Any, Literal
from uuid import UUID

from django.utils.translation import gettext as _
from pydantic import AfterValidator, AwareDatetime, BaseModel, Field, RootModel, ValidationError

from accounts.errors import Invalid
from memories.export import FORMAT_VERSION
from memories.models import FlagReason, HoldReason, Kind, Role, Sentiment, Status
from memories.models.memory import MAX_CONTENT
from memories.writing.intake import MAX_MESSAGE
from memories.writing.masking import mask, mask_json
from transfer.readers.documents import storable, values_at
from transfer.readers.entries import Entry, Refused, Saved, item
from transfer.readers.files import Part


def _masked_text(longest: int) -> Any:
    """A placeholder may be longer than its secret, so the limit is kept by cutting."""
    return AfterValidator(lambda text: mask(text[: 2 * longest])[:longest])


Name = Annotated[str, Field(max_length=255)]
Word = Annotated[str, _masked_text(100)]
Sentence = Annotated[str, _masked_text(MAX_CONTENT)]
Text = Annotated[str, _masked_text(2 * MAX_MESSAGE)]
Metadata = Annotated[dict[str, Any], AfterValidator(mask_json)]
Count = Annotated[int, Field(ge=0, lt=2**31)]


class Source(BaseModel):
    conversation_id: Name | None = None
    message_id: Name | None = None
    quote: Text = ""


class Version(BaseModel):
    id: UUID
    content: Annotated[Sentence, Field(min_length=1)]
    kind: Kind
    status: Status
    core: bool
    subject: Word
    attribute: Word
    value: Sentence
    importance: Annotated[float, Field(ge=0, le=1)]
    sentiment: Sentiment
    trigger: Sentence
    said_at: AwareDatetime
    event_date: date | None
    valid_until: AwareDatetime | None
    version: Count
    replaces: UUID | None
    sources: list[Source]
    metadata: Metadata
    created_at: AwareDatetime
    updated_at: AwareDatetime
    last_used_at: AwareDatetime | None

    def model_post_init(self, context: Any) -> None:
        self.value = mask_json({"": {self.attribute: self.value}})[""].popitem()[1]


class SavedMemory(Version):
    last_said_at: AwareDatetime
    use_count: Count
    hold_reason: HoldReason | Literal[""]
    corrected: bool
    trashed_until: AwareDatetime | None
    status_before_trash: Status | Literal[""]
    superseded_by: UUID | None
    newer_rival: UUID | None
    group: UUID | None
    summary_of: Name | None
    earlier_versions: list[Version]


class SavedConversation(BaseModel):
    id: Name
    summary: Text
    active_at: AwareDatetime
    finished: bool


class SavedMessage(BaseModel):
    conversation_id: Name | None
    id: Name | None
    role: Role
    content: Text
    at: AwareDatetime
    remember: bool
    processed: bool
    metadata: Metadata = {}
    valid_until: AwareDatetime | None = None
    summarised: bool = False


class SavedFlag(BaseModel):
    memory_id: UUID
    reason: FlagReason
    comment: Text
    created_at: AwareDatetime
    closed_at: AwareDatetime | None


class SavedTag(BaseModel):
    id: UUID
    label: Annotated[str, _masked_text(80)]
    memory_ids: list[UUID]


SECTIONS: dict[str, type[BaseModel]] = {
    "conversations": SavedConversation,
    "messages": SavedMessage,
    "seen_messages": RootModel[UUID],
    "memories": SavedMemory,
    "flags": SavedFlag,
    "tags": SavedTag,
    "removed_tags": RootModel[UUID],
}


def check_version(outline: Mapping[str, Any]) -> None:
    version = outline.get("format_version")
    if not isinstance(version, int) or version < 1:
        raise Invalid(_("“%s” is missing or not valid.") % "format_version")
    if version > FORMAT_VERSION:
        cause = _("This release reads exports up to format_version %d. Upgrade it first.")
        raise Invalid(cause % FORMAT_VERSION)


def backup_entries(part: Part, outline: Mapping[str, Any]) -> Iterator[Entry]:
    numbers: Counter[str] = Counter()
    previous = None
    for path, value in values_at(part, {f"{section}.item" for section in SECTIONS}):
        section = path.removesuffix(".item")
        numbers[section] += 1
        try:
            record = SECTIONS[section].model_validate(storable(value, depth=24))
        except ValidationError as error:
            field = "".join(map(str, error.errors()[0]["loc"][:1])) or section
            place = f"{section}, {item(numbers[section])}"
            yield Refused(place, _("“%s” is missing or not valid.") % field)
            continue
        if isinstance(record, SavedMessage):
            if previous and _answers(record, previous):
                record.content = mask(record.content, question=previous.content)
            previous = record
        yield Saved(section, record.model_dump(mode="json"))
    if outline.get("paused") is True:
        yield Saved("paused", True)


def _answers(message: SavedMessage, previous: SavedMessage) -> bool:
    roles = (previous.role, message.role)
    same = message.conversation_id == previous.conversation_id
    return same and roles == (Role.ASSISTANT, Role.USER)
