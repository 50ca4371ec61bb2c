/** @import { PartitionSpec, Row } from "iceplan" */
/** @import { ScreenProps } from "./index.js" */
import { useMemo } from "preact/hooks";
import { flatten } from "../analysis/columns.js";
import { useRequest } from "../client.js";
import { plural } from "../format.js";
import { Grid } from "../ui/grid.jsx";
import { Badge, Card } from "../ui/parts.jsx";
import { Inline } from "../ui/status.jsx";
import { Evolution } from "./evolution.jsx";
import { useSpecs } from "./specs.js";

/** @param {ScreenProps} props */
export function Schemas(props) {
  const { client, table, schema, address } = props;
  const changes = useRequest(client, "schemaChanges", null);
  const { inView, request } = useSpecs(props);
  const sources = inView.flatMap(({ fields }) => fields.flatMap((f) => (f.transform === "void" ? [] : f.sourceId)));
  const columns = useMemo(() => flatten(schema.fields), [schema]);
  // A spec's source may have been dropped since, so every schema is asked, and the one in view last.
  const names = useMemo(
    () =>
      new Map([...table.schemas, schema].flatMap(({ fields }) => flatten(fields).map(({ id, path }) => [id, path]))),
    [table, schema],
  );

  /** @type {import("../ui/grid.jsx").Column<import("../analysis/columns.js").Column>[]} */
  const gridColumns = [
    { title: "Id", width: 56, minor: true, kind: "number", cell: ({ id }) => String(id) },
    {
      title: "Column",
      width: 160,
      grows: true,
      kind: "code",
      cell: ({ name, depth }) => "\u00a0\u00a0".repeat(depth) + name,
    },
    { title: "Type", width: 150, wraps: true, kind: "code", cell: ({ type }) => type },
    {
      title: "Notes",
      width: 200,
      wraps: true,
      grows: true,
      cell: ({ id, required, doc, writeDefault }) => (
        <span title={doc}>
          {required && <Badge>required</Badge>}
          {schema.identifierFieldIds.includes(id) && <Badge tone="tag">identifier</Badge>}
          {sources.includes(id) && <Badge tone="branch">partition</Badge>}
          {writeDefault && <Badge>default {writeDefault}</Badge>}
          {doc}
        </span>
      ),
    },
  ];

  return (
    <div class="columns lopsided fill">
      <Grid label="Columns" columns={gridColumns} length={columns.length} rowAt={(index) => columns[index]} />
      <div class="stack">
        <Card title="Schema history" aside={<Inline request={changes} />}>
          <ol class="history">
            {table.schemas
              .map((version, index) => (
                <li key={version.schemaId}>
                  <h3>
                    Schema {version.schemaId}{" "}
                    {version.schemaId === schema.schemaId && <Badge tone="branch">in view</Badge>}
                  </h3>
                  {index === 0 && <p class="muted">{plural(version.fields.length, "column")}</p>}
                  {index > 0 && changes.value && (
                    <Changes rows={changes.value.filter((row) => row.schema_id === version.schemaId)} />
                  )}
                </li>
              ))
              .reverse()}
          </ol>
        </Card>
        <Card title="Partition specs" aside={address.snapshot && <Inline request={request} />}>
          <ol class="history">
            {table.specs.toReversed().map((spec) => (
              <li key={spec.specId}>
                <h3>
                  Spec {spec.specId} {spec.specId === table.spec.specId && <Badge>default</Badge>}
                  {address.snapshot && inView.includes(spec) && <Badge tone="branch">in view</Badge>}
                </h3>
                <SpecFields spec={spec} names={names} />
              </li>
            ))}
          </ol>
        </Card>
      </div>
    </div>
  );
}

/** @param {{ rows: Row[] }} props */
function Changes({ rows }) {
  return rows.length > 0 ? <Evolution rows={rows} /> : <p class="muted">The same names and types</p>;
}

/** @param {{ spec: PartitionSpec, names: Map<number, string> }} props */
function SpecFields({ spec, names }) {
  if (spec.fields.length === 0) return <p class="muted">Not partitioned</p>;
  return spec.fields.map(({ fieldId, name, transform, sourceId }) => (
    <code key={fieldId}>
      {name} <span class="muted">= {`${transform}(${names.get(sourceId) ?? `column ${sourceId}`})`}</span>
    </code>
  ));
}
