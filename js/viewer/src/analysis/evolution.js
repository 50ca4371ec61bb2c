/** @import { Field, Schema } from "iceplan" */

/** @typedef {Field & { path: string, depth: number }} Column */

/**
 * Lists fields depth first, with their dotted names.
 *
 * @param {Field[]} fields
 * @param {Column} [parent]
 * @returns {Column[]}
 */
export function flatten(fields, parent) {
  return fields.flatMap((field) => {
    const column = {
      ...field,
      path: parent ? `${parent.path}.${field.name}` : field.name,
      depth: (parent?.depth ?? -1) + 1,
    };
    return [column, ...flatten(field.fields, column)];
  });
}

/**
 * Says what changed between two schemas. Columns are matched by id, so a rename is not a drop.
 *
 * @param {Schema} before
 * @param {Schema} after
 * @returns {{ kind: "added" | "dropped" | "changed", text: string }[]}
 */
export function schemaChanges(before, after) {
  const old = new Map(flatten(before.fields).map((column) => [column.id, column]));
  /** @type {ReturnType<typeof schemaChanges>} */
  const changes = [];
  for (const { id, path, name, type, required } of flatten(after.fields)) {
    const was = old.get(id);
    old.delete(id);
    if (!was) {
      changes.push({ kind: "added", text: `${path} ${type}` });
      continue;
    }
    if (was.name !== name) changes.push({ kind: "changed", text: `${was.path} → ${path}` });
    if (was.type !== type) changes.push({ kind: "changed", text: `${path}: ${was.type} → ${type}` });
    if (was.required !== required)
      changes.push({ kind: "changed", text: `${path}: now ${required ? "required" : "optional"}` });
  }
  for (const { path } of old.values()) changes.push({ kind: "dropped", text: path });
  return changes;
}
