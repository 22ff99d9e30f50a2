// on-ai-sdk.mjs PROJECT [UPSTREAM]: an agent of the AI SDK, with the tools of the server that UPSTREAM starts.
// Without UPSTREAM it prints the SDK's version.
import fs from "node:fs";
import path from "node:path";
import process from "node:process";
import { pathToFileURL } from "node:url";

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

/**
 * Node looks for packages beside the file that imports them, so such a file is written into the scratch folder.
 * @param {string} modules
 */
async function importerOf(modules) {
  fs.symlinkSync(modules, "node_modules", "junction");
  fs.writeFileSync("importer.mjs", "export default (name) => import(name);");
  return (await import(pathToFileURL("importer.mjs").href)).default;
}

/** @param {string} modules */
async function callTools(modules) {
  const load = await importerOf(modules);
  /** @type {typeof import("ai")} */
  const ai = await load("ai");
  /** @type {typeof import("@ai-sdk/openai")} */
  const { openai } = await load("@ai-sdk/openai");
  /** @type {typeof import("@ai-sdk/mcp")} */
  const { createMCPClient } = await load("@ai-sdk/mcp");
  /** @type {typeof import("@ai-sdk/mcp/mcp-stdio")} */
  const stdio = await load("@ai-sdk/mcp/mcp-stdio");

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
