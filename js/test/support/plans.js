import { collect } from "iceplan";

/** Returns each data file with its delete files, in an order that a rewrite cannot change. */
export async function contents(scan) {
  const tasks = await collect(scan.planFiles());
  return tasks.map(({ file, deletes }) => [file.path, ...deletes.map(({ path }) => path).sort()].join(" ")).sort();
}
