"""darf in the Claude Agent SDK. It needs the extra `darf[claude]`."""

import asyncio
from typing import Any, cast, get_args

from claude_agent_sdk import (
    CanUseTool,
    HookContext,
    HookInput,
    HookJSONOutput,
    HookMatcher,
    PermissionResult,
    PermissionResultAllow,
    PermissionResultDeny,
    ToolPermissionContext,
)
from claude_agent_sdk.types import HookEvent

from ._engine import Engine
from ._session import Ask, AsyncSession
from ._types import Json, Mode, checked, marked

__all__ = ["can_use_tool", "hooks"]

# This SDK offers fewer events than Claude Code has.
_OFFERED = {event for literal in get_args(HookEvent) for event in get_args(literal) or [literal]}


def hooks(
    engine: Engine, *, mode: Mode | None = None, interactive: bool = True
) -> dict[HookEvent, list[HookMatcher]]:
    """The `hooks` option. darf then hears every prompt and judges every call, as `darf hook` does.

    Without `mode` it follows the SDK's permission mode. An ask goes to your `can_use_tool`.
    """

    def answer(input: HookInput | None) -> Json:
        message = {"mode": mode, "interactive": interactive, "input": input}
        return checked(engine._exchange("claude", message))

    async def hook(input: HookInput, _id: str | None, _context: HookContext) -> HookJSONOutput:
        return cast(HookJSONOutput, await asyncio.to_thread(answer, input))

    registration = answer(None)  # Bad options raise here, and not in the middle of a run.
    return {
        event: [HookMatcher(hooks=[hook], timeout=registration["timeout"], on_failure="block")]
        for event in registration["events"]
        if event in _OFFERED
    }


def can_use_tool(session: AsyncSession, ask: Ask | None = None) -> CanUseTool:
    """The `can_use_tool` option, for use without `hooks`. Give the session your prompts yourself.

    The SDK calls it only where it would prompt, and does not say which folder its shell is in.
    """

    async def decide(
        tool: str, input: dict[str, Any], context: ToolPermissionContext
    ) -> PermissionResult:
        decision = await session.permit(tool, input, ask, agent=context.agent_id)
        if not decision:
            return PermissionResultDeny(message=marked(decision.reason))
        # Its result is never seen here, so nothing may rest on its success.
        await session.ran(decision.id, failed=True)
        return PermissionResultAllow()

    return decide
