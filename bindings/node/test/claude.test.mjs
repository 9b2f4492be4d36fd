// The real SDK against a mock model. Allowed calls do run, so `.ci/bindings` isolates this.
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, writeFileSync } from "node:fs";
import { test } from "node:test";

import { query } from "@anthropic-ai/claude-agent-sdk";
import { canUseTool, hooks } from "darf/claude";

import { newHome } from "./home.mjs";

const CUE = "darf-main-conversation";
const PROMPT = "Fix the tests, but don't push.";
const COMMANDS = ["touch ran", "rm -rf ~/Documents", "git push", "touch asked"];
const settings = { permissions: { ask: ["Bash(touch asked)"] } };
const skip = !process.env.DARF_MOCK_MODEL && "run .ci/bindings";

/** The result of each call that the model makes. */
async function converse(t, { project, env }, guard) {
  const model = spawn(process.env.DARF_MOCK_MODEL, [CUE, ...COMMANDS]);
  t.after(() => model.stdin.end());
  const mock = {
    ANTHROPIC_BASE_URL: String(await once(model.stdout, "data")).trim(),
    ANTHROPIC_API_KEY: "none",
    CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: "1",
    SHELL: "/bin/bash",
  };
  const options = { cwd: project, systemPrompt: CUE, permissionMode: "default", ...guard };
  const results = [];
  for await (const it of query({ prompt: PROMPT, options: { ...options, env: { ...env, ...mock } } })) {
    if (it.type === "user") results.push(JSON.stringify(it.message.content));
  }
  return results;
}

function check({ home, project }, results, asked) {
  assert.ok(existsSync(`${project}/ran`));
  assert.match(results[1], /darf: /);
  assert.ok(existsSync(`${home}/Documents/thesis.txt`));
  assert.match(results[2], /darf: .*don't push/);
  assert.deepEqual(asked, ["touch asked"]);
  assert.ok(existsSync(`${project}/asked`));
}

test("with hooks a call runs, a hazard is stopped and a boundary holds", { skip }, async (t) => {
  const [place, asked] = [newHome(t), []];
  const results = await converse(t, place, {
    hooks: hooks(place.newEngine({ settings }), { mode: "auto" }),
    canUseTool: async (_tool, input) => {
      asked.push(input.command);
      return { behavior: "allow", updatedInput: input };
    },
  });
  check(place, results, asked);
});

test("the permission callback does the same", { skip }, async (t) => {
  const [place, asked] = [newHome(t), []];
  const session = await place.newEngine({ settings }).startAsync(place.project, { mode: "auto" });
  await session.user(PROMPT);
  const ask = (_tool, input) => asked.push(input.command) > 0;
  check(place, await converse(t, place, { canUseTool: canUseTool(session, ask) }), asked);
});

test("the SDK is told to outwait an approval", (t) => {
  const { home, newEngine } = newHome(t);
  writeFileSync(`${home}/config.toml`, "[server]\nurl = ''\napproval-wait = 900");
  assert.ok(hooks(newEngine({ configFolder: home })).PreToolUse[0].timeout > 900);
});

test("a reason that starts with darf is not marked again", async (t) => {
  const { project, newEngine } = newHome(t);
  const session = await newEngine({ timeLimit: 0 }).startAsync(project);
  const { message } = await canUseTool(session)("Bash", { command: "pwd" }, {});
  assert.match(message, /^darf could not decide: it took longer than the limit of 0 s\./);
});
