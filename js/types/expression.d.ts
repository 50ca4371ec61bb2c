/**
 * A row filter, from the builders in `filters` or from a plan. Wherever one is taken, so is SQL-like
 * text such as `"ts >= '2024-01-15' AND region IN ('eu', 'us')"`.
 */
export declare class Expression {
    /**
     * The filter as JSON text, which for one from a plan is the REST catalog's form. It is left as
     * text because `JSON.parse` would round 64-bit literals.
     *
     * @readonly
     */
    readonly json: string;
    /**
     * The filter as SQL-like text, if it came from text or from a plan.
     *
     * @readonly
     */
    readonly text: string;
    /**
     * The filter as a condition for a WHERE clause, if it came from a plan with `includeSql`.
     *
     * @readonly
     */
    readonly sql: string;
    /** Whether this is the constant true. A task with such a residual needs no filtering. */
    get isAlwaysTrue(): boolean;
    /** Returns the text if there is one, and otherwise the JSON. */
    toString(): string;
}
