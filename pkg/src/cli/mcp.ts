import type { Command } from "commander";
import { examples } from "./io.js";

export function register(program: Command): void {
  program
    .command("mcp")
    .description("serve verify, repair, gate and policy checks to an MCP client, over standard input and output")
    .addHelpText("after", examples("proviso mcp", "npx @modelcontextprotocol/inspector npx proviso mcp"))
    .action(async () => (await import("./mcp-server.js")).serve(program.version() ?? ""));
}
