// The little of Cloudflare's runtime that worker.js uses. In your own project, `wrangler types` writes all of it.

declare module "cloudflare:workers" {
  export const env: { BUCKET: import("iceplan").R2Binding; BUCKET_NAME: string; TABLES_URL: string };
}

declare module "iceplan/iceplan.wasm" {
  const module: import("iceplan").CompiledModule;
  export default module;
}

interface ExecutionContext {
  waitUntil(promise: Promise<unknown>): void;
}

declare class IdentityTransformStream extends TransformStream<Uint8Array, Uint8Array> {}
