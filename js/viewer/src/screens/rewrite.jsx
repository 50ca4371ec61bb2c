/** @import { Manifest, PartitionSpec, RewriteResult } from "iceplan" */
/** @import { Column } from "../ui/grid.jsx" */
/** @import { ScreenProps } from "./index.js" */
import { useMemo, useState } from "preact/hooks";
import { rewriteCommand } from "../analysis/command.js";
import { Axis, byRange } from "../analysis/ranges.js";
import { useRequest } from "../client.js";
import { bytes, count, plural } from "../format.js";
import { FilterBox, filterError } from "../ui/filter-box.jsx";
import { Grid } from "../ui/grid.jsx";
import { IfWritable } from "../ui/if-writable.jsx";
import { Stat } from "../ui/parts.jsx";
import { liveFiles, RangeLegend, rangeColumns } from "../ui/range-columns.jsx";
import { Loaded } from "../ui/status.jsx";

const KiB = 1024;
const TARGET_SIZES = [12 * KiB, 64 * KiB, 512 * KiB, 2048 * KiB, 8192 * KiB, 32768 * KiB];

/** @param {ScreenProps} props */
export function Rewrite({ client, table, address, navigate }) {
  const [sortBy, setSortBy] = useState(/** @type {string[]} */ ([]));
  // At the usual size, the whole sample would fit in one manifest.
  const [targetSize, setTargetSize] = useState(address.table ? 0 : 12 * KiB);
  const request = useRequest(client, "previewRewrite", { sortBy, targetSize, filter: address.filter });
  const error = filterError(request);

  /** @param {string} name */
  const toggle = (name) =>
    setSortBy(sortBy.includes(name) ? sortBy.filter((other) => other !== name) : [...sortBy, name]);
  return (
    <>
      <FilterBox {...{ address, navigate, error }} />
      <div class="row">
        <span class="muted">Sort by</span>
        <fieldset class="switch" aria-label="Sort by">
          <button type="button" aria-pressed={sortBy.length === 0} onClick={() => setSortBy([])}>
            Whole partition
          </button>
          {table.spec.fields.map(({ name }) => (
            <button key={name} type="button" aria-pressed={sortBy.includes(name)} onClick={() => toggle(name)}>
              {sortBy.length > 1 && sortBy.includes(name) && `${sortBy.indexOf(name) + 1}. `}
              {name}
            </button>
          ))}
        </fieldset>
        <label>
          <span class="muted">Manifest size</span>
          <select value={targetSize} onChange={(event) => setTargetSize(Number(event.currentTarget.value))}>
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
      <IfWritable table={address.table}>
        <Command
          text={rewriteCommand(address, { sortBy, targetSize: targetSize ? bytes(targetSize).replace(" ", "") : "" })}
        />
      </IfWritable>
      {address.snapshot && <p class="warning">A rewrite starts from the current snapshot, so this preview does too.</p>}
      {!error && <Loaded request={request}>{(result) => <Preview result={result} spec={table.spec} />}</Loaded>}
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

/** @param {{ result: RewriteResult, spec: PartitionSpec }} props */
function Preview({ result, spec }) {
  const { before, after, entries, otherSpecManifests } = result;
  const sides = useMemo(() => {
    /** @param {Manifest[]} manifests */
    const withKept = (manifests) =>
      [...manifests, ...result.keptManifests].filter(({ specId }) => specId === spec.specId);
    const [old, proposed] = [withKept(result.rewrittenManifests), withKept(result.addedManifests)];
    // Both sides share their axes, so that bars compare across them.
    const axes = spec.fields.map((_, index) => new Axis([...old, ...proposed], spec, index));
    return [side("Before", old, axes), side("After", proposed, axes)];
  }, [result, spec]);

  return (
    <>
      <dl class="stats">
        <Stat
          label="Manifests that the filter opens"
          value={before.opened === null ? "no filter" : `${count(before.opened)} → ${count(after.opened)}`}
        />
        <Stat label="Manifests" value={`${count(before.manifests)} → ${count(after.manifests)}`}>
          {otherSpecManifests > 0 && `${count(otherSpecManifests)} of other specs stay`}
        </Stat>
        <Stat label="Their size" value={`${bytes(before.bytes)} → ${bytes(after.bytes)}`} />
        <Stat label="Entries rewritten" value={count(entries)}>
          {entries === 0 && "already in order"}
        </Stat>
      </dl>
      <div class="columns fill">
        {sides.map(({ title, rows, columns }) => (
          <section key={title} class="stack">
            <h2>
              {title} <span class="muted">{plural(rows.length, "manifest")}</span>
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
 */
function side(title, manifests, axes) {
  /** @type {Column<Manifest>[]} */
  const columns = [...rangeColumns(axes, manifests), { title: "Files", width: 64, kind: "number", cell: liveFiles }];
  return { title, columns, rows: byRange(manifests, axes) };
}
