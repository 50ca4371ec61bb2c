/** @import { Output } from "../client.js" */
/** @import { Column } from "../ui/grid.jsx" */
/** @import { Defect } from "../worker/upkeep.js" */
/** @import { ScreenProps } from "./index.js" */
import { linkTo, rowIn } from "../address.js";
import { useRequest } from "../client.js";
import { causeFirst, count } from "../format.js";
import { Grid } from "../ui/grid.jsx";
import { Badge, Facts, FileName } from "../ui/parts.jsx";
import { Empty, Loaded } from "../ui/status.jsx";

/** @type {Record<string, [tone: string, verdict: string]>} */
const SEVERITIES = {
  ok: ["added", "No damage"],
  harmless: ["plain", "No damage"],
  suspect: ["doubt", "Something is suspect"],
  "not-checked": ["doubt", "Not everything could be checked"],
  damage: ["dropped", "Damage was found"],
};

/** @type {Column<Defect>[]} */
const COLUMNS = [
  { title: "Severity", width: 105, cell: ({ severity }) => <Badge tone={SEVERITIES[severity]?.[0]}>{severity}</Badge> },
  { title: "Kind", spare: true, width: 130, minor: true, cell: ({ kind }) => kind },
  {
    title: "File",
    spare: true,
    width: 220,
    wraps: true,
    kind: "code",
    cell: ({ path }) => <FileName path={path ?? ""} />,
  },
  { title: "Problem", width: 300, grows: true, wraps: true, cell: ({ message }) => causeFirst(message) },
];

/** @param {ScreenProps} props */
export function Verify(props) {
  const { address, navigate } = props;
  /**
   * @param {"allSnapshots" | "dataFiles"} name
   * @param {string} text
   */
  const option = (name, text) => (
    <label>
      <input
        type="checkbox"
        checked={Boolean(address[name])}
        onChange={(event) =>
          navigate({ [name]: event.currentTarget.checked ? "yes" : "", verify: "", problemRow: "" }, "replace")
        }
      />
      {text}
    </label>
  );
  // Each click counts up, so that it runs anew.
  const run = () => navigate({ verify: String((Number(address.verify) || 0) + 1), problemRow: "" }, "replace");
  return (
    <>
      <div class="row">
        <button type="button" class="primary" onClick={run}>
          {address.verify ? "Verify again" : "Verify now"}
        </button>
        {option("allSnapshots", "Every snapshot")}
        {option("dataFiles", "Check that data files exist")}
        {address.dataFiles && <span class="muted">A copy of the metadata alone lacks them all.</span>}
      </div>
      {address.verify ? (
        <Run key={`${address.verify} ${address.snapshot}`} {...props} />
      ) : (
        <Empty>Verification reads every entry of every manifest, and lists what is wrong. It changes nothing.</Empty>
      )}
    </>
  );
}

/** @param {ScreenProps} props */
function Run({ client, address, navigate }) {
  const scope = { allSnapshots: Boolean(address.allSnapshots), dataFiles: Boolean(address.dataFiles) };
  const request = useRequest(client, "verify", { snapshot: address.snapshot, ...scope });
  return <Loaded request={request}>{(result) => <Result {...result} {...{ address, navigate }} />}</Loaded>;
}

/** @param {Output<"verify"> & Pick<ScreenProps, "address" | "navigate">} props */
function Result({ verdict, defects, omitted, address, navigate }) {
  const [tone, title] = SEVERITIES[verdict?.severity ?? ""] ?? [];
  const whole = verdict?.severity === "damage" ? verdict.snapshot_id : null;
  return (
    <>
      <section class="card verdict" data-tone={tone}>
        <h2>{title}</h2>
        <p>{verdict?.message}</p>
        {whole !== null && (
          <a href={linkTo({ ...address, screen: "snapshots", commit: String(whole) })}>
            Show the newest whole snapshot
          </a>
        )}
      </section>
      {defects.length > 0 && (
        <Grid
          label="Problems"
          columns={COLUMNS}
          length={defects.length}
          rowAt={(index) => defects[index]}
          details={details}
          choice={{
            ...rowIn({ address, navigate }, "problemRow"),
            index: defects[Number(address.problemRow) - 1] ? Number(address.problemRow) - 1 : -1,
            keyOf: (_, index) => String(index + 1),
          }}
        />
      )}
      {omitted > 0 && <p class="muted">{count(omitted)} more are not listed.</p>}
    </>
  );
}

/** @param {Defect} defect */
function details({ severity, kind, path, message, snapshot_id, recount_mends }) {
  return (
    <>
      <h2>
        {kind}: {severity}
      </h2>
      <p>{message}</p>
      <Facts
        pairs={[
          ["Path", path],
          ["First found in", snapshot_id?.toString()],
          ["Remedy", recount_mends && "iceplan rewrite --recount"],
        ]}
      />
    </>
  );
}
