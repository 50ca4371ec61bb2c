/** @import { PartitionSpec, Schema } from "iceplan" */
/** @import { ScreenProps } from "./index.js" */
import { useMemo } from "preact/hooks";
import { flatten, schemaChanges } from "../analysis/evolution.js";
import { plural } from "../format.js";
import { Grid } from "../ui/grid.jsx";
import { Badge, Card } from "../ui/parts.jsx";

const SIGNS = { added: "+", dropped: "−", changed: "~" };

/** @param {ScreenProps} props */
export function Schemas({ table, schema }) {
  const columns = useMemo(() => flatten(schema.fields), [schema]);
  // A spec's source may have been dropped since, so every schema is asked, and the one in view last.
  const names = useMemo(
    () =>
      new Map([...table.schemas, schema].flatMap(({ fields }) => flatten(fields).map(({ id, path }) => [id, path]))),
    [table, schema],
  );

  /** @type {import("../ui/grid.jsx").Column<import("../analysis/evolution.js").Column>[]} */
  const gridColumns = [
    { title: "Id", width: 56, kind: "number", cell: ({ id }) => String(id) },
    {
      title: "Column",
      width: 160,
      grows: true,
      kind: "code",
      cell: ({ name, depth }) => "\u00a0\u00a0".repeat(depth) + name,
    },
    { title: "Type", width: 140, kind: "code", cell: ({ type }) => type },
    {
      title: "Notes",
      width: 240,
      grows: true,
      cell: ({ id, required, doc, writeDefault }) => (
        <span title={doc}>
          {required && <Badge>required</Badge>}
          {schema.identifierFieldIds.includes(id) && <Badge tone="tag">identifier</Badge>}
          {table.spec.fields.some(({ sourceId }) => sourceId === id) && <Badge tone="branch">partition</Badge>}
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
        <Card title="Schema history">
          <ol class="history">
            {table.schemas
              .map((version, index) => (
                <li key={version.schemaId}>
                  <h3>
                    Schema {version.schemaId}{" "}
                    {version.schemaId === schema.schemaId && <Badge tone="branch">in view</Badge>}
                  </h3>
                  <Changes before={table.schemas[index - 1]} after={version} />
                </li>
              ))
              .reverse()}
          </ol>
        </Card>
        <Card title="Partition specs">
          <ol class="history">
            {table.specs.toReversed().map((spec) => (
              <li key={spec.specId}>
                <h3>
                  Spec {spec.specId} {spec.specId === table.spec.specId && <Badge tone="branch">default</Badge>}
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

/** @param {{ before: Schema | undefined, after: Schema }} props */
function Changes({ before, after }) {
  if (!before) return <p class="muted">{plural(after.fields.length, "column")}</p>;
  const changes = schemaChanges(before, after);
  if (changes.length === 0) return <p class="muted">The same names and types</p>;
  return changes.map(({ kind, text }) => (
    <code key={kind + text} class="change" data-tone={kind}>
      {SIGNS[kind]} {text}
    </code>
  ));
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
