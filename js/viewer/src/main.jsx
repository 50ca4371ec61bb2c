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
    const first = new URLSearchParams(table ? [["table", table]] : [["screen", "warehouse"]]);
    if (!location.hash) history.replaceState(null, "", `#${first}`);
  }
  render(<App />, document.body);
}

start().catch((error) => render(<Problem error={error} />, document.body));
