/** @import { ComponentChildren } from "preact" */
import { isServed, session } from "../served.js";

/**
 * Shows a command that writes to a table, with what it needs in order to run, or says why there is none.
 *
 * @param {{ table: string, children: ComponentChildren }} props
 */
export function IfWritable({ table, children }) {
  if (/^\s*https?:/i.test(table)) {
    return (
      <p class="warning" role="note">
        A table that is opened over HTTP is read-only. To apply this, run iceplan rewrite on its folder, its bucket or
        its catalog.
      </p>
    );
  }
  const withheld = isServed({ table }) && session?.withheld?.join(", ");
  return (
    <>
      {children}
      {withheld && (
        <p class="warning" role="note">
          Add {withheld} as you gave it to iceplan view. It may be secret, so this page does not have it.
        </p>
      )}
    </>
  );
}
