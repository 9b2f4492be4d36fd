/** A permission engine for coding agents: allow, ask or deny for every tool call. */

export { Engine, type EngineOptions, type StartOptions } from "./engine";
export type { Change, Entry, Facts, Head, Repository } from "./facts";
export type { Ask, AsyncSession, CallOptions, Session } from "./session";
export type * from "./types";
