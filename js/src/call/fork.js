/** @import { Instance, Step } from "../sandbox/instance.js" */
/** @import { Wire } from "../sandbox/wire.js" */
/** @import { Call } from "./call.js" */
import { IceplanError } from "../errors.js";
import { Condition } from "./concurrency.js";
import { answerWith, DECLINED, operate } from "./operation.js";
import { Scope } from "./scope.js";

const QUEUED_KINDS = new Set(["tasks", "skips", "warning", "partial"]);

/** @typedef {{ work: Uint8Array, steps: Step[], ended: boolean, error?: unknown }} Shard */

/**
 * Runs the shards of a scan on several instances, and merges their steps in shard order.
 *
 * The instances share one thread. The gain is that while one waits for a store or for the native
 * inflater, which has threads of its own, another plans.
 */
export class Fork {
  #call;
  #deliver;
  #scope = new Scope();
  #progress = new Condition();
  /** @type {Shard[]} */
  #shards = [];
  /** @type {Promise<void>[]} */
  #lanes = [];
  /** The shard that `join` reads from. */
  #head = 0;
  /** The shard that a lane takes next. */
  #next = 0;
  #queuedBytes = 0;

  /**
   * @param {Call} call
   * @param {(step: Step) => Promise<unknown>} deliver Handles a step as if the operation had sent it.
   */
  constructor(call, deliver) {
    this.#call = call;
    this.#deliver = deliver;
  }

  /** @param {{ context: Uint8Array, shards: { work: Uint8Array, paths: string[] }[] }} offer */
  async start({ context, shards }) {
    await this.end();
    const { files, policy, scope } = this.#call;
    this.#scope = new Scope().follow(scope.signal);
    const paths = shards.flatMap((shard) => shard.paths ?? []);
    files.readAhead(paths, this.#scope);

    // Waiting for an instance while holding one could deadlock the pool.
    const lanes = Math.min(policy.workers, shards.length, this.#call.context.pool.free);
    if (lanes < 2) return DECLINED;
    this.#shards = shards.map(({ work }) => ({ work, steps: [], ended: false }));
    this.#head = this.#next = this.#queuedBytes = 0;
    this.#lanes = Array.from({ length: lanes }, () => this.#lane(context));
    return null;
  }

  /** Passes on the shards' steps up to the next `partial`, and returns its body. */
  async join() {
    for (let shard = this.#shards[this.#head]; shard; shard = this.#shards[this.#head]) {
      const step = shard.steps.shift();
      if (step) {
        this.#queuedBytes -= step.size;
        this.#progress.notify();
        if (step.kind === "partial") return step.body;
        await this.#deliver(step);
      } else if ("error" in shard) {
        throw shard.error;
      } else if (shard.ended) {
        this.#head++;
        this.#progress.notify();
      } else {
        await this.#scope.wait(this.#progress.changed());
      }
    }
    throw new IceplanError("internal", "the module joined with no shard left");
  }

  /** Stops the lanes and the reading ahead, and waits until the instances are back. */
  async end() {
    this.#scope.close();
    await Promise.all(this.#lanes);
  }

  /** @param {Uint8Array} context */
  async #lane(context) {
    let shard = this.#shards[this.#next++];
    try {
      await this.#call.withInstance(this.#scope, async (instance) => {
        // The instance keeps the context after its first shard.
        for (let first = true; shard; first = false) {
          await this.#run(instance, shard, first ? context : undefined);
          shard = this.#shards[this.#next++];
        }
      });
    } catch (error) {
      // Earlier shards still finish, so the error that `join` meets is the first in order.
      if (shard) shard.error = error;
      this.#next = this.#shards.length;
      this.#progress.notify();
    }
  }

  /**
   * @param {Instance} instance
   * @param {Shard} shard
   * @param {Uint8Array | undefined} context
   */
  async #run(instance, shard, context) {
    const request = { limits: this.#call.limits, context, work: shard.work };
    await operate(instance, "run_shard", request, async (step) => {
      const answer = await answerWith(() =>
        QUEUED_KINDS.has(step.kind) ? this.#queue(shard, step) : this.#call.serve(step, this.#scope),
      );
      this.#scope.check();
      return answer;
    });
    shard.ended = true;
    this.#progress.notify();
  }

  /**
   * @param {Shard} shard
   * @param {Step} step
   * @returns {Promise<Wire>}
   */
  async #queue(shard, step) {
    shard.steps.push(step);
    this.#queuedBytes += step.size;
    this.#progress.notify();
    // A shard that `join` is waiting for must go on, however much the others have queued.
    const awaited = () => shard === this.#shards[this.#head] && shard.steps.length === 0;
    while (this.#queuedBytes > this.#call.policy.bufferSize / 2 && !awaited()) {
      await this.#scope.wait(this.#progress.changed());
    }
  }
}
