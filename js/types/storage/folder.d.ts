import type { Storage } from "../contracts.js";
/**
 * Read-only storage for files that a browser holds. Give it for any scheme: under `folder`, the
 * path `events/metadata/v1.metadata.json` is `folder://events/metadata/v1.metadata.json`.
 *
 * @param {Iterable<File | [path: string, content: Blob]>} files Those of an
 *   `<input webkitdirectory>`, or the pairs from `readDroppedFolder`.
 * @returns {Storage}
 */
export declare function folderStorage(files: Iterable<File | [path: string, content: Blob]>): Storage;
/**
 * Gathers the files of a drop, with their paths. Call it from the `drop` handler before any `await`.
 * Data files are passed over, since they are never read.
 *
 * @param {{ items: ArrayLike<{ webkitGetAsEntry(): object | null }> }} drop A `DataTransfer`.
 * @returns {Promise<[path: string, content: File][]>}
 */
export declare function readDroppedFolder(drop: {
    items: ArrayLike<{
        webkitGetAsEntry(): object | null;
    }>;
}): Promise<[path: string, content: File][]>;
