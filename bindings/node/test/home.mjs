import { execFileSync } from "node:child_process";
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { homedir } from "node:os";

import { Engine } from "darf";

/** A throwaway home with a git project. The temporary folder would count as scratch space. */
export function newHome(test) {
  const home = mkdtempSync(`${homedir()}/darf-test-`);
  test.after(() => rmSync(home, { recursive: true, maxRetries: 5 }));
  const project = `${home}/app`;
  execFileSync("git", ["init", "-q", "-b", "feature/login", project]);
  mkdirSync(`${home}/Documents`);
  writeFileSync(`${home}/Documents/thesis.txt`, "The only copy.");
  const places = { home, managedSettings: `${home}/managed-settings.json` };
  const env = { HOME: home, PATH: process.env.PATH };
  return { home, project, places, env, newEngine: (more) => new Engine({ ...places, ...more }) };
}
