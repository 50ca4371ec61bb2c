export * from "./catalog/rest.js";
export * from "./collect.js";
export * from "./contracts.js";
export * from "./errors.js";
export * from "./expression.js";
export * as filters from "./filters.js";
export * from "./inspection.js";
export * from "./model.js";
export * from "./module.js";
export { NAMED_PLACES } from "./policy.js";
export * from "./rewrite.js";
export * from "./runtime.js";
export * from "./scan.js";
export * from "./scan-kinds.js";
export * from "./storage/folder.js";
export * from "./storage/http.js";
export * from "./storage/r2.js";
export * from "./storage/s3.js";
export * from "./table.js";
export * from "./task-json.js";
export * from "./task-kinds.js";
export type Answer = import("./aggregate.js").Answer;
export type Filter = import("./filters.js").Filter;
export type Policy = import("./policy.js").Policy;
/** @typedef {import("./aggregate.js").Answer} Answer */
/** @typedef {import("./filters.js").Filter} Filter */
/** @typedef {import("./policy.js").Policy} Policy */
