/** The addon and the command that were built for this platform. */

import { existsSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";

export type Channel = "event" | "control" | "claude";

export interface Bridge {
  /** Whether an answer may wait for supplied facts, a model or a review server. */
  readonly mayWait: boolean;
  answer(channel: Channel, message: string): string;
  answerAsync(channel: Channel, message: string): Promise<string>;
}

type Oracle = (question: string, slot: { fill(answer: string): void }) => void;

interface Addon {
  Bridge: new (options: string, oracle: Oracle) => Bridge;
}

export function nativeFile(name: string): string {
  const platform = `${process.platform}-${process.arch}`;
  const file = join(__dirname, "..", "native", platform, name);
  if (!existsSync(file)) throw new Error(`this darf package was not built for ${platform}`);
  return file;
}

export function loadAddon(): Addon {
  return createRequire(__filename)(nativeFile("darf.node")) as Addon;
}
