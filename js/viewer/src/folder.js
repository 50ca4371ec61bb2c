/**
 * Finds the tables among the files of a dropped or picked folder.
 *
 * @param {[string, Blob][]} files
 * @returns {{ locations: string[], files: [string, Blob][] }}
 */
export function findTables(files) {
  // Files that were dropped without their folder get one.
  const placed = files.map(
    ([path, content]) => /** @type {[string, Blob]} */ ([path.includes("/") ? path : `table/${path}`, content]),
  );
  const folders = placed
    .filter(([path]) => /\.metadata\.json(\.gz)?$/.test(path))
    .map(([path]) => `folder://${path.replace(/(\/metadata)?\/[^/]*$/, "")}`);
  return { locations: [...new Set(folders)].sort(), files: placed };
}

/**
 * Returns the dropped or picked folder that holds a location, or "" if none does.
 *
 * @param {string} location
 */
export function folderOf(location) {
  return /^folder:\/\/[^/]*/.exec(location)?.[0] ?? "";
}
