// An ACP client on the official SDK: `editor.mjs PROMPT COMMAND...`. It switches to auto mode, sends
// the prompt, says yes only to what is called "wanted", and prints what it saw.
import { spawn } from "node:child_process";
import { Readable, Writable } from "node:stream";
import { PROTOCOL_VERSION, client, methods, ndJsonStream } from "@agentclientprotocol/sdk";

const [text, program, ...words] = process.argv.slice(2);
const agent = spawn(program, words, { stdio: ["pipe", "pipe", "inherit"] });
const output = /** @type {ReadableStream<Uint8Array>} */ (Readable.toWeb(agent.stdout));

/** @type {string[]} */
const asked = [];
const modes = await client({ name: "editor" })
  .onNotification(methods.client.session.update, () => {})
  .onRequest(methods.client.session.requestPermission, ({ params }) => {
    const isWanted = JSON.stringify(params.toolCall).includes("wanted");
    asked.push(isWanted ? "yes" : "no");
    const option = params.options.find(({ kind }) => kind === (isWanted ? "allow_once" : "reject_once"));
    return { outcome: { outcome: "selected", optionId: option?.optionId ?? "" } };
  })
  .connectWith(ndJsonStream(Writable.toWeb(agent.stdin), output), async (context) => {
    await context.request(methods.agent.initialize, { protocolVersion: PROTOCOL_VERSION });
    const session = await context.request(methods.agent.session.new, { cwd: process.cwd(), mcpServers: [] });
    const { sessionId } = session;
    await context.request(methods.agent.session.setMode, { sessionId, modeId: "auto" });
    // Some agents end their turn at a rejection.
    for (const said of [text, "Go on.", "Go on.", "Go on."]) {
      await context.request(methods.agent.session.prompt, { sessionId, prompt: [{ type: "text", text: said }] });
    }
    return session.modes?.availableModes.map(({ id }) => id);
  });
agent.stdin.end();
console.log(JSON.stringify({ modes, asked }));
