"""The values that the engine takes and gives."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal, TypedDict

Json = dict[str, Any]
StrPath = str | os.PathLike[str]
Mode = Literal["default", "acceptEdits", "plan", "auto", "dontAsk", "bypassPermissions"]
Verdict = Literal["allow", "ask", "deny"]
Step = Literal[
    "error",
    "deny-rule",
    "boundary",
    "ask-rule",
    "critical",
    "bypass",
    "protected",
    "allow-rule",
    "mode",
    "review",
    "approval",
    "fallback",
    "prompt",
]


class Error(ValueError):
    """The engine could not take an event."""


class RunsTool(TypedDict):
    """A tool that does what this program and its arguments would. `{name}` is an input field."""

    runs: Sequence[str]


class LikeTool(TypedDict):
    """A tool that does what one of Claude Code's would. `{name}` is an input field."""

    like: str
    input: Mapping[str, Any]


Tool = RunsTool | LikeTool


@dataclass(frozen=True, slots=True)
class Rule:
    """A rule and where it is written."""

    text: str
    scope: str
    file: str | None
    line: int


@dataclass(frozen=True, slots=True)
class Decision:
    """The verdict on a call, with its grounds. It is true only if the call is allowed."""

    id: str
    """The call's id, for `Session.ran` and `Session.answer`."""
    verdict: Verdict
    step: Step
    reason: str
    """What decided and what to do next, for the person and the agent."""
    hazard: str | None = None
    rule: Rule | None = None
    span: tuple[int, int] | None = None
    """The part of the command that decided, as offsets in its UTF-8 bytes."""

    def __bool__(self) -> bool:
        return self.verdict == "allow"


@dataclass(frozen=True, slots=True)
class Reply:
    """The answer to an event that is not a call."""

    notices: tuple[str, ...] = ()
    """Lines to show to the person."""
    context: tuple[str, ...] = ()
    """Lines to add to the agent's context."""
    mode: Mode | None = None
    """The session's mode, after an event that may change it."""


@dataclass(frozen=True, slots=True)
class Boundary:
    """Something that the person has forbidden."""

    id: int
    words: str


def checked(answer: Json) -> Json:
    if "error" in answer:
        raise Error(answer["error"])
    return answer


def read_reply(answer: Json) -> Reply:
    lines = checked(answer).get
    return Reply(tuple(lines("notices", ())), tuple(lines("context", ())), answer.get("mode"))


def read_decision(id: str, answer: Json) -> Decision:
    rule, span = answer.get("rule"), answer.get("span")
    return Decision(
        id,
        answer["verdict"],
        answer["step"],
        answer["reason"],
        answer.get("hazard"),
        Rule(**rule) if rule else None,
        (span["start"], span["end"]) if span else None,
    )


def marked(reason: str) -> str:
    """A reason marked as darf's, unless it starts with that name."""
    return reason if reason.startswith(("darf ", "darf's ")) else f"darf: {reason}"
