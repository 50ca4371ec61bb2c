import { useLayoutEffect, useRef, useState } from "preact/hooks";

/** As in tables.css. */
const HEADING_HEIGHT = 32;
const OVERSCAN = 8;
/** Browsers cannot lay out much more. A longer list scrolls faster than its bar. */
const TALLEST = 15_000_000;

/**
 * Follows a scrolling element, and says which rows are in view.
 *
 * @param {number} length
 * @param {number} rowHeight
 */
export function useWindow(length, rowHeight) {
  const scroller = useRef(/** @type {HTMLDivElement | null} */ (null));
  const [{ top, height }, setView] = useState({ top: 0, height: innerHeight });
  useLayoutEffect(() => {
    const element = scroller.current;
    if (!element) return;
    const measure = () => setView({ top: element.scrollTop, height: element.clientHeight - HEADING_HEIGHT });
    measure();
    const observer = new ResizeObserver(measure);
    observer.observe(element);
    element.addEventListener("scroll", measure, { passive: true });
    return () => observer.disconnect();
  }, []);

  const natural = length * rowHeight;
  const total = Math.min(natural, TALLEST);
  const speed = natural > total ? (natural - height) / (total - height) : 1;
  const position = top * speed;
  const end = Math.min(length, Math.ceil((position + height) / rowHeight) + OVERSCAN);
  const start = Math.min(end, Math.max(0, Math.floor(position / rowHeight) - OVERSCAN));
  const above = Math.max(0, top - position + start * rowHeight);

  /** @param {number} index */
  const reveal = (index) => {
    // At the first drawing, `height` is still a guess.
    const room = (scroller.current?.clientHeight ?? 0) - HEADING_HEIGHT;
    const [lowest, highest] = [(index + 1) * rowHeight - room, index * rowHeight];
    scroller.current?.scrollTo({ top: Math.min(highest, Math.max(lowest, position)) / speed });
  };
  const below = Math.max(0, total - above - (end - start) * rowHeight);
  const first = Math.ceil(position / rowHeight);
  return {
    scroller,
    first,
    start,
    end,
    above,
    below,
    reveal,
    pageSize: Math.max(1, Math.floor(height / rowHeight) - 1),
  };
}
