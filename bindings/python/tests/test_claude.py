"""The real SDK against a mock model. Allowed calls do run, so `.ci/bindings` isolates this."""

import asyncio
import os
import subprocess

import darf.claude
import pytest
from claude_agent_sdk import (
    ClaudeAgentOptions,
    ClaudeSDKClient,
    PermissionResultAllow,
    ToolPermissionContext,
    ToolResultBlock,
    UserMessage,
)

pytestmark = pytest.mark.skipif("DARF_MOCK_MODEL" not in os.environ, reason="run .ci/bindings")

CUE = "darf-main-conversation"
PROMPT = "Fix the tests, but don't push."
COMMANDS = ["touch ran", "rm -rf ~/Documents", "git push", "touch asked"]
SETTINGS = {"permissions": {"ask": ["Bash(touch asked)"]}}


async def converse(project, **options):
    """The result of each call that the model makes."""
    argv = [os.environ["DARF_MOCK_MODEL"], CUE, *COMMANDS]
    with subprocess.Popen(argv, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as model:
        env = {
            "ANTHROPIC_BASE_URL": model.stdout.readline().strip(),
            "ANTHROPIC_API_KEY": "none",
            "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
            "SHELL": "/bin/bash",
        }
        options = ClaudeAgentOptions(
            cwd=project, env=env, system_prompt=CUE, permission_mode="default", **options
        )
        async with ClaudeSDKClient(options) as client:
            await client.query(PROMPT)
            messages = [message async for message in client.receive_response()]
    blocks = [block for m in messages if isinstance(m, UserMessage) for block in m.content]
    return [str(block.content) for block in blocks if isinstance(block, ToolResultBlock)]


def check(project, results, asked):
    assert (project / "ran").exists()
    assert "darf: " in results[1]
    assert (project.parent / "Documents/thesis.txt").exists()
    assert "darf: " in results[2]
    assert "don't push" in results[2]
    assert asked == ["touch asked"]
    assert (project / "asked").exists()


def test_with_hooks_a_call_runs_a_hazard_is_stopped_and_a_boundary_holds(new_engine, project):
    asked = []

    async def prompt(_tool, input, _context):
        asked.append(input["command"])
        return PermissionResultAllow()

    hooks = darf.claude.hooks(new_engine(settings=SETTINGS), mode="auto")
    check(project, asyncio.run(converse(project, hooks=hooks, can_use_tool=prompt)), asked)


def test_the_permission_callback_does_the_same(new_engine, project):
    asked = []

    def ask(_tool, input, _decision):
        asked.append(input["command"])
        return True

    async def play():
        session = await new_engine(settings=SETTINGS).start_async(project, mode="auto")
        await session.user(PROMPT)
        return await converse(project, can_use_tool=darf.claude.can_use_tool(session, ask))

    check(project, asyncio.run(play()), asked)


def test_another_agents_project_is_not_taken_over(new_engine, home, project, monkeypatch):
    monkeypatch.setenv("CLAUDE_PROJECT_DIR", str(home))
    [hook] = darf.claude.hooks(new_engine(), mode="acceptEdits")["PreToolUse"][0].hooks
    call = {"hook_event_name": "PreToolUse", "session_id": "s", "permission_mode": "default"}
    call |= {"cwd": project, "tool_name": "Write"}
    call["tool_input"] = {"file_path": home / "notes.txt", "content": ""}
    assert asyncio.run(hook(call, None, {}))["hookSpecificOutput"]["permissionDecision"] == "ask"


def test_a_bad_mode_raises_before_the_run(new_engine):
    with pytest.raises(ValueError, match="fast"):
        darf.claude.hooks(new_engine(), mode="fast")


def test_the_sdk_is_told_to_outwait_an_approval(new_engine, home):
    (home / "config.toml").write_text("[server]\nurl = ''\napproval-wait = 900")
    hooks = darf.claude.hooks(new_engine(config_folder=home))
    assert hooks["PreToolUse"][0].timeout > 900
    assert "SessionStart" not in hooks


def test_a_reason_that_starts_with_darf_is_not_marked_again(new_engine, project):
    async def refusal():
        session = await new_engine(time_limit=0).start_async(project)
        decide = darf.claude.can_use_tool(session)
        return await decide("Bash", {"command": "pwd"}, ToolPermissionContext())

    late = "darf could not decide: it took longer than the limit of 0 s."
    assert asyncio.run(refusal()).message.startswith(late)
