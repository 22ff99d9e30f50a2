#!/usr/bin/env node
// The `mcp-conform` command on npm. It starts the binary from the package for this platform.
//
// `record` stands between a client and its server, so this must be as if it were not there: it
// touches no stream, passes signals on, and ends as the binary did. So it uses the global `process`:
// importing "node:process" opens the three streams, which leaves their pipes non-blocking.

import { spawn } from "node:child_process";
import { createRequire } from "node:module";
import { constants } from "node:os";

/** As the binary exits when nothing could be tested. */
const NOTHING_TESTED = 2;
/** Shells give this plus the number of the signal that ended a process. */
const SIGNALLED = 128;
/** @type {NodeJS.Signals[]} */
const PASSED_ON = ["SIGHUP", "SIGINT", "SIGQUIT", "SIGTERM", "SIGUSR1", "SIGUSR2"];

const isWindows = process.platform === "win32";

/**
 * @param {string} problem
 * @returns {never}
 */
function fail(problem) {
  console.error(`error: ${problem}`);
  process.exit(NOTHING_TESTED);
}

/** @returns {string} */
function findBinary() {
  const require = createRequire(import.meta.url);
  const platform = `${process.platform}-${process.arch}`;
  const name = `mcp-conform-${platform}`;
  try {
    return require.resolve(`${name}/mcp-conform${isWindows ? ".exe" : ""}`);
  } catch {
    if (!(name in require("./package.json").optionalDependencies)) {
      fail(`mcp-conform has no binary for ${platform}; build it with cargo`);
    }
    fail(
      `the package ${name} is not installed; install mcp-conform again, without --omit=optional. ` +
        "On Linux it needs glibc, so on Alpine build it with cargo",
    );
  }
}

/**
 * @param {string} binary
 * @param {string[]} words
 */
function runAsChild(binary, words) {
  // Listening comes first, or an early signal would end this process and leave the binary behind.
  if (isWindows) {
    // Ctrl-C reaches the binary by itself, and `kill` would end it before it wrote its reports.
    process.on("SIGINT", () => {});
  } else {
    for (const signal of PASSED_ON) {
      process.on(signal, () => child.kill(signal));
    }
  }
  const child = spawn(binary, words, { stdio: "inherit" });
  child.on("error", (error) => fail(`cannot start ${binary}: ${error.message}`));
  child.on("exit", (code, signal) => {
    if (signal) {
      process.removeAllListeners(signal);
      process.kill(process.pid, signal);
    }
    process.exit(signal ? SIGNALLED + constants.signals[signal] : code);
  });
}

const binary = findBinary();
const words = process.argv.slice(2);
// From Node 22.15 on, the binary can take the place of this process. Then even SIGKILL reaches it.
const execve = Reflect.get(process, "execve");
if (execve && !isWindows) {
  execve(binary, [binary, ...words], process.env);
} else {
  runAsChild(binary, words);
}
