/** @import { Entry } from "./survey.js" */

/** The gravest first. */
export const STATES = ["failed", "high", "medium", "low", "ok", "waiting"];

/** @param {Entry} entry */
export function stateOf({ checkup, error }) {
  if (error) return "failed";
  return checkup ? (checkup.findings[0]?.severity ?? "ok") : "waiting";
}

/** The first order of the list, and so the order in which tables are checked. */
export const { compare: compareNames } = new Intl.Collator("en", { numeric: true });

/** Each order but that by name puts the highest value first. */
const VALUES = {
  health: (/** @type {Entry} */ entry) => (stateOf(entry) === "waiting" ? undefined : -STATES.indexOf(stateOf(entry))),
  files: (/** @type {Entry} */ { checkup }) => checkup?.files,
  bytes: (/** @type {Entry} */ { checkup }) => checkup?.bytes,
  committed: (/** @type {Entry} */ { checkup }) => checkup?.committed,
};

/** @typedef {{ by: "name" | keyof typeof VALUES, reversed: boolean }} Order */

/**
 * @param {string} text From the page's address, such as `files:reversed`.
 * @returns {Order}
 */
export function parseOrder(text) {
  const [by = "", direction] = text.split(":");
  return {
    by: Object.hasOwn(VALUES, by) ? /** @type {Order["by"]} */ (by) : "name",
    reversed: direction === "reversed",
  };
}

/**
 * Keeps the tables that have every word of a search in their name, state or findings, and sorts them.
 * Unknown values come last either way.
 *
 * @param {Entry[]} entries
 * @param {string} search
 * @param {Order} order
 * @param {(name: string) => string} [label] The name as it is shown.
 */
export function arrange(entries, search, { by, reversed }, label = (name) => name) {
  const words = search.toLowerCase().split(/\s+/);
  /** @param {Entry} entry */
  const matches = (entry) => {
    const checks = entry.checkup?.findings.map(({ check }) => check) ?? [];
    const text = [label(entry.name), stateOf(entry), ...checks].join(" ").toLowerCase();
    return words.every((word) => text.includes(word));
  };
  const sign = reversed ? -1 : 1;
  return entries.filter(matches).sort((a, b) => {
    const byName = compareNames(a.name, b.name);
    if (by === "name") return sign * byName;
    const [x, y] = [VALUES[by](a), VALUES[by](b)];
    if (x === undefined || y === undefined) return Number(x === undefined) - Number(y === undefined) || byName;
    return sign * (y - x) || byName;
  });
}
