/** @import { ComponentChildren } from "preact" */
import { baseName } from "../format.js";

/** @param {{ title: string, aside?: ComponentChildren, children: ComponentChildren }} props */
export function Card({ title, aside, children }) {
  return (
    <section class="card" aria-label={title}>
      <header>
        <h2>{title}</h2>
        {aside && <span class="muted">{aside}</span>}
      </header>
      {children}
    </section>
  );
}

/** @param {{ label: string, value: ComponentChildren, children?: ComponentChildren }} props */
export function Stat({ label, value, children }) {
  return (
    <div class="stat">
      <dt>{label}</dt>
      <dd>
        <strong>{value}</strong> <span class="muted">{children}</span>
      </dd>
    </div>
  );
}

/** @param {{ pairs: [string, ComponentChildren][] }} props Empty values are left out. */
export function Facts({ pairs }) {
  return (
    <dl class="facts">
      {pairs
        .filter(([, value]) => value)
        .map(([name, value]) => (
          <div key={name}>
            <dt>{name}</dt>
            <dd>{value}</dd>
          </div>
        ))}
    </dl>
  );
}

/** @param {{ tone?: string, children: ComponentChildren }} props */
export function Badge({ tone = "plain", children }) {
  return (
    <span class="badge" data-tone={tone}>
      {children}
    </span>
  );
}

/**
 * A row of buttons, of which one is chosen.
 *
 * @template {string} Key
 * @param {{ label: string, options: Record<Key, string>, value: Key, onChange: (key: Key) => void }} props
 */
export function Switch({ label, options, value, onChange }) {
  return (
    <fieldset class="switch" aria-label={label}>
      {Object.entries(options).map(([key, text]) => (
        <button key={key} type="button" aria-pressed={key === value} onClick={() => onChange(/** @type {Key} */ (key))}>
          {text}
        </button>
      ))}
    </fieldset>
  );
}

/**
 * A short table, drawn whole.
 *
 * @param {{ titles: string[], rows: ComponentChildren[][] }} props
 */
export function PlainTable({ titles, rows }) {
  return (
    <div class="plain-table">
      <table>
        <thead>
          <tr>
            {titles.map((title) => (
              <th key={title}>{title}</th>
            ))}
          </tr>
        </thead>
        <tbody>
          {rows.map((cells, row) => (
            <tr key={row}>
              {cells.map((cell, column) => (
                <td key={column}>{cell}</td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
    </div>
  );
}

/** @param {{ share: number }} props From 0 to 1. */
export function Meter({ share }) {
  return <span class="meter">{share > 0 && <span style={{ width: `${100 * Math.min(share, 1)}%` }} />}</span>;
}

/**
 * A file's name, cut in the middle if it must be, since one writer's names differ at their ends.
 *
 * @param {{ path: string, children?: ComponentChildren }} props The children go before it.
 */
export function FileName({ path, children }) {
  const name = baseName(path);
  const cut = name.search(/.{0,8}(-deletes)?(\.\w{1,8})?$/su);
  return (
    <span class="file-name" title={name}>
      {children}
      <span class="head">{name.slice(0, cut)}</span>
      <span class="tail">{name.slice(cut)}</span>
    </span>
  );
}
