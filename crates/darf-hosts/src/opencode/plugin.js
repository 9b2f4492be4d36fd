// darf's plugin for opencode 1 and 2. `darf install opencode` writes it, and writes it over.
// @ts-check
import { spawn } from "node:child_process";

const COMMAND = "darf hook opencode";

/** @typedef {{ verdict?: string, reason?: string, command?: string, context?: string[], notices?: string[] }} Reply */
/** @typedef {{ type: string, text?: string, synthetic?: boolean }} Part */

/** @type {(payload: object) => Promise<Reply>} A failure is a deny. */
const ask = (payload) =>
  new Promise((resolve) => {
    const child = spawn("/bin/sh", ["-c", COMMAND]);
    let [out, errors] = ["", ""];
    const fail = () => resolve({ verdict: "deny", reason: `darf did not answer. ${errors}` });
    child.stdout.setEncoding("utf8").on("data", (text) => (out += text));
    child.stderr.setEncoding("utf8").on("data", (text) => (errors += text));
    child.stdin.on("error", () => {}).end(JSON.stringify(payload));
    child.on("error", fail).on("close", () => {
      try {
        resolve(JSON.parse(out));
      } catch {
        fail();
      }
    });
  });

/** @type {(parts: Part[]) => string} What was written, without what opencode attached. */
const words = (parts) =>
  parts.flatMap((part) => (part.type === "text" && !part.synthetic ? [part.text] : [])).join("\n");

/** @type {(directory: string, parentOf: (session: string) => Promise<string | undefined>) => Gate} */
const gate = (directory, parentOf) => {
  /** @type {Map<string, string[]>} What each session's agent is told with every request. */
  const told = new Map();
  return {
    told: (session) => (told.get(session) ?? []).map((line) => `darf: ${line}`),
    async send(event, session, fields) {
      const reply = await ask({ event, session, parent: await parentOf(session), directory, ...fields });
      const earlier = event === "prompt" ? [] : (told.get(session) ?? []);
      told.set(session, [...earlier, ...(reply.context ?? [])]);
      if (event === "call" && reply.verdict && reply.verdict !== "allow") throw new Error(`darf: ${reply.reason}`);
      // opencode runs the object that it showed, so it is changed in place.
      if (reply.command && "input" in fields) Object.assign(Object(fields.input), { command: reply.command });
      return reply;
    },
  };
};

/**
 * @typedef {object} Gate
 * @property {(event: string, session: string, fields: object) => Promise<Reply>} send Throws to stop a call.
 * @property {(session: string) => string[]} told
 */

/** @typedef {{ sessionID: string, tool: string, callID: string, args?: unknown }} Call1 */
/**
 * @typedef {object} Client1
 * @property {{ get(request: object): Promise<{ data: { parentID?: string } }> }} session
 * @property {{ showToast(request: object): Promise<unknown> }} tui
 */

/** @param {{ directory: string, client: Client1 }} context */
async function server({ directory, client }) {
  const { send, told } = gate(directory, async (id) => (await client.session.get({ path: { id } })).data.parentID);
  return {
    /** @type {(input: { sessionID: string }, output: { parts: Part[] }) => Promise<void>} */
    "chat.message": async ({ sessionID }, { parts }) => {
      const message = (await send("prompt", sessionID, { text: words(parts) })).notices?.join("\n");
      if (message) client.tui.showToast({ body: { title: "darf", message, variant: "info" } }).catch(() => {});
    },
    /** @type {(input: Call1, output: { args: unknown }) => Promise<Reply>} */
    "tool.execute.before": ({ sessionID, tool, callID }, { args }) =>
      send("call", sessionID, { id: callID, tool, input: args }),
    /** @type {(input: Call1) => Promise<Reply>} */
    "tool.execute.after": ({ sessionID, tool, callID, args }) =>
      send("result", sessionID, { id: callID, tool, input: args }),
    /** @type {(input: { sessionID: string }, output: { text: string }) => Promise<Reply>} */
    "experimental.text.complete": ({ sessionID }, { text }) => send("stop", sessionID, { text }),
    /** @type {(input: { sessionID?: string }, output: { system: string[] }) => Promise<number>} */
    "experimental.chat.system.transform": async ({ sessionID }, { system }) => system.push(...told(sessionID ?? "")),
  };
}

/** @typedef {{ sessionID: string, tool: string, id: string, input: unknown, status?: string }} Call2 */
/** @typedef {{ sessionID: string, prompt: { text: string }, system: Part[] }} Turn2 */
/**
 * @typedef {object} Sessions2
 * @property {(name: string, listener: (event: Turn2) => unknown) => Promise<unknown>} hook
 * @property {(request: object) => Promise<{ parentID?: string }>} get
 * @property {(request: object) => Promise<{ type: string, content?: Part[] }[]>} context
 */
/** @typedef {{ hook(name: string, listener: (event: Call2) => unknown): Promise<unknown> }} Tools2 */

/** @param {{ location?: { directory: string }, session: Sessions2, tool: Tools2 }} context */
async function setup({ location, session, tool: tools }) {
  // opencode 1 calls this too, with other things.
  if (!location) return;
  const { send, told } = gate(location.directory, async (sessionID) => (await session.get({ sessionID })).parentID);
  await tools.hook("execute.before", ({ sessionID, tool, id, input }) => send("call", sessionID, { id, tool, input }));
  await tools.hook("execute.after", ({ sessionID, tool, id, input, status }) =>
    status === "completed" ? send("result", sessionID, { id, tool, input }) : undefined,
  );
  await session.hook("prompt", async ({ sessionID, prompt }) => {
    const last = (await session.context({ sessionID })).findLast(({ type }) => type === "assistant");
    if (last) await send("stop", sessionID, { text: words(last.content ?? []) });
    await send("prompt", sessionID, { text: prompt.text });
  });
  await session.hook("context", ({ sessionID, system }) =>
    system.push(...told(sessionID).map((text) => ({ type: "text", text }))),
  );
}

export default { id: "darf", server, setup };
