// The other runtimes and their tools. They have a package of their own, so that users do not download them.

import { execFile } from "node:child_process";
import { fileURLToPath } from "node:url";

export { build } from "esbuild";
export { fetch as fetchWithSockets, Miniflare } from "miniflare";

const QUIET = { DENO_NO_UPDATE_CHECK: "1", DO_NOT_TRACK: "1", BUN_ENABLE_CRASH_REPORTING: "0", NO_COLOR: "1" };

const program = (name) => fileURLToPath(new URL(`node_modules/.bin/${name}`, import.meta.url));
export const DENO = program("deno");
export const BUN = program("bun");

/** Runs a program, and returns whether it succeeded and all that it printed. */
export function run(cwd, path, ...args) {
  const { NODE_TEST_CONTEXT: _, ...env } = { ...process.env, ...QUIET };
  return new Promise((resolve) => {
    execFile(path, args, { cwd, env, maxBuffer: 2 ** 26 }, (error, stdout, stderr) => {
      resolve({ ok: !error, output: (stdout + stderr).trim() || String(error) });
    });
  });
}
