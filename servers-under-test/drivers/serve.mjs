// What the TypeScript drivers share: one request a line in, one reply a line out.
import { createInterface } from "node:readline";

/** @typedef {(params: any, options: { timeout?: number }) => Promise<unknown>} Method */

/** @param {Record<string, Method>} methods */
export async function serve(methods) {
  for await (const line of createInterface({ input: process.stdin })) {
    const { id, method, params: { _meta, ...params } } = JSON.parse(line);
    const reply = await outcome(methods[method], params, _meta?.["mcp-conform/timeoutMs"]);
    console.log(JSON.stringify({ jsonrpc: "2.0", id, ...reply }));
  }
}

/** @type {(method: Method | undefined, params: unknown, timeout?: number) => Promise<object>} */
async function outcome(method, params, timeout) {
  if (!method) return { error: { code: -32601, message: "Method not found" } };
  try {
    return { result: await method(params, { timeout }) };
  } catch (error) {
    const { code, message, data } = /** @type {any} */ (error);
    return { error: { code: Number.isInteger(code) ? code : -32603, message, data } };
  }
}
