/** The engine. */

import { randomUUID } from "node:crypto";
import { resolve } from "node:path";

import type { Facts } from "./facts";
import { expectObject, expectOptions, expectString, Link, link } from "./link";
import { readReply, snakeCase } from "./link";
import { AsyncSession, Session } from "./session";
import type { Answer, Event, Fields, Mode, Tool } from "./types";

export interface EngineOptions {
  /** Replaces the system-wide managed settings file. */
  managedSettings?: string | null;
  /** What a `settings.json` would hold. It applies to every session. */
  settings?: Fields;
  /** Which of Claude Code's settings files are read; all unless given. Managed ones always are. */
  settingSources?: ("user" | "project" | "local")[];
  /** What your own tools do, by name. */
  tools?: Record<string, Tool>;
  /** Answers for the agent's machine, if that is not this one. It needs the async methods. */
  facts?: Facts;
  /** The whole seconds after which a call is denied; 5 unless given. Slow facts need more. */
  timeLimit?: number;
  /** Replaces the home folder that the environment names. */
  home?: string;
  /** Where sessions and the audit log are kept. */
  stateFolder?: string;
  /** Where darf's own configuration is. */
  configFolder?: string;
}

export interface StartOptions {
  /** A new one unless given. A known one resumes that session, with its boundaries. */
  id?: string;
  /** The settings choose one unless it is given. */
  mode?: Mode;
  /** Whether a person can be asked; true unless given. If not, an ask is a deny. */
  interactive?: boolean;
  /** Whether `bypassPermissions` may be entered later. */
  bypassAvailable?: boolean;
  /** Settings for this session, beside the engine's. */
  settings?: Fields;
  /** The sessions whose boundaries carry over. */
  inherit?: string[];
}

function startEvent(project: string, options: StartOptions): Event {
  expectString(project, "the project");
  expectOptions(options, ["id", "mode", "interactive", "bypassAvailable", "settings", "inherit"]);
  const { id = randomUUID(), ...rest } = options;
  return { session: id, event: "start", cwd: resolve(project), ...snakeCase(rest) };
}

/** Decides tool calls. Engines in several workers or processes can serve one session. */
export class Engine {
  readonly [link]: Link;

  constructor(options: EngineOptions = {}) {
    const places = ["managedSettings", "home", "stateFolder", "configFolder"];
    expectOptions(options, [...places, "settings", "settingSources", "tools", "facts", "timeLimit"]);
    const { facts, ...rest } = options;
    if (facts !== undefined) expectString(facts?.home, "`facts.home`");
    this[link] = new Link({ ...snakeCase(rest), agent_home: facts?.home }, facts);
  }

  /** Answers one event of `darf decide`. One that makes no sense is denied with an `error`. */
  handle(event: Event): Answer {
    expectObject(event, "an event");
    return this[link].now("event", event);
  }

  /** As `handle`, on another thread. */
  async handleAsync(event: Event): Promise<Answer> {
    expectObject(event, "an event");
    return this[link].later("event", event);
  }

  /** Starts or resumes a session whose project's root is `project`. */
  start(project: string, options: StartOptions = {}): Session {
    const event = startEvent(project, options);
    return new Session(this[link], event.session, readReply(this.handle(event)));
  }

  /** As `start`, for a session whose methods return promises. */
  async startAsync(project: string, options: StartOptions = {}): Promise<AsyncSession> {
    const event = startEvent(project, options);
    return new AsyncSession(this[link], event.session, readReply(await this.handleAsync(event)));
  }
}
