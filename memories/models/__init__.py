from memories.models.conversation import Conversation, Message, Role, SeenMessage
from memories.models.job import Job, JobStatus, Turn
from memories.models.memory import HoldReason, Kind, Memory, MemoryVersion, Sentiment, Status
from memories.models.records import (
    Calibration,
    DailyCount,
    Evaluation,
    Flag,
    FlagReason,
    Rating,
    RecallLog,
)

__all__ = [
    "Calibration",
    "Conversation",
    "DailyCount",
    "Evaluation",
    "Flag",
    "FlagReason",
    "HoldReason",
    "Job",
    "JobStatus",
    "Kind",
    "Memory",
    "MemoryVersion",
    "Message",
    "Rating",
    "RecallLog",
    "Role",
    "SeenMessage",
    "Sentiment",
    "Status",
    "Turn",
]
