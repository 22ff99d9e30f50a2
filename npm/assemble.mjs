// Lays out the npm packages for `npm pack`: node npm/assemble.mjs BINARY FOLDER
//
// FOLDER/launcher is the package `mcp-conform`. FOLDER/binary holds BINARY, which was built for
// this platform. The launcher depends on every platform's package, and npm installs the one that fits.

import { chmodSync, copyFileSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import process from "node:process";
import { fileURLToPath } from "node:url";

/** Those of .github/workflows/release.yml, as Node names them. */
const PLATFORMS = ["darwin-arm64", "darwin-x64", "linux-arm64", "linux-x64", "win32-x64"];
const LICENCES = ["LICENSE-APACHE", "LICENSE-MIT"];
const ROOT = fileURLToPath(new URL("..", import.meta.url));

/**
 * A text field of the `[package]` table of Cargo.toml.
 * @param {string} key
 * @returns {string}
 */
function ofCrate(key) {
  const manifest = readFileSync(join(ROOT, "Cargo.toml"), "utf8");
  const found = manifest.match(new RegExp(`^${key} = "(.*)"$`, "m"));
  if (!found) {
    throw new Error(`Cargo.toml has no ${key}`);
  }
  return found[1];
}

/**
 * @param {string} folder
 * @param {string} program
 * @param {string[]} documents
 * @param {Record<string, unknown>} fields
 */
function layOut(folder, program, documents, fields) {
  mkdirSync(folder, { recursive: true });
  for (const name of documents) {
    copyFileSync(join(ROOT, name), join(folder, name));
  }
  const copy = join(folder, basename(program));
  copyFileSync(program, copy);
  chmodSync(copy, 0o755);
  const manifest = { ...fields, version: ofCrate("version"), license: ofCrate("license") };
  writeFileSync(join(folder, "package.json"), `${JSON.stringify(manifest, null, 2)}\n`);
}

const [binary, folder] = process.argv.slice(2);
if (!folder) {
  console.error("usage: node npm/assemble.mjs BINARY FOLDER");
  process.exit(2);
}
const platform = `${process.platform}-${process.arch}`;
if (!PLATFORMS.includes(platform)) {
  console.error(`the launcher has no place for ${platform}; add it to npm/assemble.mjs`);
  process.exit(2);
}

layOut(join(folder, "binary"), binary, LICENCES, {
  name: `mcp-conform-${platform}`,
  description: `The binary of mcp-conform for ${platform}`,
  os: [process.platform],
  cpu: [process.arch],
  libc: process.platform === "linux" ? ["glibc"] : undefined,
  // Yarn cannot start a program that it keeps in an archive.
  preferUnplugged: true,
});
layOut(join(folder, "launcher"), join(ROOT, "npm/launcher.mjs"), [...LICENCES, "README.md"], {
  name: "mcp-conform",
  description: ofCrate("description"),
  bin: { "mcp-conform": "launcher.mjs" },
  engines: { node: ">=18" },
  optionalDependencies: Object.fromEntries(
    PLATFORMS.map((each) => [`mcp-conform-${each}`, ofCrate("version")]),
  ),
});
