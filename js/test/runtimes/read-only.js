// usage: read-only.js TABLE [MODULE]

import process from "node:process";
import { collect, openTable } from "iceplan";

async function main([location, module]) {
  const table = await openTable(location, { module });
  const tasks = await collect(table.newScan().planFiles());
  const { before, after } = await table.rewriteManifests().dryRun();
  console.log(`${tasks.length} tasks, fewer manifests: ${after.manifests < before.manifests}`);
}

// CommonJS, which this is bundled to as well, has no top-level await.
main(process.argv.slice(2)).catch((error) => console.log(`${error.code}: ${error.message}`));
