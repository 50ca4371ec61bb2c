/** @import { ComponentChildren } from "preact" */
import { useEffect, useId, useLayoutEffect, useRef, useState } from "preact/hooks";

/** As in widgets.css. */
const ROW_HEIGHT = 32;
const OVERSCAN = 8;
/** Browsers cannot lay out much more. A longer list scrolls faster than its bar. */
const TALLEST = 15_000_000;

/**
 * @template Row
 * @typedef {object} Column
 * @property {string} title
 * @property {ComponentChildren} [heading] Drawn in place of the title.
 * @property {number} width In pixels. A column that grows has at least this.
 * @property {boolean} [grows]
 * @property {"number" | "code" | "chart"} [kind]
 * @property {(row: Row, index: number) => ComponentChildren} cell
 */

/**
 * @template Row
 * @typedef {object} GridProps
 * @property {string} label
 * @property {Column<Row>[]} columns
 * @property {number} length
 * @property {(index: number) => Row | undefined} rowAt Undefined for a row that is on its way.
 * @property {(start: number, end: number) => void} [onShow]
 * @property {(row: Row) => ComponentChildren} [details] Shown for the chosen row.
 */

/**
 * A table that draws only the rows in view. A click or the arrow keys choose a row.
 *
 * @template Row
 * @param {GridProps<Row>} props
 */
export function Grid({ label, columns, length, rowAt, onShow, details }) {
  const id = useId();
  const { scroller, start, end, above, below, reveal, pageSize } = useWindow(length);
  const [chosen, setChosen] = useState(-1);
  useEffect(() => onShow?.(start, end), [start, end]);

  /** @param {KeyboardEvent} event */
  const onKeyDown = (event) => {
    if (event.key === "Escape") return setChosen(-1);
    const step = { ArrowDown: 1, ArrowUp: -1, PageDown: pageSize, PageUp: -pageSize, End: length, Home: -length }[
      event.key
    ];
    if (!step) return;
    event.preventDefault();
    const next = Math.max(0, Math.min(length - 1, chosen + step));
    setChosen(next);
    reveal(next);
  };

  const chosenRow = chosen >= 0 && chosen < length ? rowAt(chosen) : undefined;
  const indexes = Array.from({ length: end - start }, (_, i) => start + i);
  return (
    <div class="grid-with-details">
      <div class="grid" ref={scroller} style={{ "--rows": length }}>
        <table
          // biome-ignore lint/a11y/noNoninteractiveElementToInteractiveRole: ARIA defines grid for tables.
          role="grid"
          tabIndex={0}
          aria-label={label}
          aria-rowcount={length + 1}
          aria-activedescendant={chosen >= start && chosen < end ? `${id}-${chosen}` : undefined}
          style={{ minWidth: `${columns.reduce((sum, { width }) => sum + width, 0)}px` }}
          onKeyDown={onKeyDown}
        >
          <thead>
            <tr aria-rowindex={1}>
              {columns.map(({ title, heading, width, grows, kind }) => (
                <th key={title} data-kind={kind} style={grows ? undefined : { width: `${width}px` }}>
                  {heading ?? title}
                </th>
              ))}
            </tr>
          </thead>
          <tbody>
            <tr class="spacer" style={{ height: `${above}px` }} />
            {indexes.map((index) => (
              <tr
                key={index}
                id={`${id}-${index}`}
                aria-rowindex={index + 2}
                aria-selected={index === chosen}
                onClick={() => setChosen(index)}
              >
                <Cells columns={columns} row={rowAt(index)} index={index} />
              </tr>
            ))}
            <tr class="spacer" style={{ height: `${below}px` }} />
          </tbody>
        </table>
      </div>
      {details && chosenRow && (
        <aside class="details" aria-label="Details">
          <button type="button" class="close" aria-label="Close the details" onClick={() => setChosen(-1)}>
            ×
          </button>
          {details(chosenRow)}
        </aside>
      )}
    </div>
  );
}

/**
 * @template Row
 * @param {{ columns: Column<Row>[], row: Row | undefined, index: number }} props
 */
function Cells({ columns, row, index }) {
  return columns.map(({ title, kind, cell }) => {
    const content = row ? cell(row, index) : <span class="placeholder" />;
    return (
      <td key={title} data-kind={kind} title={typeof content === "string" ? content : undefined}>
        {content}
      </td>
    );
  });
}

/**
 * Follows a scrolling element, and says which rows are in view.
 *
 * @param {number} length
 */
function useWindow(length) {
  const scroller = useRef(/** @type {HTMLDivElement | null} */ (null));
  const [{ top, height }, setView] = useState({ top: 0, height: innerHeight });
  useLayoutEffect(() => {
    const element = scroller.current;
    if (!element) return;
    // The heading takes one row.
    const measure = () => setView({ top: element.scrollTop, height: element.clientHeight - ROW_HEIGHT });
    const observer = new ResizeObserver(measure);
    observer.observe(element);
    element.addEventListener("scroll", measure, { passive: true });
    return () => observer.disconnect();
  }, []);

  const natural = length * ROW_HEIGHT;
  const total = Math.min(natural, TALLEST);
  const speed = natural > total ? (natural - height) / (total - height) : 1;
  const position = top * speed;
  const end = Math.min(length, Math.ceil((position + height) / ROW_HEIGHT) + OVERSCAN);
  const start = Math.min(end, Math.max(0, Math.floor(position / ROW_HEIGHT) - OVERSCAN));
  const above = Math.max(0, top - position + start * ROW_HEIGHT);

  /** @param {number} index */
  const reveal = (index) => {
    const [lowest, highest] = [(index + 1) * ROW_HEIGHT - height, index * ROW_HEIGHT];
    scroller.current?.scrollTo({ top: Math.min(highest, Math.max(lowest, position)) / speed });
  };
  const below = Math.max(0, total - above - (end - start) * ROW_HEIGHT);
  return { scroller, start, end, above, below, reveal, pageSize: Math.max(1, Math.floor(height / ROW_HEIGHT) - 1) };
}
