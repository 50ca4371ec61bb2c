/** @import { Wire } from "./wire.js" */
import { IceplanError } from "../errors.js";
import { messageOf, outOfMemory } from "../failures.js";
import { cappedMemory, PAGE_SIZE } from "./memory-import.js";
import { Wasi } from "./wasi.js";
import { decode, newEncoder } from "./wire.js";

const ABI_VERSION = 1;

/** @typedef {{ kind: string, body: Wire, size: number }} Step `size` is that of its encoding. */

/** One copy of the guest, with a memory of its own. */
export class Instance {
  /** False once it has trapped or exited. */
  alive = true;
  /** @type {Wire} */
  #exports;
  #wasi = new Wasi(() => this.#buffer);
  #encode = newEncoder();
  /** @type {number | undefined} */
  #finalSize;

  /** @param {number} cap */
  constructor(cap) {
    this.cap = cap;
  }

  /**
   * @param {WebAssembly.Module} module
   * @param {number} cap The most memory that it may have, in bytes.
   */
  static async start(module, cap) {
    const instance = new Instance(cap);
    let version;
    try {
      const imports = { ...instance.#wasi.importsFor(module), ...cappedMemory(module, cap) };
      instance.#exports = (await WebAssembly.instantiate(module, imports)).exports;
      instance.#limitGrowth();
      instance.#exports._initialize();
      version = instance.#exports.abi_version();
    } catch (error) {
      throw error instanceof RangeError ? refusedBySystem(error) : instance.#die(error);
    }
    if (version !== ABI_VERSION) {
      const message = `the module speaks ABI version ${version}, and this package speaks ${ABI_VERSION}`;
      throw new IceplanError("unsupported", message);
    }
    return instance;
  }

  get size() {
    return this.#finalSize ?? this.#buffer.byteLength;
  }

  /** @returns {ArrayBuffer} */
  get #buffer() {
    return this.#exports.memory.buffer;
  }

  /**
   * Sends a message to an export, and returns the guest's next step.
   *
   * @param {string} name
   * @param {Wire} message
   * @returns {Step}
   */
  send(name, message) {
    const input = this.#encode(message);
    try {
      const address = this.#exports.input(input.length) >>> 0;
      new Uint8Array(this.#buffer, address, input.length).set(input);
      const packed = BigInt.asUintN(64, this.#exports[name](input.length));
      const size = Number(packed & 0xffffffffn);
      // A copy, since the step outlives the next call.
      const [kind, body] = decode(new Uint8Array(this.#buffer, Number(packed >> 32n), size).slice());
      // Only a module that owns its memory, and has no `max_pages`, can get this far.
      if (this.size > this.cap) throw outOfMemory(this.cap);
      return { kind, body, size };
    } catch (error) {
      throw this.#die(error);
    }
  }

  /** This is what caps a module that came compiled, and so owns its memory. */
  #limitGrowth() {
    if (this.size > this.cap) throw outOfMemory(this.cap);
    if (this.#exports.max_pages) this.#exports.max_pages.value = Math.floor(this.cap / PAGE_SIZE);
  }

  /** @param {unknown} cause */
  #die(cause) {
    this.alive = false;
    const { stderr } = this.#wasi;
    if (cause instanceof IceplanError) return cause;
    if (/out of memory|cannot allocate memory/.test(stderr)) return this.#whyOutOfMemory();
    const reason = stderr.split("\n", 1)[0] || messageOf(cause);
    return new IceplanError("internal", `the module stopped: ${reason}`, { cause });
  }

  /** The guest cannot tell who refused it. The cap did, if the system would give all that the cap allows. */
  #whyOutOfMemory() {
    this.#finalSize = this.size;
    try {
      this.#exports.memory.grow(Math.max(0, Math.floor((this.cap - this.size) / PAGE_SIZE)));
      return outOfMemory(this.cap);
    } catch (error) {
      return refusedBySystem(error);
    }
  }
}

/** @param {unknown} cause */
function refusedBySystem(cause) {
  const message =
    `the system refused memory for the module (${messageOf(cause)}). Under a limit on address space (ulimit -v), ` +
    "raise it, or start Node with --disable-wasm-trap-handler, without which each instance reserves 10 GiB";
  return new IceplanError("out-of-memory", message, { details: { limit: "address-space" }, cause });
}
