//go:build wasip1

// Command guest is the wasm module: the exports of docs/abi.md around package
// planner. `make wasm` builds it.
package main

import (
	"runtime"
	"runtime/debug"
	"unsafe"

	"github.com/iceplan/iceplan/abi"
	"github.com/iceplan/iceplan/planner"
)

// The planner keeps every buffer that the host is given alive.
var instance = planner.New(paceCollector)

func init() { instance.OnMetadata = discountMetadata }

// main never runs in a reactor.
func main() {}

var memoryCap int64

const gcPercent = 150

// paceCollector trades memory for speed while there is room, and collects
// harder near the cap, since passing it is fatal.
func paceCollector(limits abi.Limits) {
	if limits.Memory != memoryCap {
		memoryCap = limits.Memory
		debug.SetGCPercent(gcPercent)
		// The collector does not count the module's own data, nor the gaps in a
		// heap that can only grow at its end.
		debug.SetMemoryLimit(max(memoryCap/3*2-16<<20, memoryCap/4))
	}
}

// discountMetadata keeps a table's text, which costs nothing to mark, from earning
// as much room for garbage as other live memory does.
func discountMetadata(bytes int) {
	const usualHeap = 32 << 20
	debug.SetGCPercent(gcPercent * usualHeap / (usualHeap + bytes))
}

func address(b []byte) uint32 { return uint32(uintptr(unsafe.Pointer(unsafe.SliceData(b)))) }

func reply(step []byte) uint64 { return uint64(address(step))<<32 | uint64(len(step)) }

//go:wasmexport abi_version
func abiVersion() uint32 { return abi.Version }

//go:wasmexport input
func input(size uint32) uint32 { return address(instance.Input(int(size))) }

// The size of each message is the one last given to input.

//go:wasmexport open
func open(uint32) uint64 { return reply(instance.Start(abi.OpOpen)) }

//go:wasmexport describe
func describe(uint32) uint64 { return reply(instance.Start(abi.OpDescribe)) }

//go:wasmexport plan
func plan(uint32) uint64 { return reply(instance.Start(abi.OpPlan)) }

//go:wasmexport inspect
func inspect(uint32) uint64 { return reply(instance.Start(abi.OpInspect)) }

//go:wasmexport health
func health(uint32) uint64 { return reply(instance.Start(abi.OpHealth)) }

//go:wasmexport verify
func verify(uint32) uint64 { return reply(instance.Start(abi.OpVerify)) }

//go:wasmexport diff
func diff(uint32) uint64 { return reply(instance.Start(abi.OpDiff)) }

//go:wasmexport rewrite
func rewrite(uint32) uint64 { return reply(instance.Start(abi.OpRewrite)) }

//go:wasmexport run_shard
func runShard(uint32) uint64 { return reply(instance.Start(abi.OpRunShard)) }

//go:wasmexport resume
func resume(uint32) uint64 {
	// Nothing preempts a goroutine in wasm, and coroutines bypass the scheduler.
	// Without this, a collection can wait for its worker until memory runs out.
	runtime.Gosched()
	return reply(instance.Resume())
}
