// Builders of filters. Put values that others supply in these, and not in text.

import { IceplanError } from "./errors.js";
import { Expression } from "./expression.js";
import { messageOf } from "./failures.js";
import { RawJSON, stringify } from "./json.js";

/**
 * SQL-like text, or an expression.
 *
 * @typedef {string | Expression} Filter
 */

/**
 * What a predicate tests: a column's name, with dots for nested fields, or a transform of one.
 *
 * @typedef {string | Transform} Term
 */

/**
 * A partition transform of a column.
 *
 * @typedef {{ type: "transform", transform: string, term: string }} Transform
 */

/**
 * Strings also spell dates, times, decimals and UUIDs, as they do in text. From 2^53 to 1e38, a
 * `number` may have been rounded, and is refused: use a bigint.
 *
 * @typedef {boolean | number | bigint | string | Uint8Array | Date} Literal
 */

/** A number beyond this can only be meant for a float or a double. */
const LARGEST_DECIMAL = 1e38;

/** @type {WeakMap<Expression, { type: string, children: RawJSON[] }>} */
const junctions = new WeakMap();

/** Matches every row. */
export const alwaysTrue = new Expression("true", "true");

/** Matches no row. */
export const alwaysFalse = new Expression("false", "false");

/**
 * A filter from SQL-like text.
 *
 * @param {string} text
 */
export function where(text) {
  return new Expression(stringify({ type: "sql", text }), text);
}

/**
 * A filter from the REST catalog's JSON form.
 *
 * @param {string | object} json Text, or an object, which may hold bigints.
 */
export function filterJSON(json) {
  if (typeof json !== "string") {
    checkNumbers(json);
    return build(json);
  }
  try {
    // Text that is not one whole value could change the meaning of a filter that it is put in.
    JSON.parse(json);
  } catch (cause) {
    throw new IceplanError("invalid-filter", `a filter is not valid JSON: ${messageOf(cause)}`, { cause });
  }
  return new Expression(json);
}

/** Matches the rows that all filters match. @param {Filter[]} filters */
export const and = (...filters) => connect("and", filters, alwaysTrue);
/** Matches the rows that any filter matches. @param {Filter[]} filters */
export const or = (...filters) => connect("or", filters, alwaysFalse);
/** Matches the rows that a filter does not. @param {Filter} filter */
export const not = (filter) => build({ type: "not", child: node(filter) });

/** Matches nulls. @param {Term} term */
export const isNull = (term) => build({ type: "is-null", term });
/** Matches every value but null. @param {Term} term */
export const notNull = (term) => build({ type: "not-null", term });
/** Matches NaN. @param {Term} term */
// biome-ignore lint/suspicious/noShadowRestrictedNames: It is Iceberg's name, and is reached as `filters.isNaN`.
export const isNaN = (term) => build({ type: "is-nan", term });
/** Matches every value but NaN. @param {Term} term */
export const notNaN = (term) => build({ type: "not-nan", term });

/** Matches `term = value`. */
export const equal = comparison("eq");
/** Matches `term != value`. */
export const notEqual = comparison("not-eq");
/** Matches `term < value`. */
export const lessThan = comparison("lt");
/** Matches `term <= value`. */
export const lessThanOrEqual = comparison("lt-eq");
/** Matches `term > value`. */
export const greaterThan = comparison("gt");
/** Matches `term >= value`. */
export const greaterThanOrEqual = comparison("gt-eq");
/** Matches strings that have a prefix. */
export const startsWith = comparison("starts-with");
/** Matches strings that lack a prefix. */
export const notStartsWith = comparison("not-starts-with");
/** Matches none of the values. */
export const notIn = membership("not-in");
/** Matches any of the values. */
const isIn = membership("in");

export { isIn as in };

/** The years since 1970. @param {string} column */
export const year = (column) => transform("year", column);
/** The months since 1970. @param {string} column */
export const month = (column) => transform("month", column);
/** The date. @param {string} column */
export const day = (column) => transform("day", column);
/** The hours since 1970. @param {string} column */
export const hour = (column) => transform("hour", column);
/** The hash bucket, from 0 to `count - 1`. @type {(column: string, count: number) => Transform} */
export const bucket = (column, count) => transform(`bucket[${count}]`, column);
/** The value cut to a width. @type {(column: string, width: number) => Transform} */
export const truncate = (column, width) => transform(`truncate[${width}]`, column);

/** @type {(name: string, column: string) => Transform} */
const transform = (name, column) => ({ type: "transform", transform: name, term: column });

/** @param {object} json */
function build(json) {
  return new Expression(stringify(json));
}

/** @param {Filter} filter */
function node(filter) {
  return new RawJSON((typeof filter === "string" ? where(filter) : filter).json);
}

/**
 * @param {"and" | "or"} type
 * @param {Filter[]} filters
 * @param {Expression} empty
 */
function connect(type, filters, empty) {
  if (filters.length === 0) return empty;
  // Folding a long list in pairs must not count as deep nesting.
  const children = filters.flatMap((filter) => {
    const junction = typeof filter === "string" ? undefined : junctions.get(filter);
    return junction?.type === type ? junction.children : node(filter);
  });
  const expression = build({ type, children });
  junctions.set(expression, { type, children });
  return expression;
}

/**
 * @param {string} type
 * @returns {(term: Term, value: Literal) => Expression}
 */
function comparison(type) {
  return (term, value) => build({ type, term, value: literal(term, value) });
}

/**
 * @param {string} type
 * @returns {(term: Term, values: Iterable<Literal>) => Expression}
 */
function membership(type) {
  return (term, values) => {
    if (typeof values === "string") throw refusal(term, "the values must be a list, and not one string");
    return build({ type, term, values: Array.from(values, (value) => literal(term, value)) });
  };
}

/**
 * @param {Term} term
 * @param {Literal} value
 */
function literal(term, value) {
  if (value === null || value === undefined) throw refusal(term, `the value is ${value}; use isNull or notNull`);
  if (value instanceof Date) {
    if (Number.isNaN(value.getTime())) throw refusal(term, "the date is invalid");
    return value;
  }
  if (value instanceof Uint8Array) return { type: "literal", "data-type": "binary", value };
  if (typeof value === "object") throw refusal(term, "an object cannot be a value");
  if (mayBeRounded(value)) throw refusal(term, useBigint(value));
  return value;
}

/** @param {unknown} json */
function checkNumbers(json) {
  if (mayBeRounded(json)) throw new IceplanError("invalid-filter", useBigint(json));
  if (typeof json === "object" && json !== null) for (const member of Object.values(json)) checkNumbers(member);
}

/**
 * A rounded long or decimal would prune the wrong files, and only the module knows a column's type.
 * A float column loses nothing: a bigint holds any such number exactly.
 *
 * @param {unknown} value
 */
function mayBeRounded(value) {
  return typeof value === "number" && Math.abs(value) > Number.MAX_SAFE_INTEGER && Math.abs(value) <= LARGEST_DECIMAL;
}

/** @param {unknown} value */
function useBigint(value) {
  return `the number ${value} is too large to be exact; use a bigint, which fits float and double columns too`;
}

/**
 * @param {Term} term
 * @param {string} reason
 */
function refusal(term, reason) {
  const column = typeof term === "string" ? term : term.term;
  return new IceplanError("invalid-filter", `cannot filter on ${column}: ${reason}`);
}
