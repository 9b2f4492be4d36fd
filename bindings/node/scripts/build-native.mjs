// Builds the addon and the command for this platform into `native`. `DARF_PROFILE` names a cargo
// profile other than `release`, and arguments replace cargo's choice of packages.
import { execFileSync } from "node:child_process";
import { copyFileSync, mkdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

const root = fileURLToPath(new URL("..", import.meta.url));
const packages = process.argv.length > 2 ? process.argv.slice(2) : ["-pdarf-node", "-pdarf-cli"];
const profile = process.env.DARF_PROFILE ?? "release";
const output = execFileSync(
  "cargo",
  ["build", ...packages, "--profile", profile, "--message-format", "json-render-diagnostics"],
  { cwd: root, encoding: "utf8", maxBuffer: Infinity, stdio: ["ignore", "pipe", "inherit"] },
);
const artifacts = output.trim().split("\n").map((line) => JSON.parse(line));
const built = (name, kind) =>
  artifacts.find(({ target }) => target?.name === name && target.kind.includes(kind)).filenames[0];

const folder = join(root, "native", `${process.platform}-${process.arch}`);
rmSync(folder, { force: true, recursive: true });
mkdirSync(folder, { recursive: true });
copyFileSync(built("darf_node", "cdylib"), join(folder, "darf.node"));
copyFileSync(built("darf", "bin"), join(folder, "darf"));
