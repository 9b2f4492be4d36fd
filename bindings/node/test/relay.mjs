// Answers lines of `[home, event]`, for the comparison with `darf decide`.
import { Engine } from "darf";

let rest = "";
for await (const chunk of process.stdin.setEncoding("utf8")) {
  const lines = (rest + chunk).split("\n");
  rest = lines.pop();
  for (const [home, event] of lines.map((line) => JSON.parse(line))) {
    process.env.HOME = home;
    const engine = new Engine({ managedSettings: `${home}/managed-settings.json` });
    console.log(JSON.stringify(engine.handle(event)));
  }
}
