import assert from "node:assert/strict";
import { execFileSync, spawnSync } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { createRequire } from "node:module";
import { dirname } from "node:path";
import { test } from "node:test";
import { setTimeout } from "node:timers/promises";
import { Worker } from "node:worker_threads";

import { Engine } from "darf";

import { newHome } from "./home.mjs";

const require = createRequire(import.meta.url);
const root = dirname(require.resolve("darf/package.json"));

function container(script) {
  return {
    home: "/home/agent",
    entry: (path) => ({ "/app": "folder", "/app/tidy.sh": "file" })[path] ?? "missing",
    realPath: (path) => path,
    list: (folder) => (folder === "/app" ? { "tidy.sh": "file" } : {}),
    text: (path) => (path === "/app/tidy.sh" ? script() : null),
  };
}

test("the README's example prints what it says", (t) => {
  const { project, env } = newHome(t);
  const [, code] = /```js\n(.*?)```/s.exec(readFileSync(`${root}/README.md`, "utf8"));
  const input = code.replace('"darf"', JSON.stringify(require.resolve("darf")));
  const output = execFileSync(process.execPath, ["--input-type=module"], { cwd: project, env, input });
  assert.equal(String(output), "allow\ndeny\n");
});

test("CommonJS and ES modules get the same engine", () => {
  assert.equal(require("darf").Engine, Engine);
});

test("handle takes and returns the events of decide", async (t) => {
  const { project, newEngine } = newHome(t);
  const engine = newEngine();
  assert.deepEqual(engine.handle({ session: "s", event: "start", cwd: project }), { mode: "auto" });
  const call = { session: "s", event: "call", tool: "Bash", input: { command: "ls" } };
  assert.equal(engine.handle(call).verdict, "allow");
  assert.deepEqual(await engine.handleAsync(call), engine.handle(call));
  const nonsense = engine.handle({ session: "s", event: "dance" });
  assert.equal(nonsense.verdict, "deny");
  assert.match(nonsense.error, /dance/);
});

test("a boundary outlives the engine until it is lifted", (t) => {
  const { project, newEngine } = newHome(t);
  newEngine().start(project, { mode: "auto", id: "s" }).user("Don't commit.");
  const session = newEngine().start(project, { mode: "auto", id: "s" });
  assert.equal(session.bash("git commit -m x").step, "boundary");
  const [{ id, words }] = session.boundaries();
  assert.ok(session.compact().context[0].includes(words));
  assert.deepEqual([session.lift(id), session.lift(id)], [true, false]);
  assert.equal(session.bash("git commit -m x").verdict, "allow");
});

test("policy, tools and state can be given in code", (t) => {
  const { home, project, newEngine } = newHome(t);
  mkdirSync(`${home}/.claude`);
  writeFileSync(`${home}/.claude/settings.json`, '{"permissions": {"deny": ["Bash(ls)"]}}');
  const stateFolder = `${home}/state`;
  assert.equal(newEngine({ stateFolder }).start(project).bash("ls").verdict, "deny");
  const session = newEngine({
    settings: { permissions: { deny: ["Edit(LICENSE)"] } },
    settingSources: [],
    stateFolder,
    tools: { removeFile: { runs: ["rm", "--", "{filePath}"] } },
  }).start(project);
  assert.equal(session.bash("ls").verdict, "allow");
  assert.equal(session.call("removeFile", { filePath: "LICENSE" }).rule.text, "Edit(LICENSE)");
  assert.ok(!existsSync(`${home}/.local`));
});

for (const [script, verdict] of [
  [() => setTimeout(5, "echo tidy"), "allow"],
  [() => "git push --force origin main", "deny"],
  [() => Promise.reject(new Error("the container is gone")), "ask"],
  [() => undefined, "ask"],
]) {
  test(`a script whose text comes from ${script} gets ${verdict}`, async (t) => {
    const engine = newHome(t).newEngine({ facts: container(script) });
    const session = await engine.startAsync("/app", { mode: "auto" });
    assert.equal((await session.bash("sh tidy.sh")).verdict, verdict);
  });
}

for (const [misuse, name, message] of [
  [(make) => make().handle("ls"), "TypeError", /an event must be an object/],
  [(make) => make({ stateFolder: 3 }), "TypeError", /invalid state folder/],
  [(make) => make({ setings: {} }), "TypeError", /no option `setings`/],
  [(make) => make({ tools: { x: { run: [] } } }), "TypeError", /a tool needs `runs`/],
  [(make) => make({ facts: {} }), "TypeError", /facts.home/],
  [(make) => make({ facts: container() }).start("/app"), "TypeError", /startAsync/],
  [(make) => make().start("/app", { mode: "fast" }), "Error", /fast/],
  [(make) => make().start("/app").bash(["ls"]), "TypeError", /a command must be a string/],
]) {
  test(`${misuse} throws with the cause`, (t) => {
    assert.throws(() => misuse(newHome(t).newEngine), { name, message });
  });
}

test("the events of an async session keep their order", async (t) => {
  const { project, newEngine } = newHome(t);
  const session = await newEngine().startAsync(project, { mode: "auto" });
  const commit = () => session.bash("git commit -m x");
  const [before, , after] = await Promise.all([commit(), session.user("Don't commit."), commit()]);
  assert.deepEqual([before.verdict, after.verdict], ["allow", "deny"]);
});

test("the event loop runs while a model reviews", async (t) => {
  const { home, project, newEngine } = newHome(t);
  let asked = 0;
  // The model is on this event loop, so it can only be asked if the loop is free.
  const model = createServer((_request, response) => {
    asked += 1;
    response.writeHead(400, { connection: "close" }).end();
  }).listen(0, "127.0.0.1");
  t.after(() => model.close());
  await once(model, "listening");
  const url = `http://127.0.0.1:${model.address().port}`;
  writeFileSync(`${home}/config.toml`, `[model]\napi = "openai"\nurl = "${url}"\nname = "mock"`);
  const engine = newEngine({ configFolder: home });
  assert.throws(() => engine.start(project), /startAsync/);
  const session = await engine.startAsync(project, { mode: "auto" });
  const { verdict } = await session.bash("frobnicate --all");
  assert.ok(asked > 0);
  assert.notEqual(verdict, "allow");
});

test("only a plain yes permits an asked call", async (t) => {
  const { project, newEngine } = newHome(t);
  const session = await newEngine().startAsync(project, { mode: "default" });
  const permit = async (ask) => (await session.permit("Bash", { command: "touch a" }, ask)).verdict;
  const verdicts = await Promise.all([undefined, async () => true, () => "no"].map(permit));
  assert.deepEqual(verdicts, ["deny", "allow", "deny"]);
});

test("a worker survives deep nesting, and can be ended in the middle of a call", async (t) => {
  const { places } = newHome(t);
  const code = `
    const { parentPort, workerData: { entry, places } } = require("node:worker_threads");
    const { Engine } = require(entry);
    const command = "echo $(".repeat(190) + "rm -rf ~" + ")".repeat(190);
    const { verdict } = new Engine(places).start("/app", { mode: "auto" }).bash(command);
    const entryOf = () => new Promise(() => parentPort.postMessage(verdict));
    new Engine({ ...places, facts: { home: "/home/agent", entry: entryOf } }).startAsync("/app");`;
  const workerData = { entry: require.resolve("darf"), places };
  const worker = new Worker(code, { eval: true, workerData, resourceLimits: { stackSizeMb: 1 } });
  const [verdict] = await once(worker, "message");
  assert.notEqual(verdict, "allow");
  await worker.terminate();
  await setTimeout(100);
});

test("the command passes its status on, and installs a lasting copy of the native one", (t) => {
  const { home, project, places, env } = newHome(t);
  const darf = (...words) => {
    const args = [`${root}/dist/command.js`, ...words, "--managed-settings", places.managedSettings];
    return spawnSync(process.execPath, args, { cwd: project, env }).status;
  };
  assert.deepEqual([darf("check", "--mode=default", "touch a"), darf("install", "claude-code")], [3, 0]);
  const { hooks } = JSON.parse(readFileSync(`${home}/.claude/settings.json`, "utf8"));
  const [, wired] = /^'(.*?)' hook/.exec(hooks.PreToolUse[0].hooks[0].command);
  if (root.includes("node_modules")) assert.equal(wired, `${home}/.local/share/darf/darf`);
  assert.notEqual(readFileSync(wired).subarray(0, 2).toString(), "#!");
  const { version } = require("darf/package.json");
  assert.equal(String(execFileSync(wired, ["--version"])), `darf ${version}\n`);
});
