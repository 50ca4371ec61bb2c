import * as iceplan from "iceplan";

const table = await iceplan.openTable("events", { module: await iceplan.compileModule() });

export const files: iceplan.FileScanTask[] = await iceplan.collect(table.newScan().planFiles());
export const groups: iceplan.CombinedScanTask[] = await iceplan.collect(table.newScan().planTasks());
export const deletes: iceplan.PositionDeletesScanTask[] = await iceplan.collect(
  table.newPositionDeletesScan().planFiles(),
);
for await (const task of table.newIncrementalChangelogScan().planFiles()) {
  task satisfies iceplan.ContentScanTask;
  task.operation satisfies iceplan.ChangelogOperation;
  task.file.content satisfies iceplan.FileContent;
}
// @ts-expect-error
files[0].operation;

export const known: iceplan.MetadataTableName = "all_data_files";
// @ts-expect-error
export const unknown: iceplan.MetadataTableName = "all_refs";
export const byAnyName = (name: string) => table.inspect(name);

// @ts-expect-error
new iceplan.Runtime({ module: 1 });
