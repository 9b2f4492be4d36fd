#!/usr/bin/env node
/** Starts the native command. `darf install` wires that into a host, so no hook starts Node. */

import { spawn } from "node:child_process";
import { constants } from "node:os";

import { nativeFile } from "./native";

const child = spawn(nativeFile("darf"), process.argv.slice(2), { stdio: "inherit" });
for (const signal of ["SIGHUP", "SIGINT", "SIGTERM"] as const) {
  process.on(signal, () => child.kill(signal));
}
child.on("exit", (status, signal) => {
  process.exitCode = signal ? 128 + constants.signals[signal] : (status ?? 1);
});
