/** @import { Source } from "./address.js" */
/** @import { Access } from "./worker/connect.js" */
import { readDroppedFolder } from "iceplan";
import { useEffect, useState } from "preact/hooks";
import icon from "../icon.svg";
import { linkTo, SAMPLE, sourceOf, useAddress } from "./address.js";
import { findTables } from "./folder.js";
import { SCREENS, screenOf } from "./screens/index.js";
import { TableView } from "./table-view.jsx";
import { OpenDialog } from "./ui/open-dialog.jsx";

export function App() {
  const [address, navigate] = useAddress();
  const source = sourceOf(address);
  const sourceKey = JSON.stringify(source);
  // Access is kept by source, so that a link to another endpoint gets none of it.
  const [grants, setGrants] = useState(/** @type {Map<string, Access>} */ (new Map()));
  const [opened, setOpened] = useState(0);
  const [dialog, setDialog] = useState(/** @type {{ folder?: ReturnType<typeof findTables> } | null} */ (null));

  /** @type {(next: Source, access?: Access) => void} */
  const open = (next, access = {}) => {
    const key = JSON.stringify(sourceOf({ ...address, ...next }));
    setGrants((grants) => new Map(grants).set(key, access));
    setOpened((count) => count + 1);
    setDialog(null);
    if (key !== sourceKey) navigate({ ...next, screen: "overview", snapshot: "", filter: "" });
  };

  /** @param {[string, Blob][]} files */
  const openFolder = (files) => {
    const folder = findTables(files);
    const [table, ...others] = folder.locations;
    if (table && others.length === 0) open({ ...SAMPLE, table }, { files: folder.files });
    else setDialog({ folder });
  };
  const dragging = useDrop(openFolder);

  const access = grants.get(sourceKey) ?? {};
  return (
    <div class="app" data-dragging={dragging}>
      <div class="sidebar">
        <p class="brand">
          <img src={icon} alt="" width={22} height={22} /> iceplan
        </p>
        <nav aria-label="Screens">
          {SCREENS.map(({ name, title }) => (
            <a
              key={name}
              href={linkTo({ ...address, screen: name })}
              aria-current={name === screenOf(address).name ? "page" : undefined}
            >
              {title}
            </a>
          ))}
        </nav>
        <button type="button" onClick={() => setDialog({})}>
          Open a table…
        </button>
      </div>
      <TableView
        key={`${opened} ${sourceKey}`}
        {...{ address, navigate, access }}
        onReopen={(access) => open(source, access)}
        onEdit={() => setDialog({})}
      />
      {dialog && (
        <OpenDialog
          key={dialog.folder}
          source={source}
          found={dialog.folder?.locations}
          onOpen={open}
          onFolder={openFolder}
          onChoose={(table) => open({ ...SAMPLE, table }, { files: dialog.folder?.files })}
          onClose={() => setDialog(null)}
        />
      )}
    </div>
  );
}

/**
 * Takes folders dropped anywhere on the page, and returns whether one is being dragged over it.
 *
 * @param {(files: [string, Blob][]) => void} onFolder
 */
function useDrop(onFolder) {
  const [dragging, setDragging] = useState(false);
  useEffect(() => {
    /** @param {DragEvent} event */
    const handle = (event) => {
      if (!event.dataTransfer?.types.includes("Files")) return;
      event.preventDefault();
      setDragging(event.type === "dragover");
      if (event.type === "drop") readDroppedFolder(event.dataTransfer).then(onFolder, () => onFolder([]));
    };
    const types = /** @type {const} */ (["dragover", "dragleave", "drop"]);
    for (const type of types) addEventListener(type, handle);
    return () => {
      for (const type of types) removeEventListener(type, handle);
    };
  });
  return dragging;
}
