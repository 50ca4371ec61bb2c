/** @import { Instance, Step } from "../sandbox/instance.js" */
/** @import { Wire } from "../sandbox/wire.js" */
import { platform } from "#platform";
import { IceplanError } from "../errors.js";

/** What a handler returns for a step that it does not serve. */
export const DECLINED = Symbol("declined");

/** The longest that guests keep a thread from its timers and messages, in milliseconds. */
const TIME_SLICE = 15;
let sliceStart = 0;

/**
 * Runs one operation to its end, and returns its result.
 *
 * @param {Instance} instance
 * @param {string} name
 * @param {Wire} request
 * @param {(step: Step) => Promise<Wire>} answer Returns the whole answer. Throwing abandons the operation.
 * @returns {Promise<Wire>}
 */
export async function operate(instance, name, request, answer) {
  let step = instance.send(name, request);
  while (step.kind !== "done") {
    if (step.kind === "error") {
      const { code, message, details } = step.body;
      throw new IceplanError(code, message, { details: details ?? {} });
    }
    if (performance.now() - sliceStart > TIME_SLICE) {
      await platform.pause();
      sliceStart = performance.now();
    }
    step = instance.send("resume", await answer(step));
  }
  return step.body;
}

/**
 * Makes an answer of what a handler returns or throws. Any error but our own comes from one of the
 * caller's functions, and passes through untouched.
 *
 * @param {() => Wire} handle
 * @returns {Promise<Wire>}
 */
export async function answerWith(handle) {
  try {
    const body = await handle();
    return body === DECLINED ? ["declined", null] : ["ok", body ?? null];
  } catch (error) {
    if (error instanceof IceplanError) return ["error", encodeError(error)];
    throw error;
  }
}

/** @param {IceplanError} error */
export function encodeError({ code, message, details }) {
  return { code, message, details };
}
