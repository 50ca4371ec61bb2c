import { fileURLToPath } from "node:url";
import { defineConfig } from "vite";

/** Without hashes, a new module changes no committed file. */
const plainNames = { entryFileNames: "page.js", chunkFileNames: "[name].js", assetFileNames: "[name][extname]" };

/** The program has the module already, and shows real tables in place of the sample. */
const withoutModuleAndSample = {
  name: "without-module-and-sample",
  enforce: "post",
  generateBundle(_, bundle) {
    for (const name of Object.keys(bundle)) if (!/\.(html|js|css|svg)$/.test(name)) delete bundle[name];
  },
};

// The mode `served` builds the files that `iceplan view` embeds.
export default defineConfig(({ mode }) => {
  const served = mode === "served";
  return {
    // The built site works from any folder.
    base: "./",
    // A missing file must be a 404, not the page.
    appType: "mpa",
    oxc: { jsx: { importSource: "preact" } },
    plugins: served ? [withoutModuleAndSample] : [],
    worker: {
      format: "es",
      ...(served && { rolldownOptions: { output: { ...plainNames, entryFileNames: "worker.js" } } }),
    },
    build: {
      assetsInlineLimit: 0,
      ...(served && {
        outDir: fileURLToPath(new URL("../../host/cmd/iceplan/internal/viewer/site", import.meta.url)),
        emptyOutDir: true,
        rolldownOptions: { output: plainNames },
      }),
    },
    // The worker's dependencies are otherwise found late, which reloads the page.
    optimizeDeps: { include: ["@msgpack/msgpack", "aws4fetch", "lru-cache"] },
  };
});
