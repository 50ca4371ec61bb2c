import { compileModule, folderStorage, Runtime, readDroppedFolder } from "iceplan";

export const module: WebAssembly.Module = await compileModule();
export const runtime = new Runtime({ module: await compileModule(module) });
export const dropped = async (drop: DataTransfer) => folderStorage(await readDroppedFolder(drop));
