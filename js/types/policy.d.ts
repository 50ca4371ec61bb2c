/**
 * Stands, in `readable` and `writable`, for the places that the caller or the catalog named, and
 * never for one that a table names.
 */
export declare const NAMED_PLACES = "<named places>";
/**
 * What each call may touch and use. A refusal names the limit that was passed. Zero means the
 * default.
 */
export type Policy = {
    /**
     * The paths and URLs below which files may be read. The list is
     * complete, even when it is empty. Default: `[NAMED_PLACES]`.
     */
    readable?: string[];
    /**
     * Where a rewrite may create files, which must be readable too.
     * Default: `[NAMED_PLACES]`.
     */
    writable?: string[];
    /**
     * Refuses every rewrite except a dry run.
     */
    readOnly?: boolean;
    /**
     * Replaces prefixes of recorded metadata
     * paths. It takes effect when a table is opened or refreshed.
     */
    pathMap?: {
        from: string;
        to: string;
    }[];
    /**
     * Milliseconds for a call, with the time that the caller spends on a
     * stream's results. Default: none.
     */
    timeout?: number;
    /**
     * How many instances a large scan interleaves on the calling thread,
     * so that reading and inflating overlap with planning. Default: 3.
     */
    workers?: number;
    /**
     * Caps each instance, in bytes. Default: 512 MiB.
     */
    memory?: number;
    /**
     * Bounds the files read ahead and the results queued. Default: 64 MiB.
     */
    bufferSize?: number;
    /**
     * Bounds table metadata JSON, after gunzip. Default: 256 MiB.
     */
    metadataSize?: number;
    /**
     * Bounds one inflated Avro block. Default: 128 MiB.
     */
    blockSize?: number;
    /**
     * Bounds the depth of JSON, types and filters. Default: 200.
     */
    nesting?: number;
    /**
     * Bounds `Usage.filesRead`. Default: none.
     */
    maxFilesRead?: number;
    /**
     * Bounds `Usage.bytesRead`. Default: none.
     */
    maxBytesRead?: number;
    /**
     * Bounds `Usage.bytesInflated`. Default: none.
     */
    maxBytesInflated?: number;
    /**
     * Bounds `Usage.bytesSpilled`. Default: none.
     */
    maxBytesSpilled?: number;
    /**
     * Bounds `Usage.results`. Default: none.
     */
    maxResults?: number;
};
