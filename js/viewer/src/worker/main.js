// Answers the page's requests. A message without a method cancels the request with its id.

import { IceplanError } from "iceplan";
import { methods } from "./methods.js";

/** @type {Map<number, AbortController>} */
const running = new Map();

addEventListener("message", async ({ data: { id, method, input } }) => {
  if (!method) return running.get(id)?.abort();
  const controller = new AbortController();
  running.set(id, controller);
  try {
    const value = await methods[/** @type {keyof typeof methods} */ (method)](/** @type {never} */ (input), {
      signal: controller.signal,
      onProgress: (progress) => postMessage({ id, progress }),
      onWarning: (warning) => postMessage({ id, warning }),
    });
    postMessage({ id, value });
  } catch (error) {
    const { code, message, details } =
      error instanceof IceplanError ? error : new IceplanError("internal", String(error));
    postMessage({ id, error: { code, message, details } });
  } finally {
    running.delete(id);
  }
});
