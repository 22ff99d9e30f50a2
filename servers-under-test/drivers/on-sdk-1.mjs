// on-sdk-1.mjs UPSTREAM: the driver of the TypeScript SDK 1.
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { StreamableHTTPClientTransport } from "@modelcontextprotocol/sdk/client/streamableHttp.js";
import { serve } from "./serve.mjs";

const upstream = process.argv[2];
const transport = upstream.startsWith("http://")
  ? new StreamableHTTPClientTransport(new URL(upstream))
  : new StdioClientTransport({ command: upstream });
const client = new Client({ name: "ts-sdk-1", version: "1" });
await client.connect(transport);

// This SDK leaves the pages to the application.
async function listTools() {
  let page = await client.listTools();
  const tools = [...page.tools];
  while (page.nextCursor !== undefined) {
    page = await client.listTools({ cursor: page.nextCursor });
    tools.push(...page.tools);
  }
  return { tools };
}

await serve({
  "tools/list": listTools,
  "tools/call": (params, options) => client.callTool(params, undefined, options),
  "resources/read": (params) => client.readResource(params),
  "prompts/get": (params) => client.getPrompt(params),
});
if (transport instanceof StreamableHTTPClientTransport) {
  await transport.terminateSession().catch(console.error);
}
await client.close();
