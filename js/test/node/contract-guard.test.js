import assert from "node:assert/strict";
import { setImmediate } from "node:timers/promises";
import { IceplanError, Runtime } from "iceplan";
import { Instance } from "../../src/sandbox/instance.js";
import { contract, policyOf } from "../support/contract.js";
import { memoryStorage } from "../support/stores.js";

const METADATA = "mem://t/m/v2.metadata.json";
const FILES = { "mem://t/m/v1.metadata.json": "old", [METADATA]: "old", "mem://t/m/old.avro": "old" };

const mapValues = (object, change) => Object.fromEntries(Object.entries(object).map(([k, v]) => [k, change(v, k)]));

/** Takes an instance's place, plays a case's steps, and notes their answers. */
class ScriptedGuest {
  alive = true;
  size = 0;
  answers = [];

  constructor(c, cancel) {
    this.c = c;
    this.cancel = cancel;
  }

  send(name, message) {
    if (name === "open") return { kind: "done", body: { source: { "metadata-location": METADATA } } };
    const { steps } = this.c;
    if (name === "resume") this.answers.push(summarize(steps[this.answers.length].step[0], message));
    const next = steps[this.answers.length];
    if (!next) return this.#end();
    if (next.cancel) this.cancel();
    const [kind, body] = next.step;
    const withBytes = (key, value) => (key === "data" || key === "metadata" ? Buffer.from(value) : value);
    return { kind, body: JSON.parse(JSON.stringify(body), withBytes) };
  }

  #end() {
    const { end } = this.c;
    if (end === "done") return { kind: "done", body: { before: {}, after: {} } };
    if (end !== "dies") return { kind: "error", body: { code: end, message: "the script's end" } };
    this.alive = false;
    throw new IceplanError("internal", "the module stopped");
  }
}

/** Puts an answer in the words of the cases. */
function summarize(kind, [status, body]) {
  const error = status === "error" ? body : body?.files?.[0].error;
  if (error) return `error ${error.code} ${error.details.limit ?? ""}`.trim();
  if (kind !== "commit" || status !== "ok") return status;
  if (body.conflict) return "conflict";
  return body.outcome === "refused" ? `refused ${body.error.code}` : body.outcome;
}

function faultyStorage(files, faults, cancel, timers) {
  const storage = { ...memoryStorage(files), list: async () => [] };
  return mapValues(storage, (method, name) => async (path, ...rest) => {
    const fault = faults.find((it) => it.verb === name.replace("Range", "") && it.path === path);
    if (!fault) return method(path, ...rest);
    if (fault.cancel) cancel();
    await setImmediate();
    // A second at a time, since one timer may start another.
    for (let second = 0; second < (fault.seconds ?? 0); second++) timers.tick(1000);
    rest.at(-1).throwIfAborted();
    if (!fault.error) return method(path, ...rest);
    if (fault.applied) await method(path, ...rest);
    throw new IceplanError(fault.error, "a fault");
  });
}

function scriptedCatalog({ commits, "moves-to": movesTo = METADATA, "read-only": readOnly }) {
  const locations = [METADATA];
  return {
    loadTable: async () => ({ metadataLocation: locations.shift() ?? movesTo, commitStyle: "pointer", readOnly }),
    async commit() {
      const { outcome, error } = commits.shift();
      return { outcome, error: error && new IceplanError(error, "the catalog's reply") };
    },
  };
}

contract("guard", async (c, t) => {
  const controller = new AbortController();
  const cancel = () => controller.abort();
  const guest = new ScriptedGuest(c, cancel);
  t.mock.method(Instance, "start", async () => guest);
  if (c.faults) t.mock.timers.enable({ apis: ["setTimeout"] });
  t.after(() => t.mock.timers.reset()); // Deno does not.
  const files = new Map(Object.entries(mapValues({ ...FILES, ...c.files }, (text) => Buffer.from(text))));
  const mem = faultyStorage(files, c.faults ?? [], cancel, t.mock.timers);
  const runtime = new Runtime({ storage: { mem } });
  const table = await (c.catalog
    ? runtime.loadTable(scriptedCatalog(c.catalog), "db.t")
    : runtime.openTable("mem://t"));

  const warnings = [];
  const options = { signal: controller.signal, onWarning: (message) => warnings.push(message) };
  const rewrite = table.withPolicy(policyOf(c)).rewriteManifests().stagingLocation("mem://stage");
  const error = await (c["dry-run"] ? rewrite.dryRun(options) : rewrite.execute(options)).then(
    () => undefined,
    (failure) => failure.code ?? failure,
  );

  const answers = c.steps.flatMap(({ answer }) => answer ?? []);
  assert.deepEqual(guest.answers, answers);
  assert.equal(error, c.error);
  const expected = { ...FILES, ...c.files, ...c.written };
  for (const path of c.removed ?? []) delete expected[path];
  const left = mapValues(Object.fromEntries(files), (data) => Buffer.from(data).toString());
  assert.deepEqual(left, expected);
  assert.equal(warnings.length, c.warnings ?? 0, warnings.join("\n"));
});
