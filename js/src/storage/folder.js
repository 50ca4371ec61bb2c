/** @import { Storage } from "../contracts.js" */
import { split } from "../call/locations.js";
import { IceplanError } from "../errors.js";

/**
 * Read-only storage for files that a browser holds. Give it for any scheme: under `folder`, the
 * path `events/metadata/v1.metadata.json` is `folder://events/metadata/v1.metadata.json`.
 *
 * @param {Iterable<File | [path: string, content: Blob]>} files Those of an
 *   `<input webkitdirectory>`, or the pairs from `readDroppedFolder`.
 * @returns {Storage}
 */
export function folderStorage(files) {
  const byPath = new Map(
    Array.from(files, (file) => (Array.isArray(file) ? file : [file.webkitRelativePath || file.name, file])),
  );
  /** @param {string} url */
  const pathOf = (url) => url.slice(url.indexOf("://") + 3);
  return {
    async readRange(url, offset, length) {
      const file = byPath.get(pathOf(url));
      if (!file) throw new IceplanError("not-found", "the folder has no such file");
      return { data: new Uint8Array(await file.slice(offset, offset + length).arrayBuffer()), size: file.size };
    },
    async list(url) {
      const wanted = pathOf(url).replace(/\/$/, "");
      const below = [...byPath.keys()].filter((path) => path.startsWith(wanted));
      return below.map(split).flatMap(({ folder, name }) => (folder === wanted ? name : []));
    },
  };
}

/**
 * Gathers the files of a drop, with their paths. Call it from the `drop` handler before any `await`.
 * Data files are passed over, since they are never read.
 *
 * @param {{ items: ArrayLike<{ webkitGetAsEntry(): object | null }> }} drop A `DataTransfer`.
 * @returns {Promise<[path: string, content: File][]>}
 */
export async function readDroppedFolder(drop) {
  const entries = Array.from(drop.items, (item) => /** @type {FileSystemEntry | null} */ (item.webkitGetAsEntry()));
  return (await Promise.all(entries.map(filesBelow))).flat();
}

/**
 * @param {FileSystemEntry | null} entry
 * @returns {Promise<[string, File][]>}
 */
async function filesBelow(entry) {
  if (!entry || /\.(parquet|orc|crc)$/.test(entry.name)) return [];
  if (entry.isFile) {
    const file = await new Promise((resolve, reject) =>
      /** @type {FileSystemFileEntry} */ (entry).file(resolve, reject),
    );
    return [[entry.fullPath.slice(1), file]];
  }
  const reader = /** @type {FileSystemDirectoryEntry} */ (entry).createReader();
  const found = [];
  // Each call gives a hundred entries at most.
  for (;;) {
    /** @type {FileSystemEntry[]} */
    const page = await new Promise((resolve, reject) => reader.readEntries(resolve, reject));
    if (page.length === 0) return found.flat(2);
    found.push(await Promise.all(page.map(filesBelow)));
  }
}
