/** @import { Address, Source } from "./address.js" */
/** @import { Place } from "./warehouse/place.js" */
/** @import { Access } from "./worker/connect.js" */
import { readDroppedFolder } from "iceplan";
import { useEffect, useMemo, useState } from "preact/hooks";
import icon from "../icon.svg";
import { linkTo, SAMPLE, sourceOf, useAddress } from "./address.js";
import { Client } from "./client.js";
import { findTables, folderOf } from "./folder.js";
import { SCREENS, screenOf } from "./screens/index.js";
import { isServed, SERVED } from "./served.js";
import { TableView } from "./table-view.jsx";
import { OpenDialog } from "./ui/open-dialog.jsx";
import { placeOf } from "./warehouse/place.js";
import { Survey } from "./warehouse/survey.js";
import { Warehouse } from "./warehouse/warehouse.jsx";

/** @type {Access} */
const NO_ACCESS = {};

export function App() {
  const [address, navigate] = useAddress();
  const source = sourceOf(address);
  // Access is kept by place, so that its tables share it and a link to another endpoint gets none.
  const [grants, setGrants] = useState(/** @type {Map<string, Access>} */ (new Map()));
  const [opened, setOpened] = useState(0);
  const [dialog, setDialog] = useState(/** @type {{ noTables?: boolean } | null} */ (null));
  const access = grants.get(keyOf(source)) ?? NO_ACCESS;

  /** @type {(sources: Source[], access: Access) => void} */
  const grant = (sources, access) => {
    setGrants((grants) => new Map([...grants, ...sources.map((one) => /** @type {const} */ ([keyOf(one), access]))]));
    setOpened((count) => count + 1);
    setDialog(null);
  };

  /** @type {(next: Source, screen: string) => void} */
  const show = (next, screen) => {
    const blank = Object.fromEntries(Object.keys(address).map((key) => [key, ""]));
    navigate({ ...blank, ...next, screen });
  };

  /** @type {(next: Source, access?: Access) => void} */
  const open = (next, access = NO_ACCESS) => {
    grant([next], access);
    if (linkToStart(next, "") !== linkToStart(source, ""))
      show(next, next.catalog && !next.table ? "warehouse" : "overview");
  };

  /** @param {[string, Blob][]} dropped */
  const openFolder = (dropped) => {
    const { locations, files } = findTables(dropped);
    const [first] = locations;
    if (!first) return setDialog({ noTables: true });
    // A link asks for its folder, and then shows what it named. Any later folder starts afresh, whatever its name.
    const awaited = !access.files && locations.includes(source.table);
    grant(
      locations.map((table) => ({ ...SAMPLE, table })),
      { files },
    );
    if (awaited) return;
    if (locations.length === 1) show({ ...SAMPLE, table: first }, "overview");
    else show({ ...SAMPLE, table: folderOf(first) }, "warehouse");
  };
  const dragging = useDrop(openFolder);

  const place = placeOf(source);
  const inWarehouse = place && (address.screen === "warehouse" || !source.table);
  const hasSiblings = useMemo(() => !access.files || findTables(access.files).locations.length > 1, [access.files]);
  const survey = useSurvey(place, access);
  // On a phone, the screens are one row that scrolls.
  useEffect(() => {
    document.querySelector("nav [aria-current]")?.scrollIntoView({ block: "nearest", inline: "center" });
  }, [address.screen]);
  const edit = () => setDialog({});

  return (
    <div class="app" data-dragging={dragging}>
      <div class="sidebar">
        <p class="brand">
          <img src={icon} alt="" width={22} height={22} /> iceplan
        </p>
        <nav aria-label="Screens">
          {place && (hasSiblings || inWarehouse) && (
            <a
              class="to-warehouse"
              href={linkToStart(place.source, "warehouse")}
              aria-current={inWarehouse ? "page" : undefined}
            >
              Warehouse
            </a>
          )}
          {!inWarehouse &&
            SCREENS.map(({ name, title }) => (
              <a
                key={name}
                href={linkTo({ ...address, screen: name })}
                aria-current={name === screenOf(address).name ? "page" : undefined}
              >
                {title}
              </a>
            ))}
        </nav>
        <button type="button" onClick={edit}>
          {SERVED ? "Open a folder…" : "Open a table…"}
        </button>
      </div>
      {inWarehouse && survey ? (
        <Warehouse {...{ place, survey, address, navigate }} onEdit={isServed(source) ? undefined : edit} />
      ) : (
        <TableView
          key={`${opened} ${JSON.stringify(source)}`}
          {...{ address, navigate, access }}
          onReopen={(access) => open(source, access)}
          onEdit={edit}
        />
      )}
      {dialog && (
        <OpenDialog
          source={source}
          noTables={dialog.noTables}
          onOpen={open}
          onFolder={openFolder}
          onClose={() => setDialog(null)}
        />
      )}
    </div>
  );
}

/** @param {Source} source */
function keyOf(source) {
  const { table, catalog, warehouse, endpoint, region } = placeOf(source)?.source ?? source;
  return JSON.stringify([table, catalog, warehouse, endpoint, region]);
}

/**
 * Returns an address that keeps nothing of the present one, such as its snapshot.
 *
 * @param {Source} source
 * @param {string} screen
 */
function linkToStart(source, screen) {
  return linkTo(/** @type {Address} */ ({ screen, ...SAMPLE, ...source }));
}

/**
 * Keeps one survey for as long as the page stays in a place.
 *
 * @param {Place | undefined} place
 * @param {Access} access
 */
function useSurvey(place, access) {
  const survey = useMemo(
    () => place && new Survey(() => new Client(() => {}), { source: place.source, access }),
    [place && keyOf(place.source), access],
  );
  useEffect(() => () => survey?.close(), [survey]);
  return survey;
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
