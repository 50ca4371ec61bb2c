import { render } from "preact";
import { App } from "./app.jsx";
import "./styles/theme.css";
import "./styles/layout.css";
import "./styles/widgets.css";
import "./styles/tables.css";
import "./styles/charts.css";

render(<App />, document.body);
