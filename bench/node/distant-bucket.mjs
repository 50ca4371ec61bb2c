// examples/worker, with a wait before each read from R2. The local R2 is in workerd's own process, which
// would otherwise never be idle, and so never answer the inspector.

import { env } from "cloudflare:workers";

export { default } from "../../examples/worker/worker.js";

const get = env.BUCKET.get.bind(env.BUCKET);
env.BUCKET.get = async (key, options) => {
  await scheduler.wait(50);
  return get(key, options);
};
