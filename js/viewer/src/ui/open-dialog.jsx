/** @import { Source } from "../address.js" */
/** @import { Access } from "../worker/connect.js" */
import { useEffect, useRef, useState } from "preact/hooks";
import { SAMPLE } from "../address.js";
import { SERVED } from "../served.js";
import { Switch } from "./parts.jsx";

/** @typedef {{ name: string, label: string, hint?: string, secret?: boolean, required?: boolean, pattern?: string }} Input */

/** A user name or a query string may be a credential, and this goes in the page's address. */
const PLAIN_URL = String.raw`\s*https?://[^\/@?#\s]+(/[^?#]*)?\s*`;
/** Hadoop's s3a://KEY:SECRET@bucket would go there too. */
const PLAIN_S3_URL = String.raw`\s*s3[an]?://[\w.\-]+(/.*)?\s*`;

/** @type {Input[]} */
const S3_INPUTS = [
  { name: "region", label: "Region", hint: "us-east-1" },
  { name: "endpoint", label: "S3 endpoint", hint: "for a store other than AWS", pattern: PLAIN_URL },
  { name: "accessKeyId", label: "Access key id", secret: true },
  { name: "secretAccessKey", label: "Secret access key", secret: true },
  { name: "sessionToken", label: "Session token", secret: true },
];

const KINDS = { folder: "Folder", url: "URL", s3: "S3", catalog: "REST catalog" };

/** @type {Record<keyof typeof KINDS, Input[]>} */
const INPUTS = {
  folder: [],
  url: [
    { name: "table", label: "Table URL", hint: "https://example.com/db/events", required: true, pattern: PLAIN_URL },
  ],
  s3: [
    { name: "table", label: "Table location", hint: "s3://bucket/db/events", required: true, pattern: PLAIN_S3_URL },
    ...S3_INPUTS,
  ],
  catalog: [
    { name: "catalog", label: "Catalog URI", hint: "https://example.com/catalog", required: true, pattern: PLAIN_URL },
    { name: "table", label: "Table name", hint: "db.events, or empty for all" },
    { name: "warehouse", label: "Warehouse" },
    { name: "token", label: "Bearer token", secret: true },
    { name: "credential", label: "Client credential", hint: "id:secret", secret: true },
    ...S3_INPUTS,
  ],
};

/**
 * @typedef {object} Props
 * @property {Source} source The one that is open, which fills the form.
 * @property {boolean | undefined} noTables Whether the last folder held none.
 * @property {(source: Source, access?: Access) => void} onOpen
 * @property {(files: [string, Blob][]) => void} onFolder
 * @property {() => void} onClose
 */

/** @param {Props} props */
export function OpenDialog({ source, noTables, onOpen, onFolder, onClose }) {
  const dialog = useRef(/** @type {HTMLDialogElement | null} */ (null));
  // Under iceplan view, the page may reach no other server.
  const [kind, setKind] = useState(noTables || SERVED ? "folder" : kindOf(source));
  useEffect(() => {
    if (noTables) setKind("folder");
  }, [noTables]);
  useEffect(() => dialog.current?.showModal(), []);

  /** @param {SubmitEvent & { currentTarget: HTMLFormElement }} event */
  const submit = (event) => {
    event.preventDefault();
    const form = new FormData(event.currentTarget);
    /** @param {boolean} secret */
    const values = (secret) => {
      const inputs = INPUTS[kind].filter((input) => Boolean(input.secret) === secret);
      return Object.fromEntries(inputs.map(({ name }) => [name, String(form.get(name)).trim()]));
    };
    onOpen({ ...SAMPLE, ...values(false) }, values(true));
  };

  /** @type {Record<string, string>} */
  const known = kind === kindOf(source) ? source : {};
  return (
    <dialog ref={dialog} aria-label="Open a table" onClose={onClose}>
      <form onSubmit={submit}>
        <h2>Open a table</h2>
        {!SERVED && <Switch label="Where the table is" options={KINDS} value={kind} onChange={setKind} />}
        {kind === "folder" && <FolderPicker {...{ noTables, onFolder }} />}
        <div class="inputs" key={kind}>
          {INPUTS[kind].map((input) => (
            <Field key={input.name} {...input} initial={known[input.name]} />
          ))}
        </div>
        <p class="muted">
          Only metadata is read, by this tab. Nothing is uploaded, and credentials are forgotten when the tab closes.
        </p>
        <footer class="row">
          {!SERVED && (
            <button type="button" onClick={() => onOpen(SAMPLE)}>
              Open the sample
            </button>
          )}
          <button type="button" class="push" onClick={() => dialog.current?.close()}>
            Cancel
          </button>
          {kind !== "folder" && (
            <button type="submit" class="primary">
              Open
            </button>
          )}
        </footer>
      </form>
    </dialog>
  );
}

/** @param {Input & { initial: string | undefined }} props */
function Field({ name, label, hint, secret, required, pattern, initial }) {
  const title = pattern === PLAIN_URL ? "An http(s) URL, without a user name or a query string" : hint;
  const common = { name, required, pattern, title, placeholder: hint, defaultValue: initial, autocomplete: "off" };
  return (
    // biome-ignore lint/a11y/noLabelWithoutControl: Both branches are inputs.
    <label class={required ? "wide" : undefined}>
      {label}
      {secret ? <input type="password" {...common} /> : <input spellcheck={false} {...common} />}
    </label>
  );
}

/** @param {Pick<Props, "noTables" | "onFolder">} props */
function FolderPicker({ noTables, onFolder }) {
  return (
    <div class="picker">
      <label>
        Drop the folder of a table or a warehouse anywhere on this page, or choose it
        <input
          type="file"
          ref={(input) => input?.setAttribute("webkitdirectory", "")}
          onChange={({ currentTarget }) =>
            onFolder(Array.from(currentTarget.files ?? [], (file) => [file.webkitRelativePath, file]))
          }
        />
      </label>
      {noTables && (
        <p class="filter-error" role="alert">
          That holds no Iceberg table: no file's name ends in .metadata.json.
        </p>
      )}
    </div>
  );
}

/**
 * @param {Source} source
 * @returns {keyof typeof KINDS}
 */
function kindOf({ table, catalog }) {
  if (catalog) return "catalog";
  if (/^s3[an]?:/.test(table)) return "s3";
  return /^https?:/.test(table) ? "url" : "folder";
}
