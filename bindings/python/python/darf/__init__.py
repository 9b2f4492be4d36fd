"""A permission engine for coding agents: allow, ask or deny for every tool call."""

from ._engine import Engine
from ._facts import Change, Entry, Facts, Head, Repository
from ._native import VERSION
from ._session import Ask, AsyncSession, Session
from ._types import (
    Boundary,
    Decision,
    Error,
    LikeTool,
    Mode,
    Reply,
    Rule,
    RunsTool,
    Step,
    Tool,
    Verdict,
)

__version__ = VERSION
__all__ = [
    "Ask",
    "AsyncSession",
    "Boundary",
    "Change",
    "Decision",
    "Engine",
    "Entry",
    "Error",
    "Facts",
    "Head",
    "LikeTool",
    "Mode",
    "Reply",
    "Repository",
    "Rule",
    "RunsTool",
    "Session",
    "Step",
    "Tool",
    "Verdict",
]
