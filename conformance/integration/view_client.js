// Opens the address of `iceplan view` in Chromium, goes to a table, and prints what the page showed and received.

import { launch } from "../../js/test/support/browser.js";
import { warehouseRows } from "../../js/test/support/view-command.js";
import { settle, show, stat } from "../../js/test/support/viewer.js";

const [address, table] = process.argv.slice(2);
const browser = await launch();
try {
  const page = await browser.newPage();
  page.setDefaultTimeout(120_000);
  const [asked, received] = [new Set(), []];
  await page.context().route("**/*", async (route) => {
    const url = route.request().url();
    asked.add(new URL(url).origin);
    if (!url.includes("/api/")) return route.continue();
    const response = await route.fetch();
    received.push(JSON.stringify(response.headers()), await response.text());
    // The page may have canceled the request.
    await route.fulfill({ response }).catch(() => {});
  });
  await page.goto(address);
  await settle(page);
  const tables = await page.evaluate(warehouseRows);
  await page.getByRole("link", { name: table, exact: true }).click();
  const files = await stat(page, "Data files");
  await show(page, "Rewrite");
  const command = await page.locator(".command code").textContent();
  await page.context().unrouteAll({ behavior: "wait" });
  console.log(JSON.stringify({ tables, files, command, asked: [...asked], received: received.join("\n") }));
} finally {
  await browser.close();
}
