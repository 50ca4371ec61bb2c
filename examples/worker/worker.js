// A Cloudflare Worker that answers GET /r2/TABLE?filter=TEXT and GET /http/TABLE?filter=TEXT with a
// line of JSON for each task.

/** @import { ScanTask } from "iceplan" */
import { env } from "cloudflare:workers";
import { IceplanError, Runtime, r2Storage, stringifyTask } from "iceplan";
import module from "iceplan/iceplan.wasm";

const MiB = 2 ** 20;
const CHUNK_SIZE = 64 * 1024;
/** @type {Record<string, string>} */
const ROOTS = { r2: `s3://${env.BUCKET_NAME}`, http: env.TABLES_URL };
/** @type {Record<string, number>} */
const STATUSES = { "invalid-argument": 400, "invalid-filter": 400, denied: 403, "not-found": 404, timeout: 504 };

// Requests share the Worker's 128 MB, so they take turns on one instance.
const runtime = new Runtime({
  module,
  storage: { s3: r2Storage({ [env.BUCKET_NAME]: env.BUCKET }) },
  instances: 1,
  policy: {
    readable: Object.values(ROOTS),
    memory: 48 * MiB,
    bufferSize: 8 * MiB,
    blockSize: 8 * MiB,
    metadataSize: 8 * MiB,
    // Without a timer, Cloudflare takes a request that waits for its turn to be hung.
    timeout: 60_000,
  },
});

export default {
  /**
   * @param {Request} request
   * @param {unknown} _env
   * @param {ExecutionContext} context
   */
  fetch(request, _env, context) {
    const response = plan(new URL(request.url), request.signal, context).catch(refusal);
    // If the client leaves, the call must still end, or it would keep the instance.
    context.waitUntil(response);
    return response;
  },
};

/**
 * @param {URL} url
 * @param {AbortSignal} signal
 * @param {ExecutionContext} context
 */
async function plan(url, signal, context) {
  const [, source, path] = /^\/(r2|http)\/(.+)$/.exec(url.pathname) ?? [];
  if (!source) return new Response("Ask for /r2/TABLE or /http/TABLE.\n", { status: 404 });

  const table = await runtime.openTable(`${ROOTS[source]}/${path}`, { signal });
  const scan = table.newScan().filter(url.searchParams.get("filter") ?? "true");
  await scan.resolve({ signal }); // Finds a bad filter while the status can still say so.

  const tasks = scan.planFiles({ signal, onUsage: (usage) => console.log(JSON.stringify(usage)) });
  // Unlike a TransformStream, this one fails a write once the client has left.
  const { readable, writable } = new IdentityTransformStream();
  context.waitUntil(ReadableStream.from(lines(tasks)).pipeTo(writable));
  return new Response(readable, { headers: { "content-type": "application/jsonl" } });
}

/**
 * The last line says whether the plan is whole, since damage can come to light after some tasks.
 *
 * @param {AsyncIterable<ScanTask>} tasks
 */
async function* lines(tasks) {
  const encoder = new TextEncoder();
  let text = "";
  try {
    for await (const task of tasks) {
      text += `${stringifyTask(task)}\n`;
      if (text.length < CHUNK_SIZE) continue;
      yield encoder.encode(text);
      text = "";
    }
    text += '{"done":true}\n';
  } catch (error) {
    text += `${JSON.stringify(describe(error))}\n`;
  }
  yield encoder.encode(text);
}

/** @param {unknown} error */
function refusal(error) {
  const described = describe(error);
  return Response.json(described, { status: STATUSES[described.error] ?? 502 });
}

/** @param {unknown} error */
function describe(error) {
  if (!(error instanceof IceplanError)) throw error;
  return { error: error.code, message: error.message };
}
