import type { Storage } from "../contracts.js";
/**
 * What is used of a Cloudflare Worker's `R2Bucket`.
 */
export type R2Binding = {
    head: (key: string) => Promise<{
        size: number;
    } | null>;
    get: (key: string, options: {
        range: {
            offset: number;
            length: number;
        };
    }) => Promise<{
        size: number;
        arrayBuffer(): Promise<ArrayBuffer>;
    } | null>;
    list: (options: {
        prefix: string;
        delimiter: string;
        cursor?: string;
    }) => Promise<{
        objects: {
            key: string;
        }[];
        truncated: boolean;
        cursor?: string;
    }>;
};
/**
 * What is used of a Cloudflare Worker's `R2Bucket`.
 *
 * @typedef {object} R2Binding
 * @property {(key: string) => Promise<{ size: number } | null>} head
 * @property {(key: string, options: { range: { offset: number, length: number } }) => Promise<{ size: number, arrayBuffer(): Promise<ArrayBuffer> } | null>} get
 * @property {(options: { prefix: string, delimiter: string, cursor?: string }) => Promise<{ objects: { key: string }[], truncated: boolean, cursor?: string }>} list
 */
/**
 * Read-only storage for the R2 bindings of a Cloudflare Worker. Give it for the scheme that the
 * tables record, which is usually `s3`.
 *
 * @param {Record<string, R2Binding>} buckets By the name that URLs give each: with `{ lake: env.LAKE }`,
 *   `s3://lake/db/events` is `db/events` in that binding.
 * @returns {Storage}
 */
export declare function r2Storage(buckets: Record<string, R2Binding>): Storage;
