/** @import { Row } from "iceplan" */

/** @type {Record<string, [sign: string, tone: string]>} */
const MARKS = { added: ["+", "added"], dropped: ["−", "dropped"] };

/** @param {{ rows: Row[] }} props Changes to columns or specs, as the module words them. */
export function Evolution({ rows }) {
  return (
    <div class="evolution">
      {rows.map(({ change, name, detail }) => {
        const [sign, tone] = MARKS[String(change)] ?? ["~", "changed"];
        return (
          <code key={`${change} ${name} ${detail}`} class="change" data-tone={tone}>
            {change === "renamed"
              ? `${sign} ${String(detail).replace(/^was /, "")} renamed to ${name}`
              : `${sign} ${name} ${detail}`}
          </code>
        );
      })}
    </div>
  );
}
