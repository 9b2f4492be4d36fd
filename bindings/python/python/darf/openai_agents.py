"""darf in the OpenAI Agents SDK. It needs the extra `darf[openai]`.

darf sees the calls of the tools that have `needs_approval=True`, and no others.
"""

import json
from typing import Any

from agents import Agent, Runner, RunResult, RunResultStreaming, RunState, ToolApprovalItem

from ._session import Ask, AsyncSession
from ._types import Json, marked

__all__ = ["resolve", "run"]


async def run(
    session: AsyncSession,
    agent: Agent[Any],
    prompt: str,
    /,
    *,
    ask: Ask | None = None,
    **options: Any,
) -> RunResult:
    """As `Runner.run` with the person's `prompt`, but darf answers each request for approval."""
    await session.user(prompt)
    result = await Runner.run(agent, prompt, **options)
    # The state carries the context on, and a new one would lose its approvals.
    options.pop("context", None)
    while result.interruptions:
        result = await Runner.run(agent, await resolve(session, result, ask), **options)
    if isinstance(result.final_output, str):
        await session.assistant(result.final_output)
    return result


async def resolve(
    session: AsyncSession, result: RunResult | RunResultStreaming, ask: Ask | None = None
) -> RunState[Any]:
    """Approves or rejects each interruption of a run, and returns the state to go on from."""
    state = result.to_state()
    for item in result.interruptions:
        if refusal := await _refusal(session, item, ask):
            state.reject(item, rejection_message=refusal)
        else:
            state.approve(item)
    return state


async def _refusal(session: AsyncSession, item: ToolApprovalItem, ask: Ask | None) -> str | None:
    allowed = []
    for tool, input in _calls(item):
        decision = await session.permit(tool, input, ask)
        if not decision:
            return marked(decision.reason)
        allowed.append(decision.id)
    for id in allowed:
        # Its result is never seen here, so nothing may rest on its success.
        await session.ran(id, failed=True)
    return None


def _calls(item: ToolApprovalItem) -> list[tuple[str, Json]]:
    """What an item asks for, as one call or more."""
    raw = item.raw_item if isinstance(item.raw_item, dict) else item.raw_item.model_dump()
    if raw.get("type") == "shell_call" and (commands := raw["action"]["commands"]):
        # An executor may give each command a shell of its own, or all of them one.
        together = ["\n".join(commands)] if len(commands) > 1 else []
        return [("Bash", {"command": command}) for command in [*commands, *together]]
    name = item.qualified_name or str(raw.get("type"))
    if server := raw.get("server_label"):
        name = f"mcp__{server}__{item.name}"
    try:
        input = json.loads(item.arguments or "")
    except ValueError:
        input = None
    return [(name, input if isinstance(input, dict) else {"input": item.arguments or raw})]
