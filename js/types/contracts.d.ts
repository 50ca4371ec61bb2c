/**
 * Reads the files of one or more URL schemes. Paths are whole URLs, exactly as the user or the
 * table wrote them, and have passed the policy.
 *
 * Throw an `IceplanError` with `not-found` only when a file is known to be missing, and with
 * `unauthorized` when credentials are refused. Messages need not name the path.
 */
export type Storage = {
    /**
     *   Gives `length` bytes, and fewer only at the end of the file. A length of 0 asks for the size.
     */
    readRange: (path: string, offset: number, length: number, signal: AbortSignal) => Promise<FileRange>;
    /**
     * Gives the base names of the files directly in a folder. It finds tables without a version hint.
     */
    list?: (folder: string, signal: AbortSignal) => Promise<string[]>;
    /**
     * Makes a file exclusively, atomically and durably, or throws `already-exists`. A store that
     * cannot promise all this must write nothing and throw `unsupported`.
     */
    create?: (path: string, data: Uint8Array, signal: AbortSignal) => Promise<void>;
    /**
     * Creates a file, or swaps its content atomically. It is used for the version hint alone.
     */
    replace?: (path: string, data: Uint8Array, signal: AbortSignal) => Promise<void>;
    /**
     * Removes a file. A missing one may throw `not-found`.
     */
    delete?: (path: string, signal: AbortSignal) => Promise<void>;
};
/**
 * Some bytes, and the whole file's size.
 */
export type FileRange = {
    data: Uint8Array;
    size: number;
};
/**
 * Finds tables by name, and decides their commits.
 */
export type Catalog = {
    /**
     *   Gives the current state of a table such as `db.events`.
     */
    loadTable: (name: string, signal: AbortSignal) => Promise<CatalogTable>;
    /**
     *   Tries a commit once. It must answer `refused` only when the commit is certain not to be
     *   applied, because its files are then deleted. Throwing means `unknown`.
     */
    commit: (name: string, commit: Commit, signal: AbortSignal) => Promise<CommitResult>;
};
/**
 * What a catalog knows of a table.
 */
export type CatalogTable = {
    /**
     * The folder around it is the table's named place.
     */
    metadataLocation: string;
    /**
     * With `pointer`, a commit swaps the catalog's pointer
     * from `baseLocation` to `metadataLocation`. With `updates`, it sends `request`.
     */
    commitStyle: "pointer" | "updates";
    /**
     * The metadata file's JSON, which saves a read.
     */
    metadata?: Uint8Array;
    /**
     * Serves every URL of this table, as with vended credentials.
     */
    storage?: Storage;
    /**
     * Given the store that serves
     * a new file, returns the one to write it with, as when the catalog asks for encryption.
     */
    storageForWriting?: (store: Storage, path: string) => Storage;
    /**
     * The catalog takes no commits, so a rewrite is refused before it writes.
     */
    readOnly?: boolean;
};
/**
 * A change for a catalog to apply.
 */
export type Commit = {
    baseLocation: string;
    metadataLocation: string;
    metadata: Uint8Array;
    /**
     * The JSON of a REST `CommitTableRequest`. Send it as it is:
     * `JSON.parse` would round its snapshot ids.
     */
    request: string;
};
/**
 * How a commit ended.
 */
export type CommitResult = {
    outcome: "committed" | "refused" | "unknown";
    /**
     * With `refused`, the code `conflict` says that a retry may succeed.
     */
    error?: unknown;
    /**
     * The file that the catalog wrote, for `updates`.
     */
    metadataLocation?: string;
};
/**
 * What every method that reads takes.
 */
export type CallOptions = {
    signal?: AbortSignal;
    onProgress?: (progress: Progress) => void;
    /**
     * Told of something odd that did not stop the
     * work. The message may quote the table.
     */
    onWarning?: (message: string) => void;
    /**
     * Told what the call used, however it ended.
     */
    onUsage?: (usage: Usage) => void;
};
/**
 * How far a phase such as `reading manifests` has come. `total` is 0 when unknown.
 */
export type Progress = {
    phase: string;
    done: number;
    total: number;
};
/**
 * What one call used.
 */
export type Usage = {
    /**
     * `open`, `describe`, `plan`, `inspect`, `health`, `verify`, `diff` or `rewrite`.
     */
    operation: string;
    /**
     * In milliseconds.
     */
    duration: number;
    /**
     * How many took part.
     */
    instances: number;
    /**
     * The sum of their sizes.
     */
    memory: number;
    filesRead: number;
    bytesRead: number;
    /**
     * By the host, for the module.
     */
    bytesInflated: number;
    bytesSpilled: number;
    bytesWritten: number;
    /**
     * Tasks, rows, skips, snapshots or manifests.
     */
    results: number;
};
/**
 * Reads the files of one or more URL schemes. Paths are whole URLs, exactly as the user or the
 * table wrote them, and have passed the policy.
 *
 * Throw an `IceplanError` with `not-found` only when a file is known to be missing, and with
 * `unauthorized` when credentials are refused. Messages need not name the path.
 *
 * @typedef {object} Storage
 * @property {(path: string, offset: number, length: number, signal: AbortSignal) => Promise<FileRange>} readRange
 *   Gives `length` bytes, and fewer only at the end of the file. A length of 0 asks for the size.
 * @property {(folder: string, signal: AbortSignal) => Promise<string[]>} [list]
 *   Gives the base names of the files directly in a folder. It finds tables without a version hint.
 * @property {(path: string, data: Uint8Array, signal: AbortSignal) => Promise<void>} [create]
 *   Makes a file exclusively, atomically and durably, or throws `already-exists`. A store that
 *   cannot promise all this must write nothing and throw `unsupported`.
 * @property {(path: string, data: Uint8Array, signal: AbortSignal) => Promise<void>} [replace]
 *   Creates a file, or swaps its content atomically. It is used for the version hint alone.
 * @property {(path: string, signal: AbortSignal) => Promise<void>} [delete]
 *   Removes a file. A missing one may throw `not-found`.
 */
/**
 * Some bytes, and the whole file's size.
 *
 * @typedef {{ data: Uint8Array, size: number }} FileRange
 */
/**
 * Finds tables by name, and decides their commits.
 *
 * @typedef {object} Catalog
 * @property {(name: string, signal: AbortSignal) => Promise<CatalogTable>} loadTable
 *   Gives the current state of a table such as `db.events`.
 * @property {(name: string, commit: Commit, signal: AbortSignal) => Promise<CommitResult>} commit
 *   Tries a commit once. It must answer `refused` only when the commit is certain not to be
 *   applied, because its files are then deleted. Throwing means `unknown`.
 */
/**
 * What a catalog knows of a table.
 *
 * @typedef {object} CatalogTable
 * @property {string} metadataLocation The folder around it is the table's named place.
 * @property {"pointer" | "updates"} commitStyle With `pointer`, a commit swaps the catalog's pointer
 *   from `baseLocation` to `metadataLocation`. With `updates`, it sends `request`.
 * @property {Uint8Array} [metadata] The metadata file's JSON, which saves a read.
 * @property {Storage} [storage] Serves every URL of this table, as with vended credentials.
 * @property {(store: Storage, path: string) => Storage} [storageForWriting] Given the store that serves
 *   a new file, returns the one to write it with, as when the catalog asks for encryption.
 * @property {boolean} [readOnly] The catalog takes no commits, so a rewrite is refused before it writes.
 */
/**
 * A change for a catalog to apply.
 *
 * @typedef {object} Commit
 * @property {string} baseLocation
 * @property {string} metadataLocation
 * @property {Uint8Array} metadata
 * @property {string} request The JSON of a REST `CommitTableRequest`. Send it as it is:
 *   `JSON.parse` would round its snapshot ids.
 */
/**
 * How a commit ended.
 *
 * @typedef {object} CommitResult
 * @property {"committed" | "refused" | "unknown"} outcome
 * @property {unknown} [error] With `refused`, the code `conflict` says that a retry may succeed.
 * @property {string} [metadataLocation] The file that the catalog wrote, for `updates`.
 */
/**
 * What every method that reads takes.
 *
 * @typedef {object} CallOptions
 * @property {AbortSignal} [signal]
 * @property {(progress: Progress) => void} [onProgress]
 * @property {(message: string) => void} [onWarning] Told of something odd that did not stop the
 *   work. The message may quote the table.
 * @property {(usage: Usage) => void} [onUsage] Told what the call used, however it ended.
 */
/**
 * How far a phase such as `reading manifests` has come. `total` is 0 when unknown.
 *
 * @typedef {{ phase: string, done: number, total: number }} Progress
 */
/**
 * What one call used.
 *
 * @typedef {object} Usage
 * @property {string} operation `open`, `describe`, `plan`, `inspect`, `health`, `verify`, `diff` or `rewrite`.
 * @property {number} duration In milliseconds.
 * @property {number} instances How many took part.
 * @property {number} memory The sum of their sizes.
 * @property {number} filesRead
 * @property {number} bytesRead
 * @property {number} bytesInflated By the host, for the module.
 * @property {number} bytesSpilled
 * @property {number} bytesWritten
 * @property {number} results Tasks, rows, skips, snapshots or manifests.
 */
export {};
