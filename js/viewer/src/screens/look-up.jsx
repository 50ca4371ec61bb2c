/** @import { Found, Question, Verdict } from "../worker/query.js" */
/** @import { ScreenProps } from "./index.js" */
import { linkToFiles } from "../address.js";
import { useRequest } from "../client.js";
import { baseName, plural } from "../format.js";
import { Badge, Card } from "../ui/parts.jsx";
import { Inline, Loaded } from "../ui/status.jsx";

export const RULED_OUT_BY = {
  snapshot: "snapshot",
  manifests: "manifest range",
  partitions: "partition value",
  metrics: "statistics",
};

/** @param {string} text */
export function describeResidual(text) {
  return text === "true" ? "nothing: every row matches" : text;
}

/**
 * Says of the files that the user names why the query reads or skips them.
 *
 * @param {ScreenProps & { question: Question }} props
 */
export function LookUp({ client, address, question }) {
  const request = useRequest(client, "findFiles", { snapshot: question.snapshot, text: address.file });
  return (
    <Card title="Read or skipped" aside={request.value?.more && "More files match. Type more of the path."}>
      <Loaded request={request}>
        {({ files }) => (
          <ul class="verdicts">
            {files.length === 0 && <li class="muted">No file of this snapshot has that in its path.</li>}
            {files.map((file) => (
              <Item key={file.path} {...{ client, address, question, file }} />
            ))}
          </ul>
        )}
      </Loaded>
    </Card>
  );
}

/** @param {Pick<ScreenProps, "client" | "address"> & { question: Question, file: Found }} props */
function Item({ client, address, question, file }) {
  const request = useRequest(client, "explainFile", { ...question, file });
  return (
    <li>
      <a href={linkToFiles(address, { fileSearch: file.path })} title={file.path}>
        <code>{baseName(file.path)}</code>
      </a>
      <p>
        <Inline request={request}>
          {(verdict) => (
            <>
              {verdict.task || verdict.appliesTo ? <Badge tone="added">read</Badge> : <Badge>skipped</Badge>}
              {reasonOf(verdict)}
            </>
          )}
        </Inline>
      </p>
    </li>
  );
}

/** @param {Verdict} verdict */
function reasonOf({ skip, task, appliesTo }) {
  if (task) {
    const deletes = task.deletes > 0 ? ` It takes ${plural(task.deletes, "delete file")}.` : "";
    return `Nothing rules it out.${deletes} Left to the reader: ${describeResidual(task.residual)}.`;
  }
  if (appliesTo) return `It applies to ${plural(appliesTo, "data file")} that the query reads.`;
  if (!skip) return "It applies to no file that the query reads.";
  const cause =
    skip.kind === "manifest"
      ? `Its whole manifest, ${baseName(skip.path)}, is ruled out`
      : `It is ruled out by its ${RULED_OUT_BY[skip.stage]}`;
  const reasons = skip.reasons.map(({ predicate, evidence }) =>
    predicate ? `the query needs ${predicate}, but ${evidence}` : evidence,
  );
  return `${cause}: ${reasons.join("; ")}.`;
}
