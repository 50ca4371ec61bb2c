import { readFileSync } from "node:fs";

/** Returns the bytes that are left of the address space that `ulimit -v` allows. Only Linux enforces it. */
export function freeAddressSpace() {
  if ("Deno" in globalThis) return Infinity; // It would ask for leave to read /proc.
  try {
    const limit = /^Max address space +(\d+)/m.exec(readFileSync("/proc/self/limits", "utf8"));
    if (!limit) return Infinity;
    const usedKibibytes = /^VmSize:\s+(\d+)/m.exec(readFileSync("/proc/self/status", "utf8"));
    return Number(limit[1]) - 1024 * Number(usedKibibytes?.[1] ?? 0);
  } catch {
    return Infinity; // There is no /proc.
  }
}
