// on-ai-sdk.mjs PROJECT [UPSTREAM]: an agent of the AI SDK, with the tools of the server that UPSTREAM starts.
// Without UPSTREAM it prints the SDK's version.
import fs from "node:fs";
import path from "node:path";
import process from "node:process";
import { fileURLToPath } from "node:url";

const MOST_STEPS = 100_000;
const PACKAGES = ["ai", "@ai-sdk/mcp", "@ai-sdk/openai"];
const [project, upstream] = process.argv.slice(2);

// The node_modules in or above the project, or else one whose .bin is on PATH.
function findModules() {
  const candidates = [];
  for (let folder = project, last; folder !== last; last = folder, folder = path.dirname(folder)) {
    candidates.push(path.join(folder, "node_modules"));
  }
  candidates.push(...(process.env.PATH ?? "").split(path.delimiter).map((folder) => path.dirname(folder)));
  return candidates.find((folder) => PACKAGES.every((name) => fs.existsSync(path.join(folder, name))));
}

/** @param {string} modules */
async function callTools(modules) {
  // Node looks for packages beside the file that imports them, and this one is in a scratch folder.
  fs.symlinkSync(modules, fileURLToPath(import.meta.resolve("./node_modules")), "junction");
  const ai = await import("ai");
  const { openai } = await import("@ai-sdk/openai");
  const { createMCPClient } = await import("@ai-sdk/mcp");
  const stdio = await import("@ai-sdk/mcp/mcp-stdio");

  const client = await createMCPClient({ transport: new stdio.Experimental_StdioMCPTransport({ command: upstream }) });
  try {
    await ai.generateText({
      model: openai("gpt-4.1"),
      prompt: "Call the tools.",
      // The two packages each bring their own copy of the type of a tool.
      tools: /** @type {import("ai").ToolSet} */ (await client.tools()),
      stopWhen: ai.stepCountIs(MOST_STEPS),
    });
  } finally {
    await client.close();
  }
}

const modules = findModules();
if (!modules) {
  process.stderr.write(`no node_modules in or above ${project} has ${PACKAGES.join(", ")}\n`);
  process.exitCode = 1;
} else if (upstream) {
  await callTools(modules);
} else {
  process.stdout.write(JSON.parse(fs.readFileSync(path.join(modules, "ai", "package.json"), "utf8")).version);
}
