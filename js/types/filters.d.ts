import { Expression } from "./expression.js";
export type Filter = string | Expression;
export type Term = string | Transform;
export type Transform = {
    type: "transform";
    transform: string;
    term: string;
};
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
export declare function fromJSON(json: string | object): Expression;
/** @param {Filter[]} filters */
export declare const and: (...filters: Filter[]) => Expression;
/** @param {Filter[]} filters */
export declare const or: (...filters: Filter[]) => Expression;
/** @param {Filter} filter */
export declare const not: (filter: Filter) => Expression;
/** @type {(term: Term) => Expression} */
export declare const isNull: (term: Term) => Expression;
/** @type {(term: Term) => Expression} */
export declare const notNull: (term: Term) => Expression;
/** @type {(term: Term) => Expression} */
export declare const isNaN: (term: Term) => Expression;
/** @type {(term: Term) => Expression} */
export declare const notNaN: (term: Term) => Expression;
export declare const equal: (term: Term, value: Literal) => Expression;
export declare const notEqual: (term: Term, value: Literal) => Expression;
export declare const lessThan: (term: Term, value: Literal) => Expression;
export declare const lessThanOrEqual: (term: Term, value: Literal) => Expression;
export declare const greaterThan: (term: Term, value: Literal) => Expression;
export declare const greaterThanOrEqual: (term: Term, value: Literal) => Expression;
export declare const startsWith: (term: Term, value: Literal) => Expression;
export declare const notStartsWith: (term: Term, value: Literal) => Expression;
export declare const isIn: (term: Term, values: Iterable<Literal>) => Expression;
export declare const notIn: (term: Term, values: Iterable<Literal>) => Expression;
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
