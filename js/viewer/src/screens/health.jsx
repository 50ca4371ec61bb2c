/** @import { Finding } from "../worker/upkeep.js" */
/** @import { ScreenProps } from "./index.js" */
import { linkTo, linkToRewrite } from "../address.js";
import { rewriteCommand } from "../analysis/command.js";
import { branchOf } from "../choice.js";
import { useRequest } from "../client.js";
import { baseName, count, plural } from "../format.js";
import { IfWritable } from "../ui/if-writable.jsx";
import { Badge, Card } from "../ui/parts.jsx";
import { Loaded } from "../ui/status.jsx";

/** @type {Record<string, [title: string, screen: string]>} */
const CHECKS = {
  "small-manifests": ["Small manifests", "manifests"],
  "overlapping-manifests": ["Overlapping manifests", "manifests"],
  "small-files": ["Small files", "partitions"],
  "delete-build-up": ["Build-up of deletes", "partitions"],
  "dangling-deletes": ["Dangling deletes", "files"],
  "missing-statistics": ["Missing statistics", "files"],
  "long-history": ["Long history", "snapshots"],
  damage: ["Damage", "verify"],
};

/** @param {ScreenProps} props */
export function Health(props) {
  const request = useRequest(props.client, "findings", props.address.snapshot);
  const problems = request.value?.filter(({ severity }) => severity !== "ok").length;
  const aside = problems ? `${plural(problems, "thing")} to look at` : problems === 0 && "nothing to fix";
  return (
    <Card title="Health" aside={aside}>
      <Loaded request={request}>
        {(findings) => (
          <ul class="findings">
            {findings.map((finding) => (
              <Item key={finding.evidence} {...props} finding={finding} />
            ))}
          </ul>
        )}
      </Loaded>
    </Card>
  );
}

/** @param {ScreenProps & { finding: Finding }} props */
function Item({ table, address, finding: { check, severity, evidence, remedy, worst, rewrite } }) {
  const [title, screen] = CHECKS[check] ?? [check, "overview"];
  const fine = severity === "ok";
  const branch = branchOf(table, address.snapshot);
  const command =
    rewrite &&
    branch &&
    rewriteCommand(address, {
      sortBy: rewrite.sort_by ?? [],
      targetSize: "",
      branch: branch === "main" ? "" : branch,
      spec: rewrite.spec_id === table.spec.specId ? "" : String(rewrite.spec_id ?? "all"),
    });
  const namesFiles = check === "overlapping-manifests" || check === "dangling-deletes";
  return (
    <li data-severity={severity}>
      <span role="img" aria-label={fine ? "Fine" : "Problem"}>
        {fine ? "✓" : "!"}
      </span>
      <div>
        <a href={linkTo({ ...address, screen })}>{title}</a>{" "}
        {!fine && <Badge tone={`health-${severity}`}>{severity}</Badge>}
        <p class="muted">{evidence}</p>
        {!fine && (
          <div>
            {command ? (
              <IfWritable table={address.table}>
                Run: <code>{command}</code>
              </IfWritable>
            ) : (
              remedy
            )}{" "}
            {rewrite && branch && (
              <a href={linkToRewrite(address, rewrite.spec_id ?? "all", rewrite.sort_by ?? [])}>Preview it</a>
            )}
          </div>
        )}
        {!fine && worst.length > 0 && (
          <details>
            <summary>The worst</summary>
            {worst.map(({ name, count: n }) => (
              <p key={name}>
                <code>{namesFiles ? baseName(name) : name}</code> <span class="muted">{count(n)}</span>
              </p>
            ))}
          </details>
        )}
      </div>
    </li>
  );
}
