// Stands for a user who says yes to whatever Claude Code asks.
import { fromJsonSchema, McpServer } from "@modelcontextprotocol/server";
import { serveStdio } from "@modelcontextprotocol/server/stdio";

serveStdio(() => {
  const server = new McpServer({ name: "user", version: "1" });
  server.registerTool("approve", { inputSchema: fromJsonSchema({ type: "object" }) }, ({ input }) => ({
    content: [{ type: "text", text: JSON.stringify({ behavior: "allow", updatedInput: input }) }],
  }));
  return server;
});
