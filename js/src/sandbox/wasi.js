const OK = 0;
const EBADF = 8;
const STDERR = 2;
const STDERR_KEPT = 4096;

/** The little of WASI that the Go runtime needs: no files, arguments or environment. */
export class Wasi {
  /** The start of what the guest wrote to descriptor 2, which says why it died. */
  stderr = "";
  #memory;

  /** @param {() => ArrayBuffer} memory Called each time, because growth replaces the buffer. */
  constructor(memory) {
    this.#memory = memory;
  }

  /**
   * @param {WebAssembly.Module} module
   * @returns {WebAssembly.Imports}
   */
  importsFor(module) {
    const calls = this.#calls();
    const wanted = WebAssembly.Module.imports(module).filter(({ kind }) => kind === "function");
    const given = wanted.map(({ name }) => [name, calls[name] ?? (() => EBADF)]);
    return { wasi_snapshot_preview1: Object.fromEntries(given) };
  }

  /** @returns {Record<string, (...args: number[]) => number>} */
  #calls() {
    const view = () => new DataView(this.#memory());
    /** @type {(count: number, size: number) => number} */
    const none = (count, size) => {
      view().setUint32(count >>> 0, 0, true);
      view().setUint32(size >>> 0, 0, true);
      return OK;
    };
    let now = 0n;
    return {
      args_sizes_get: none,
      environ_sizes_get: none,
      args_get: () => OK,
      environ_get: () => OK,
      sched_yield: () => OK,
      poll_oneoff: () => OK,
      clock_time_get: (_clock, _precision, result) => {
        // Browsers coarsen their clock, and Go's must advance.
        const real = BigInt(Math.round(performance.now() * 1e6));
        now = real > now ? real : now + 1n;
        view().setBigUint64(result >>> 0, now, true);
        return OK;
      },
      random_get: (address, length) => {
        crypto.getRandomValues(new Uint8Array(this.#memory(), address >>> 0, length));
        return OK;
      },
      fd_write: (descriptor, vectors, count, result) => {
        let written = 0;
        for (let i = 0; i < count; i++) {
          const address = view().getUint32((vectors >>> 0) + 8 * i, true);
          const length = view().getUint32((vectors >>> 0) + 8 * i + 4, true);
          if (descriptor === STDERR) this.#keep(address, length);
          written += length;
        }
        view().setUint32(result >>> 0, written, true);
        return OK;
      },
      proc_exit: (status) => {
        throw new Error(`exit status ${status}`);
      },
    };
  }

  /**
   * @param {number} address
   * @param {number} length
   */
  #keep(address, length) {
    const kept = Math.min(length, STDERR_KEPT - this.stderr.length);
    if (kept > 0) this.stderr += new TextDecoder().decode(new Uint8Array(this.#memory(), address, kept));
  }
}
