/** @import { Storage } from "../contracts.js" */
import { IceplanError } from "../errors.js";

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
export function r2Storage(buckets) {
  const bindings = new Map(Object.entries(buckets));
  if (![...bindings.values()].every((bucket) => typeof bucket?.head === "function") || bindings.size === 0) {
    throw new IceplanError("invalid-argument", "r2Storage takes R2 bindings by bucket name, as in { lake: env.LAKE }");
  }

  /** @param {string} url */
  const locate = (url) => {
    const [, name = "", key = ""] = /^[^:]*:\/\/([^/]*)\/?(.*)$/s.exec(url) ?? [];
    const bucket = bindings.get(name);
    if (!bucket) throw new IceplanError("unsupported", `r2Storage has no binding for the bucket "${name}"`);
    return { bucket, key };
  };

  return {
    async readRange(url, offset, length) {
      const { bucket, key } = locate(url);
      if (length === 0) return { data: new Uint8Array(), size: found(await bucket.head(key)).size };
      try {
        const object = found(await bucket.get(key, { range: { offset, length } }));
        return { data: new Uint8Array(await object.arrayBuffer()), size: object.size };
      } catch (error) {
        if (error instanceof IceplanError) throw error;
        // R2 refuses a range that starts at or after the end.
        const { size } = found(await bucket.head(key));
        if (offset < size) throw error;
        return { data: new Uint8Array(), size };
      }
    },

    async list(url) {
      const { bucket, key } = locate(url);
      const prefix = key && `${key.replace(/\/$/, "")}/`;
      const names = [];
      let cursor;
      do {
        const page = await bucket.list({ prefix, delimiter: "/", cursor });
        for (const object of page.objects) names.push(object.key.slice(prefix.length));
        cursor = page.truncated ? page.cursor : undefined;
      } while (cursor);
      return names.filter(Boolean);
    },
  };
}

/**
 * @template T
 * @param {T | null} object
 */
function found(object) {
  if (!object) throw new IceplanError("not-found", "the bucket has no such object");
  return object;
}
