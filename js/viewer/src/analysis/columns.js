/** @import { Field } from "iceplan" */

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
