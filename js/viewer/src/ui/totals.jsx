/** @import { Client, Output } from "../client.js" */
/** @import { ListName } from "../worker/lists.js" */
import { useState } from "preact/hooks";
import { bytes, plural } from "../format.js";

/**
 * Sums up the rows that a list shows, and saves them as CSV.
 *
 * @param {{ client: Client, list: ListName, summary: Output<"summary">, tableName: string }} props
 */
export function Totals({ client, list, summary: { length, totals }, tableName }) {
  const [failure, setFailure] = useState("");
  const save = () =>
    client.request("csv", list, ({ value, error }) => {
      setFailure(error?.message ?? "");
      if (value) download(value, `${tableName}-${list.kind}.csv`);
    });
  const parts = [
    list.kind === "partitions" && plural(length, "partition"),
    plural(totals.files, "data file"),
    plural(totals.rows, "row"),
    `${bytes(totals.size)} of data`,
    plural(totals.deleteFiles, "delete file"),
  ];
  return (
    <div class="row">
      <span class="totals">{parts.filter(Boolean).join(" · ")}</span>
      {failure && (
        <span class="failed" role="alert">
          {failure}
        </span>
      )}
      <button type="button" class="push" onClick={save}>
        Export CSV
      </button>
    </div>
  );
}

/**
 * @param {Blob} content
 * @param {string} name
 */
function download(content, name) {
  const href = URL.createObjectURL(content);
  Object.assign(document.createElement("a"), { href, download: name }).click();
  // The browser reads it after this task has ended.
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}
