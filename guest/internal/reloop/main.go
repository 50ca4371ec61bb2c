// Command reloop gives the functions of a Go wasm module real loops and branches.
//
// Wasm has no goto, and a goroutine must be able to stop at any call and come
// back. Go's compiler meets both needs with one device: a function is a loop
// around a table of all its basic blocks, and every jump goes through that table.
// An engine then sees each local as live everywhere, and keeps none in a
// register. reloop turns the jumps back into plain branches, and leaves a
// dispatch only on the way to the places where a goroutine can resume. It then
// tidies each block in two ways that wazero, which optimizes little, gains from,
// and joins the many small data segments. Last, it adds the export max_pages, by
// which a host can cap the memory.
//
// Program counters keep their values, so the runtime's tables stay true. The
// input needs its name section, and the output has none without -names.
//
// Usage:
//
//	reloop [-names] IN.wasm OUT.wasm
package main

import (
	"flag"
	"fmt"
	"os"
)

func main() {
	keepNames := flag.Bool("names", false, "keep the functions' names, for a profiler")
	if flag.Parse(); flag.NArg() != 2 {
		fmt.Fprintln(os.Stderr, "usage: reloop [-names] IN.wasm OUT.wasm")
		os.Exit(2)
	}
	if err := run(flag.Arg(0), flag.Arg(1), *keepNames); err != nil {
		fmt.Fprintln(os.Stderr, "reloop:", err)
		os.Exit(1)
	}
}

func run(in, out string, keepNames bool) error {
	wasm, err := os.ReadFile(in)
	if err != nil {
		return err
	}
	if wasm, err = rewriteModule(wasm, keepNames); err != nil {
		return fmt.Errorf("%s: %w", in, err)
	}
	if wasm, err = limitGrowth(wasm); err != nil {
		return fmt.Errorf("%s: %w", in, err)
	}
	return os.WriteFile(out, wasm, 0o644)
}
