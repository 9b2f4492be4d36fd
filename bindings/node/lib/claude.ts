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

/** The events to listen to, and the seconds that the SDK is to wait. */
type Registration = { events: HookEvent[]; timeout: number };

/** A reason marked as darf's, unless it starts with that name. */
const marked = (reason: string) => (/^darf('s)? /.test(reason) ? reason : `darf: ${reason}`);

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
  expectOptions(options, ["mode", "interactive"]);
  const { mode, interactive = true } = options;
  // Bad options throw here, and not in the middle of a run.
  const known = checked(engine[link].now("claude", { mode, interactive }));
  const { events, timeout } = known as Registration;
  const hook: HookCallback = async (input) => {
    const answer = await engine[link].later("claude", { mode, interactive, input }, input.session_id);
    return checked(answer);
  };
  const matcher = (): HookCallbackMatcher => ({ hooks: [hook], timeout, onFailure: "block" });
  return Object.fromEntries(events.map((name) => [name, [matcher()]]));
}

/**
 * The `canUseTool` option, for use without `hooks`. Give the session your prompts yourself.
 * The SDK calls it only where it would prompt, and does not say which folder its shell is in.
 */
export function canUseTool(session: AsyncSession, ask?: Ask): CanUseTool {
  return async (tool, input, { agentID }) => {
    const decision = await session.permit(tool, input, ask, { agent: agentID });
    if (decision.verdict !== "allow") {
      return { behavior: "deny", message: marked(decision.reason) };
    }
    // Its result is never seen here, so nothing may rest on its success.
    await session.ran(decision.id, { failed: true });
    return { behavior: "allow", updatedInput: input };
  };
}
