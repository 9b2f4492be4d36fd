// Prints the median time of a call in microseconds: `call.mjs HOME COMMAND...`.
import assert from "node:assert/strict";
import { performance } from "node:perf_hooks";

import { Engine } from "darf";

const ROUNDS = 500;

const [home, ...commands] = process.argv.slice(2);
const engine = new Engine({ home, managedSettings: `${home}/managed-settings.json` });
const session = engine.start(`${home}/app`, { mode: "auto" });
const times = Array(ROUNDS).fill(commands).flat().map((command) => {
  const began = performance.now();
  assert.notEqual(session.bash(command).step, "error");
  return performance.now() - began;
});
times.sort((a, b) => a - b);
console.log(Math.round(times[times.length >> 1] * 1000));
