// Writes js/types from the JSDoc in js/src, or with --check, fails if it is out of date.

import { execFileSync } from "node:child_process";
import { existsSync, mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { isDeepStrictEqual } from "node:util";

const root = fileURLToPath(new URL("..", import.meta.url));
const committed = join(root, "types");

/** Returns the declarations that index.d.ts reaches, by their relative paths. */
function publicDeclarations() {
  const folder = mkdtempSync(join(tmpdir(), "iceplan-types-"));
  try {
    const flags = ["--noEmit", "false", "--declaration", "--emitDeclarationOnly", "--outDir", folder];
    execFileSync("tsc", ["--project", root, ...flags], { stdio: "inherit" });
    const reached = new Map([["index.d.ts", ""]]);
    for (const path of reached.keys()) {
      const text = readFileSync(join(folder, path), "utf8");
      reached.set(path, describeTypes(text, readFileSync(join(root, "src", path.replace(/d\.ts$/, "js")), "utf8")));
      for (const [, target] of text.matchAll(/(?:^(?:import|export) .*from |import\()"(\.[^"]*)\.js"/gm)) {
        const next = join(dirname(path), `${target}.d.ts`);
        if (!reached.has(next)) reached.set(next, "");
      }
    }
    return reached;
  } finally {
    rmSync(folder, { recursive: true });
  }
}

/** Gives each type the description that precedes its `@typedef`, which tsc drops. */
function describeTypes(declarations, source) {
  const typedefs = source.matchAll(
    /^\/\*\*\n((?: \* [^@].*\n| \*\n)+) \*\n(?: \* @template.*\n)* \* @typedef \{.*\} (\w+)$/gm,
  );
  const descriptions = new Map(Array.from(typedefs, ([, description, name]) => [name, `/**\n${description} */\n`]));
  return declarations.replace(/^export type (\w+)/gm, (line, name) => (descriptions.get(name) ?? "") + line);
}

function committedDeclarations() {
  const paths = existsSync(committed) ? readdirSync(committed, { recursive: true }) : [];
  const files = paths.filter((path) => path.endsWith(".d.ts"));
  return new Map(files.map((path) => [path, readFileSync(join(committed, path), "utf8")]));
}

const declarations = publicDeclarations();
if (!process.argv.includes("--check")) {
  rmSync(committed, { recursive: true, force: true });
  for (const [path, text] of declarations) {
    mkdirSync(dirname(join(committed, path)), { recursive: true });
    writeFileSync(join(committed, path), text);
  }
} else if (!isDeepStrictEqual(declarations, committedDeclarations())) {
  console.error("js/types is out of date: run `npm run types`");
  process.exitCode = 1;
}
