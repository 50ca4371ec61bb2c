// What differs between Node and the web. The "imports" of package.json choose the implementation.

/**
 * @typedef {object} Platform
 * @property {(source: string | URL) => Promise<Uint8Array>} loadModule
 * @property {(location: string) => string} absolute Completes a location that a person typed.
 * @property {() => Promise<void>} pause Lets timers, messages and I/O run.
 * @property {Record<string, string>} [revalidate] Headers that make a cache ask the server. In a page, they would need CORS.
 * @property {() => number} [freeAddressSpace] In bytes.
 * @property {Inflate} [inflate]
 * @property {(block: Uint8Array) => Promise<Uint8Array>} [deflate]
 * @property {LocalFiles} [local]
 */

/**
 * Inflates raw deflate to at most `limit` bytes. Null leaves the block to the guest.
 *
 * @typedef {(block: Uint8Array, limit: number) => Promise<Uint8Array | null | "too-large">} Inflate
 */

/**
 * @typedef {object} LocalFiles
 * @property {import("../contracts.js").Storage} storage
 * @property {(location: string, mode: "follow" | "entry") => Promise<string | null>} realPath
 * @property {(opened: string, recorded: string) => Promise<"same" | "other" | "unseen">} compare
 * @property {(folder: string | undefined) => Scratch} newScratch
 */

/**
 * The numbered scratch files of one rewrite.
 *
 * @typedef {object} Scratch
 * @property {(run: number, data: Uint8Array) => Promise<void>} append
 * @property {(run: number, offset: number, length: number) => Promise<Uint8Array>} read
 * @property {() => Promise<void>} close
 */

export {};
