import { render } from "preact";
import { App } from "./app.jsx";
import { loadSession, SERVED } from "./served.js";
import { Problem } from "./ui/status.jsx";
import "./styles/theme.css";
import "./styles/layout.css";
import "./styles/widgets.css";
import "./styles/tables.css";
import "./styles/charts.css";
import "./styles/warehouse.css";

async function start() {
  if (SERVED) {
    const { table } = await loadSession();
    // There is no sample here, so an address without a table stands for what the command was given.
    const address = new URLSearchParams(location.hash.slice(1));
    if (!address.get("table")) address.set(table ? "table" : "screen", table || "warehouse");
    history.replaceState(null, "", `#${address}`);
  }
  render(<App />, document.body);
}

start().catch((error) => render(<Problem error={error} />, document.body));
