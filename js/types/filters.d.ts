import { Expression } from "./expression.js";
/**
 * SQL-like text, or an expression.
 */
export type Filter = string | Expression;
/**
 * What a predicate tests: a column's name, with dots for nested fields, or a transform of one.
 */
export type Term = string | Transform;
/**
 * A partition transform of a column.
 */
export type Transform = {
    type: "transform";
    transform: string;
    term: string;
};
/**
 * Strings also spell dates, times, decimals and UUIDs, as they do in text. From 2^53 to 1e38, a
 * `number` may have been rounded, and is refused: use a bigint.
 */
export type Literal = boolean | number | bigint | string | Uint8Array | Date;
/** Matches every row. */
export declare const alwaysTrue: Expression;
/** Matches no row. */
export declare const alwaysFalse: Expression;
/**
 * A filter from SQL-like text.
 *
 * @param {string} text
 */
export declare function where(text: string): Expression;
/**
 * A filter from the REST catalog's JSON form.
 *
 * @param {string | object} json Text, or an object, which may hold bigints.
 */
export declare function filterJSON(json: string | object): Expression;
/** Matches the rows that all filters match. @param {Filter[]} filters */
export declare const and: (...filters: Filter[]) => Expression;
/** Matches the rows that any filter matches. @param {Filter[]} filters */
export declare const or: (...filters: Filter[]) => Expression;
/** Matches the rows that a filter does not. @param {Filter} filter */
export declare const not: (filter: Filter) => Expression;
/** Matches nulls. @param {Term} term */
export declare const isNull: (term: Term) => Expression;
/** Matches every value but null. @param {Term} term */
export declare const notNull: (term: Term) => Expression;
/** Matches NaN. @param {Term} term */
export declare const isNaN: (term: Term) => Expression;
/** Matches every value but NaN. @param {Term} term */
export declare const notNaN: (term: Term) => Expression;
/** Matches `term = value`. */
export declare const equal: (term: Term, value: Literal) => Expression;
/** Matches `term != value`. */
export declare const notEqual: (term: Term, value: Literal) => Expression;
/** Matches `term < value`. */
export declare const lessThan: (term: Term, value: Literal) => Expression;
/** Matches `term <= value`. */
export declare const lessThanOrEqual: (term: Term, value: Literal) => Expression;
/** Matches `term > value`. */
export declare const greaterThan: (term: Term, value: Literal) => Expression;
/** Matches `term >= value`. */
export declare const greaterThanOrEqual: (term: Term, value: Literal) => Expression;
/** Matches strings that have a prefix. */
export declare const startsWith: (term: Term, value: Literal) => Expression;
/** Matches strings that lack a prefix. */
export declare const notStartsWith: (term: Term, value: Literal) => Expression;
/** Matches none of the values. */
export declare const notIn: (term: Term, values: Iterable<Literal>) => Expression;
/** Matches any of the values. */
declare const isIn: (term: Term, values: Iterable<Literal>) => Expression;
export { isIn as in };
/** The years since 1970. @param {string} column */
export declare const year: (column: string) => Transform;
/** The months since 1970. @param {string} column */
export declare const month: (column: string) => Transform;
/** The date. @param {string} column */
export declare const day: (column: string) => Transform;
/** The hours since 1970. @param {string} column */
export declare const hour: (column: string) => Transform;
/** The hash bucket, from 0 to `count - 1`. @type {(column: string, count: number) => Transform} */
export declare const bucket: (column: string, count: number) => Transform;
/** The value cut to a width. @type {(column: string, width: number) => Transform} */
export declare const truncate: (column: string, width: number) => Transform;
