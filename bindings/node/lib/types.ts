/** The values that the engine takes and gives. */

export type Mode = "default" | "acceptEdits" | "plan" | "auto" | "dontAsk" | "bypassPermissions";
export type Verdict = "allow" | "ask" | "deny";
export type Step =
  | "error"
  | "deny-rule"
  | "boundary"
  | "ask-rule"
  | "critical"
  | "bypass"
  | "protected"
  | "allow-rule"
  | "mode"
  | "review"
  | "approval"
  | "fallback"
  | "prompt";

/** A tool's input, or what a `settings.json` would hold. */
export type Fields = Record<string, unknown>;

/**
 * What a tool of your own does: what a program and its arguments would, or one of Claude Code's
 * tools. In the strings, `{name}` is a field of the tool's input.
 */
export type Tool = { runs: string[] } | { like: string; input: Fields };

/** The verdict on a call, with its grounds. */
export interface Decision {
  /** The call's id, for `ran` and `answer`. */
  id: string;
  verdict: Verdict;
  step: Step;
  /** What decided and what to do next, for the person and the agent. */
  reason: string;
  hazard?: string;
  rule?: { text: string; scope: string; file: string | null; line: number };
  /** The part of the command that decided, as offsets in its UTF-8 bytes. */
  span?: { start: number; end: number };
}

/** The answer to an event that is not a call. */
export interface Reply {
  /** Lines to show to the person. */
  notices: string[];
  /** Lines to add to the agent's context. */
  context: string[];
  /** The session's mode, after an event that may change it. */
  mode?: Mode;
}

/** Something that the person has forbidden. */
export interface Boundary {
  id: number;
  words: string;
}

/** An event of `darf decide`. */
export interface Event {
  session: string;
  event: string;
  [field: string]: unknown;
}

/** A reply of `darf decide`. An event that makes no sense is denied with an `error`. */
export type Answer = Partial<Omit<Decision, "id"> & Reply> & { error?: string };
