// Drives the viewer's page.

export const SCREENS = [
  "Overview",
  "Query",
  "Snapshots",
  "Changes",
  "Schema",
  "Manifests",
  "Files",
  "Partitions",
  "Verify",
  "Rewrite",
];

export const hash = (address) => `#${new URLSearchParams(address)}`;
export const addressOf = (page) => new URLSearchParams(new URL(page.url()).hash.slice(1));
export const button = (page, name) => page.getByRole("button", { name, exact: true });
export const link = (page, name) => page.locator("main").getByRole("link", { name, exact: true });
export const details = (page) => page.getByLabel("Details", { exact: true });
export const numberIn = (text) => Number(text.match(/\d[\d,]*/)[0].replaceAll(",", ""));
export const grid = (page, name) => page.getByRole("grid", { name, exact: true });
export const row = (page, name, number) => grid(page, name).locator(`[aria-rowindex="${number + 1}"]`);
export const rowCount = async (page, name) => Number(await grid(page, name).getAttribute("aria-rowcount")) - 1;
export const stat = (page, label) =>
  page
    .locator(".stat", { has: page.getByText(label, { exact: true }) })
    .locator("strong")
    .textContent();

/** Waits until nothing is on its way. Two frames let a change of state start its request. */
export async function settle(page) {
  await page.evaluate(() => new Promise((resolve) => requestAnimationFrame(() => requestAnimationFrame(resolve))));
  await page.waitForFunction(
    () => document.querySelector(".screen > *") && !document.querySelector("[aria-busy=true], .placeholder"),
  );
}

export async function click(page, locator) {
  await locator.click();
  await settle(page);
}

/** Returns the files that are left after each round of pruning. */
export const funnelFiles = (page) => page.locator(".funnel tbody td:nth-of-type(2)").allTextContents();

export async function show(page, screen) {
  await page.getByRole("navigation").getByRole("link", { name: screen }).click();
  await page.locator("[aria-current]", { hasText: screen }).waitFor();
  await settle(page);
}

export async function filter(page, text) {
  await page.getByLabel("Filter").fill(text);
  await page.keyboard.press("Enter");
  await settle(page);
}

/** Drags a folder onto the page, as the system's file manager would. */
export async function drop(page, folder) {
  await settle(page);
  const session = await page.context().newCDPSession(page);
  const data = { items: [], files: [folder], dragOperationsMask: 1 };
  for (const type of ["dragEnter", "dragOver", "drop"])
    await session.send("Input.dispatchDragEvent", { type, x: 600, y: 300, data });
}

export async function fillDialog(page, kind, values) {
  await button(page, "Open a table…").click();
  await button(page, kind).click();
  for (const [label, value] of Object.entries(values)) await page.getByLabel(label, { exact: true }).fill(value);
  await button(page, "Open").click();
}
