import { once } from "node:events";
import { readFile } from "node:fs/promises";
import { createServer } from "node:http";
import { extname, join } from "node:path";

const TYPES = { ".html": "text/html", ".js": "text/javascript", ".css": "text/css", ".svg": "image/svg+xml" };

/** Serves on a free loopback port. */
export async function listen(handle) {
  const server = createServer(handle).listen(0, "127.0.0.1");
  await once(server, "listening");
  return { origin: `http://127.0.0.1:${server.address().port}`, close: () => server.close().closeAllConnections() };
}

/** Serves for the length of a test, and returns the origin. */
export async function serve(t, handle) {
  const { origin, close } = await listen(handle);
  t.after(close);
  return origin;
}

/** Returns a handler for the files below a folder. */
export function staticFiles(folder, { ranges = true, headers = {} } = {}) {
  return async (request, response) => {
    const path = new URL(request.url, "http://localhost").pathname.replace(/\/$/, "/index.html");
    const data = await readFile(join(folder, path)).catch(() => null);
    if (!data) return response.writeHead(404, headers).end();
    const type = { "content-type": TYPES[extname(path)] ?? "application/octet-stream" };
    sendRange(response, data, ranges && request.headers.range, { ...type, ...headers });
  };
}

export function sendRange(response, data, range, headers = {}) {
  if (!range) return response.writeHead(200, headers).end(data);
  const [first, last] = range.match(/\d+/g).map(Number);
  if (first >= data.length) {
    return response.writeHead(416, { ...headers, "content-range": `bytes */${data.length}` }).end();
  }
  const part = data.subarray(first, last + 1);
  const contentRange = `bytes ${first}-${first + part.length - 1}/${data.length}`;
  response.writeHead(206, { ...headers, "content-range": contentRange }).end(part);
}
