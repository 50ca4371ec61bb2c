// The address names the snapshot in view by its id, or as "ref:NAME". Empty is the current one.
// A ref is not turned into its id, since a branch is read with the current schema and a snapshot with its own.

/** @import { Table } from "iceplan" */

const REF = "ref:";

/** @param {string} name */
export function chooseRef(name) {
  return name === "main" ? "" : REF + name;
}

/**
 * @param {string} choice
 * @returns {string | undefined}
 */
export function refName(choice) {
  return choice.startsWith(REF) ? choice.slice(REF.length) : undefined;
}

/**
 * @param {Pick<Table, "refs">} table
 * @param {string} choice
 */
export function refOf({ refs }, choice) {
  return refs.find(({ name }) => name === refName(choice));
}

/**
 * Returns the chosen snapshot's id as text, which is empty for the current one.
 *
 * @param {Pick<Table, "refs">} table
 * @param {string} choice
 */
export function idOf(table, choice) {
  return String(refOf(table, choice)?.snapshotId ?? choice);
}

/**
 * Returns the chosen branch, or nothing for a tag or a snapshot.
 *
 * @param {Pick<Table, "refs">} table
 * @param {string} choice
 */
export function branchOf(table, choice) {
  const ref = refOf(table, choice);
  if (!choice) return "main";
  return ref?.type === "branch" ? ref.name : undefined;
}

/**
 * Points a scan or an inspection at the choice.
 *
 * @template {{ useSnapshot(id: bigint): Reader, useRef(name: string): Reader }} Reader
 * @param {Reader} reader
 * @param {string} choice
 */
export function at(reader, choice) {
  const name = refName(choice);
  if (name !== undefined) return reader.useRef(name);
  return choice ? reader.useSnapshot(BigInt(choice)) : reader;
}
