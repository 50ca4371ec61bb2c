/** @import { Manifest, PartitionSpec, RewriteResult } from "iceplan" */
/** @import { Column } from "../ui/grid.jsx" */
/** @import { ScreenProps } from "./index.js" */
import { useMemo, useState } from "preact/hooks";
import { joinNames, splitNames } from "../address.js";
import { rewriteCommand } from "../analysis/command.js";
import { Axis, byRange } from "../analysis/ranges.js";
import { branchOf, chooseRef } from "../choice.js";
import { useRequest } from "../client.js";
import { bytes, count, plural } from "../format.js";
import { FilterBox, filterError } from "../ui/filter-box.jsx";
import { Grid } from "../ui/grid.jsx";
import { IfWritable } from "../ui/if-writable.jsx";
import { Stat, Switch } from "../ui/parts.jsx";
import { liveFiles, RangeLegend, rangeColumns } from "../ui/range-columns.jsx";
import { Inline, Loaded } from "../ui/status.jsx";
import { specsOf } from "./specs.js";

const KiB = 1024;
const TARGET_SIZES = [12 * KiB, 64 * KiB, 512 * KiB, 2048 * KiB, 8192 * KiB, 32768 * KiB];

/** @param {ScreenProps} props */
export function Rewrite(props) {
  const { client, table, address } = props;
  const branch = branchOf(table, address.snapshot);
  const request = useRequest(client, "manifests", chooseRef(branch ?? "main"));
  return (
    <>
      {!branch && <p class="warning">A rewrite starts from the head of a branch, so this preview is of main.</p>}
      <Loaded request={request}>
        {(manifests) => <Choices {...props} branch={branch ?? "main"} used={specsOf(table, manifests)} />}
      </Loaded>
    </>
  );
}

/** @param {ScreenProps & { branch: string, used: PartitionSpec[] }} props `used` are the specs that have manifests. */
function Choices({ client, table, address, navigate, branch, used }) {
  /** @param {unknown} id */
  const usedSpec = (id) => used.find(({ specId }) => String(specId) === String(id));
  const shown = usedSpec(address.spec) ?? usedSpec(table.spec.specId) ?? used.at(-1) ?? table.spec;
  const spec = address.spec === "all" && used.length > 1 ? "all" : shown.specId;
  const fields = spec === "all" ? [] : shown.fields.filter(({ transform }) => transform !== "void");
  const sortBy = splitNames(address.sort).filter((name) => fields.some((field) => field.name === name));
  // At the usual size, the whole sample would fit in one manifest.
  const targetSize =
    [0, ...TARGET_SIZES].find((size) => String(size) === address.size) ?? (address.table ? 0 : 12 * KiB);
  const request = useRequest(client, "previewRewrite", { branch, spec, sortBy, targetSize, filter: address.filter });
  const overlapping = useRequest(client, "overlapping", chooseRef(branch));
  const error = filterError(request);
  const specs = { ...Object.fromEntries(used.map(({ specId }) => [specId, `Spec ${specId}`])), all: "All specs" };

  /** @param {string[]} names */
  const setSortBy = (names) => navigate({ sort: joinNames(names) });
  /** @param {string} name */
  const toggle = (name) =>
    setSortBy(sortBy.includes(name) ? sortBy.filter((other) => other !== name) : [...sortBy, name]);
  return (
    <>
      <FilterBox {...{ address, navigate, error }} />
      <div class="row">
        {(used.length > 1 || shown.specId !== table.spec.specId) && (
          <Switch
            label="Partition spec"
            options={used.length > 1 ? specs : { [spec]: `Spec ${spec}` }}
            value={String(spec)}
            onChange={(spec) => navigate({ spec, sort: "" })}
          />
        )}
        <span class="muted">Sort by</span>
        <fieldset class="switch" aria-label="Sort by">
          <button type="button" aria-pressed={sortBy.length === 0} onClick={() => setSortBy([])}>
            Whole partition
          </button>
          {fields.map(({ name }) => (
            <button key={name} type="button" aria-pressed={sortBy.includes(name)} onClick={() => toggle(name)}>
              {sortBy.length > 1 && sortBy.includes(name) && `${sortBy.indexOf(name) + 1}. `}
              {name}
            </button>
          ))}
        </fieldset>
        <label>
          <span class="muted">Manifest size</span>
          <select value={targetSize} onChange={(event) => navigate({ size: event.currentTarget.value })}>
            <option value={0}>the table's target</option>
            {TARGET_SIZES.map((size) => (
              <option key={size} value={size}>
                {bytes(size)}
              </option>
            ))}
          </select>
        </label>
        <RangeLegend />
      </div>
      {request.value && used.length > 0 && (
        <IfWritable table={address.table}>
          <Command
            text={rewriteCommand(address, {
              sortBy,
              targetSize: targetSize ? bytes(targetSize).replace(" ", "") : "",
              branch: branch === "main" ? "" : branch,
              spec: spec === table.spec.specId ? "" : String(spec),
            })}
          />
        </IfWritable>
      )}
      {!error && (
        <Loaded request={request}>
          {(result) => <Preview result={result} spec={shown} overlapping={overlapping} />}
        </Loaded>
      )}
    </>
  );
}

/** @param {{ text: string }} props */
function Command({ text }) {
  const [copied, setCopied] = useState("");
  return (
    <div class="command">
      <span class="muted">The viewer never writes. To apply this:</span>
      <code>{text}</code>
      {navigator.clipboard && (
        <button type="button" onClick={() => navigator.clipboard.writeText(text).then(() => setCopied(text))}>
          {copied === text ? "Copied" : "Copy"}
        </button>
      )}
    </div>
  );
}

/** @param {{ result: RewriteResult & { warnings: string[] }, spec: PartitionSpec, overlapping: import("../client.js").Request<Set<string>> }} props */
function Preview({ result, spec, overlapping }) {
  const { before, after, entries, otherSpecManifests } = result;
  const sides = useMemo(() => {
    /** @param {Manifest[]} manifests */
    const withKept = (manifests) =>
      [...manifests, ...result.keptManifests].filter(({ specId }) => specId === spec.specId);
    const [old, proposed] = [withKept(result.rewrittenManifests), withKept(result.addedManifests)];
    // Both sides share their axes, so that bars compare across them.
    const axes = spec.fields.map((_, index) => new Axis([...old, ...proposed], spec, index));
    return [side("Before", old, axes, overlapping.value), side("After", proposed, axes)];
  }, [result, spec, overlapping.value]);

  return (
    <>
      <dl class="stats">
        <Stat
          label="Manifests that the filter opens"
          value={before.opened === null ? "no filter" : `${count(before.opened)} → ${count(after.opened)}`}
        >
          {before.opened !== null && "of data and of deletes"}
        </Stat>
        <Stat label="Manifests" value={`${count(before.manifests)} → ${count(after.manifests)}`}>
          {otherSpecManifests > 0 && `${count(otherSpecManifests)} of other specs stay`}
        </Stat>
        <Stat label="Their size" value={`${bytes(before.bytes)} → ${bytes(after.bytes)}`} />
        <Stat label="Entries rewritten" value={count(entries)}>
          {entries === 0 &&
            result.mended.length === 0 &&
            before.manifests > 0 &&
            (otherSpecManifests > 0 ? "this spec is already in order" : "already in order")}
        </Stat>
      </dl>
      {result.mended.length > 0 && <p>It would also mend the table's {result.mended.join(" and ")}.</p>}
      {result.warnings.length > 0 && (
        <details class="muted remarks" open={result.warnings.some((warning) => warning.includes("would be refused"))}>
          <summary>{plural(result.warnings.length, "remark")} from the dry run</summary>
          {result.warnings.map((warning) => (
            <p key={warning}>{warning}</p>
          ))}
        </details>
      )}
      <div class="columns fill">
        {sides.map(({ title, rows, columns }) => (
          <section key={title} class="stack">
            <h2>
              {title}{" "}
              <span class="muted">
                {plural(rows.length, "manifest")} of spec {spec.specId}
              </span>{" "}
              {title === "Before" && <Inline request={overlapping} waiting="looking for overlaps…" />}
            </h2>
            <Grid label={title} columns={columns} length={rows.length} rowAt={(index) => rows[index]} />
          </section>
        ))}
      </div>
    </>
  );
}

/**
 * @param {string} title
 * @param {Manifest[]} manifests
 * @param {Axis[]} axes
 * @param {Set<string>} [overlapping]
 */
function side(title, manifests, axes, overlapping) {
  /** @type {Column<Manifest>[]} */
  const columns = [
    ...rangeColumns(axes, overlapping),
    { title: "Files", width: 64, minor: axes.length > 2, kind: "number", cell: liveFiles },
  ];
  return { title, columns, rows: byRange(manifests, axes) };
}
