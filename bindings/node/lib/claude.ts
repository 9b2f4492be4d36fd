/** darf in the Claude Agent SDK. */

import type {
  CanUseTool,
  HookCallback,
  HookCallbackMatcher,
  HookEvent,
} from "@anthropic-ai/claude-agent-sdk" with { "resolution-mode": "import" };

import type { Engine } from "./engine";
import { checked, expectOptions, link } from "./link";
import type { Ask, AsyncSession } from "./session";
import type { Mode } from "./types";

const EVENTS: HookEvent[] = [
  "PreToolUse",
  "PostToolUse",
  "PostToolUseFailure",
  "UserPromptSubmit",
  "SessionStart",
  "Stop",
  "SessionEnd",
];

export interface HookOptions {
  /** The mode to judge in. Without it, darf follows the SDK's permission mode. */
  mode?: Mode;
  /** Whether a person can be asked; true unless given. If not, an ask is a deny. */
  interactive?: boolean;
}

/**
 * The `hooks` option. darf then hears every prompt and judges every call, as `darf hook` does.
 * An ask goes to your `canUseTool`.
 */
export function hooks(
  engine: Engine,
  options: HookOptions = {},
): Partial<Record<HookEvent, HookCallbackMatcher[]>> {
  expectOptions(options, "mode interactive");
  const { mode, interactive = true } = options;
  // Bad options throw here, and not in the middle of a run.
  checked(engine[link].now("claude", { mode, interactive }));
  const hook: HookCallback = async (input) => {
    const answer = await engine[link].later("claude", { mode, interactive, input }, input.session_id);
    return checked(answer);
  };
  return Object.fromEntries(EVENTS.map((name) => [name, [{ hooks: [hook], onFailure: "block" }]]));
}

/**
 * The `canUseTool` option, for use without `hooks`. Give the session your prompts yourself.
 * The SDK calls it only where it would prompt, and does not say which folder its shell is in.
 */
export function canUseTool(session: AsyncSession, ask?: Ask): CanUseTool {
  return async (tool, input, { agentID }) => {
    const decision = await session.permit(tool, input, ask, { agent: agentID });
    if (decision.verdict !== "allow") {
      return { behavior: "deny", message: `darf: ${decision.reason}` };
    }
    await session.ran(decision.id);
    return { behavior: "allow", updatedInput: input };
  };
}
