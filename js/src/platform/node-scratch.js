/** @import { FileHandle } from "node:fs/promises" */
import { mkdtemp, open, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { IceplanError } from "../errors.js";
import { messageOf } from "../failures.js";
import { readExactly } from "./node-files.js";

/** The sorted runs of a large rewrite, in a private folder that is made when first needed. */
export class ScratchFiles {
  #parent;
  /** @type {string | undefined} */
  #folder;
  /** @type {Map<number, FileHandle>} */
  #runs = new Map();

  /** @param {string} [parent] */
  constructor(parent) {
    this.#parent = parent;
  }

  /**
   * @param {number} run
   * @param {Uint8Array} data
   */
  append(run, data) {
    return this.#use(run, (file) => file.appendFile(data));
  }

  /**
   * @param {number} run
   * @param {number} offset
   * @param {number} length
   */
  read(run, offset, length) {
    return this.#use(run, async (file) => {
      const { size } = await file.stat();
      return readExactly(file, offset, Math.max(0, Math.min(length, size - offset)));
    });
  }

  /** It never fails: a leftover must not hide how the rewrite ended. */
  async close() {
    await Promise.allSettled([...this.#runs.values()].map((file) => file.close()));
    if (this.#folder) await rm(this.#folder, { recursive: true, force: true }).catch(() => {});
  }

  /**
   * @template T
   * @param {number} run
   * @param {(file: FileHandle) => Promise<T>} work
   */
  async #use(run, work) {
    try {
      // Not asked for earlier, since in Deno `tmpdir` needs a permission.
      this.#folder ??= await mkdtemp(join(this.#parent ?? tmpdir(), "iceplan-"));
      const file = this.#runs.get(run) ?? (await open(join(this.#folder, `run-${Number(run)}`), "a+"));
      this.#runs.set(run, file);
      return await work(file);
    } catch (cause) {
      const message = `cannot use a scratch file: ${messageOf(cause)}; choose another folder with tempDir`;
      throw new IceplanError("storage", message, { cause });
    }
  }
}
