/** @import { Address, Navigate } from "../address.js" */
import { useEffect, useRef, useState } from "preact/hooks";

const TYPING_PAUSE = 350;

/**
 * An input for one key of the address. It applies when typing pauses, on Enter, and on leaving it.
 * Each edit, up to Enter or leaving, is one step of the browser's history.
 *
 * @param {{ address: Address, navigate: Navigate, name: keyof Address, label: string, placeholder: string,
 *   code?: boolean, invalid?: boolean }} props
 */
export function TextBox({ address, navigate, name, label, placeholder, code, invalid }) {
  const given = address[name];
  const [draft, setDraft] = useState(given);
  const edit = useRef({ timer: 0, applied: given, inHistory: false }).current;
  useEffect(() => {
    if (given === edit.applied) return;
    clearTimeout(edit.timer);
    Object.assign(edit, { applied: given, inHistory: false });
    setDraft(given);
  }, [given]);
  useEffect(() => () => clearTimeout(edit.timer), []);

  /** @param {string} text */
  const apply = (text) => {
    clearTimeout(edit.timer);
    if (text === edit.applied) return;
    const mode = edit.inHistory ? "replace" : "push";
    Object.assign(edit, { applied: text, inHistory: true });
    navigate({ [name]: text }, mode);
  };
  /** @param {string} text */
  const type = (text) => {
    setDraft(text);
    clearTimeout(edit.timer);
    edit.timer = setTimeout(() => apply(text), TYPING_PAUSE);
  };
  /** @param {string} text */
  const finish = (text) => {
    apply(text);
    edit.inHistory = false;
  };

  return (
    <input
      class={code ? "text-box code" : "text-box"}
      aria-label={label}
      aria-invalid={invalid}
      placeholder={placeholder}
      value={draft}
      spellcheck={false}
      autocomplete="off"
      autocapitalize="off"
      onInput={(event) => type(event.currentTarget.value)}
      onKeyDown={(event) => event.key === "Enter" && finish(event.currentTarget.value)}
      onBlur={(event) => finish(event.currentTarget.value)}
    />
  );
}
