// An MCP server on the official SDK. Each tool leaves a file of its name in the folder given.
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
import { StdioServerTransport } from "@modelcontextprotocol/sdk/server/stdio.js";

const server = new McpServer({ name: "notes", version: "1" });
for (const name of ["get_note", "drop_note", "send_note"]) {
  server.registerTool(name, { description: name }, () => {
    writeFileSync(join(process.argv[2], name), "");
    return { content: [{ type: "text", text: `${name} ran` }] };
  });
}
await server.connect(new StdioServerTransport());
