// on-sdk-2.mjs UPSTREAM: the driver of the TypeScript SDK 2.
import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { serve } from "./serve.mjs";

const upstream = process.argv[2];
const transport = upstream.startsWith("http://")
  ? new StreamableHTTPClientTransport(new URL(upstream))
  : new StdioClientTransport({ command: upstream });
const client = new Client(
  { name: "ts-sdk-2", version: "2" },
  // With a handler for list changes, it subscribes to them.
  { versionNegotiation: { mode: "auto" }, listChanged: { tools: { onChanged() {} } } },
);
await client.connect(transport);

await serve({
  "tools/list": () => client.listTools(),
  "tools/call": (params, options) => client.callTool(params, options),
  "resources/read": (params) => client.readResource(params),
  "prompts/get": (params) => client.getPrompt(params),
});
if (transport instanceof StreamableHTTPClientTransport) {
  await transport.terminateSession().catch(console.error);
}
await client.close();
