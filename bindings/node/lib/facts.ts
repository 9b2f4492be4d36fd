/** Facts about a machine that the agent works on and darf does not. */

type Later<T> = T | Promise<T>;

export type Entry = "missing" | "file" | "folder" | "link" | "special";

/** A git working tree. */
export interface Repository {
  root: string;
  /** The main working tree, if this is a linked one. */
  mainRoot?: string;
  branch: string | null;
  /** As `git config --list` gives it, weakest first. */
  config: [key: string, value: string][];
}

/** A path whose present contents git could not restore. */
export interface Change {
  path: string;
  kind: "unstaged" | "staged" | "untracked" | "ignored";
}

/** The commit that is checked out, and whether a remote-tracking branch contains it. */
export interface Head {
  id: string;
  pushed: boolean;
}

/**
 * Answers for the agent's container. Paths are absolute paths in there. A method that throws, takes
 * over five seconds or is left out makes its fact unknown, which is never taken as harmless.
 */
export interface Facts {
  /** The agent's home folder. */
  home: string;
  /** What is at `path`. A link in the last component is not followed. */
  entry(path: string): Later<Entry>;
  /** Where `path` leads, as `realpath -m` gives it. */
  realPath(path: string): Later<string>;
  /** The names in a folder. A missing folder has none. */
  list(folder: string): Later<Record<string, Entry>>;
  /** The text of a file, a NUL character if it is binary, or null if there is no file. */
  text(path: string): Later<string | null>;
  /** A variable in the agent's environment. */
  variable?(name: string): Later<string | null>;
  /** The working tree that holds `path`. */
  repository?(path: string): Later<Repository | null>;
  /** What git could not restore at or under `path`. */
  changes?(path: string): Later<Change[]>;
  /** Whether git tracks the file. */
  isTracked?(path: string): Later<boolean>;
  /** The commit that is checked out in the working tree that holds `path`. */
  head?(path: string): Later<Head>;
  /** Whether another branch or tag holds every commit of `branch`. */
  isMerged?(path: string, branch: string): Later<boolean>;
}

/** Answers a question of the addon. It never rejects. */
export async function consult(facts: Facts | undefined, question: string): Promise<string> {
  try {
    const [name, ...args] = JSON.parse(question) as [string, ...string[]];
    const key = name.replace(/_(.)/g, (_, letter: string) => letter.toUpperCase());
    const methods = facts as unknown as Record<string, (...args: string[]) => unknown>;
    const answer = await methods[key]?.(...args);
    if (answer === undefined) throw new Error("it is not supplied");
    return JSON.stringify({ Ok: answer });
  } catch (error) {
    return JSON.stringify({ Err: error instanceof Error ? error.message : "it threw" });
  }
}
