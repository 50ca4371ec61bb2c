package sandbox

import (
	"bytes"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"math"
	"strings"
	"time"

	"github.com/tetratelabs/wazero"
	"github.com/tetratelabs/wazero/api"
	"github.com/tetratelabs/wazero/experimental"

	"github.com/iceplan/iceplan/abi"
	"github.com/iceplan/iceplan/internal/nativeguest"
)

// Instance is one running copy of the module. It is not safe for concurrent use.
type Instance struct {
	module    api.Module
	memory    memory
	functions map[string]api.Function
	stderr    prefixBuffer
	started   time.Time
	// done belongs to the context of the call in progress.
	done  <-chan struct{}
	stack [1]uint64
	dead  bool
	ended bool
	// native, if set, takes the place of the module and its memory.
	native nativeguest.Guest
}

// errInterrupted unwinds a guest whose context has ended.
var errInterrupted = errors.New("interrupted")

// Instantiate starts an instance whose memory cannot pass limit bytes. It has
// no files, sockets, arguments or environment.
func (e *Engine) Instantiate(ctx context.Context, limit int64) (*Instance, error) {
	if e.newNative != nil {
		return &Instance{native: e.newNative()}, nil
	}
	limit = min(limit, MaxMemory, math.MaxInt)
	if limit < e.minMemory {
		return nil, OutOfMemory(limit)
	}
	in := &Instance{functions: map[string]api.Function{}, started: time.Now()}
	in.memory = memory{region: newRegion(int(limit)), limit: limit}
	if err := in.start(ctx, e); err != nil {
		in.Close()
		return nil, err
	}
	return in, nil
}

func (in *Instance) start(ctx context.Context, e *Engine) error {
	// wazero does not expect the initial memory to be refused.
	if in.memory.Reallocate(uint64(e.minMemory)) == nil {
		return in.memory.refusal
	}
	config := wazero.NewModuleConfig().WithName("").WithStartFunctions().
		WithStderr(&in.stderr).WithRandSource(rand.Reader).WithNanotime(in.nanotime, 1)
	module, err := e.runtime.InstantiateModule(experimental.WithMemoryAllocator(ctx, &in.memory), e.module, config)
	if err != nil {
		return in.failure(ctx, err)
	}
	in.module = module
	if _, err := in.invoke(ctx, "_initialize", 0); err != nil {
		return err
	}
	version, err := in.invoke(ctx, "abi_version", 0)
	if err != nil {
		return err
	}
	if uint32(version) != abi.Version {
		return abi.Errorf(abi.CodeUnsupported,
			"the module has ABI version %d, and this host needs %d", uint32(version), abi.Version)
	}
	return nil
}

// nanotime is the guest's clock. Its collector reads the clock often, which
// makes this a free place to stop a guest that is between ticks.
func (in *Instance) nanotime() int64 {
	select {
	case <-in.done:
		panic(errInterrupted) // wazero turns this into the call's error.
	default:
		return int64(time.Since(in.started)) + 1 // Go's runtime refuses a zero clock.
	}
}

// Size returns the bytes of memory that the guest has grown to.
func (in *Instance) Size() int64 { return in.memory.size }

// Dead reports whether the instance trapped, exited or broke the convention.
func (in *Instance) Dead() bool { return in.dead }

// Ended reports whether the guest itself ended the last operation.
func (in *Instance) Ended() bool { return in.ended }

// Close frees the instance. Views of its memory must not be used afterwards.
func (in *Instance) Close() {
	if in.module != nil {
		_ = in.module.Close(context.Background()) // It has no files to fail on.
	}
	if in.native != nil {
		nativeguest.Close(in.native)
	} else {
		in.memory.region.free()
	}
	in.dead = true
}

// exchange gives message to an export, and returns a view of the step.
func (in *Instance) exchange(ctx context.Context, export string, message []byte) ([]byte, error) {
	if in.native != nil {
		return nativeguest.Exchange(in.native, export, message), nil
	}
	if int64(len(message)) > in.memory.limit {
		in.dead = true
		return nil, OutOfMemory(in.memory.limit)
	}
	address, err := in.invoke(ctx, "input", uint64(len(message)))
	if err != nil {
		return nil, err
	}
	if !in.module.Memory().Write(uint32(address), message) {
		return nil, in.failure(ctx, errors.New("its input buffer lies outside its memory"))
	}
	packed, err := in.invoke(ctx, export, uint64(len(message)))
	if err != nil {
		return nil, err
	}
	step, ok := in.module.Memory().Read(uint32(packed>>32), uint32(packed))
	if !ok {
		return nil, in.failure(ctx, errors.New("its step lies outside its memory"))
	}
	return step, nil
}

func (in *Instance) invoke(ctx context.Context, export string, argument uint64) (uint64, error) {
	fn := in.functions[export]
	if fn == nil {
		if fn = in.module.ExportedFunction(export); fn == nil {
			return 0, in.failure(ctx, fmt.Errorf("it does not export %q", export))
		}
		in.functions[export] = fn
	}
	in.done, in.memory.refusal, in.stack[0] = ctx.Done(), nil, argument
	if err := fn.CallWithStack(ctx, in.stack[:]); err != nil {
		return 0, in.failure(ctx, err)
	}
	return in.stack[0], nil
}

// failure marks the instance dead, and works out why it died.
func (in *Instance) failure(ctx context.Context, err error) error {
	in.dead = true
	switch {
	case ctx.Err() != nil:
		return ctx.Err()
	case in.memory.refusal != nil:
		return in.memory.refusal
	case bytes.Contains(in.stderr, []byte("out of memory")):
		return OutOfMemory(in.memory.limit)
	}
	trace := strings.TrimSpace(string(in.stderr) + "\n" + err.Error())
	cause, _, _ := strings.Cut(trace, "\n")
	return abi.Errorf(abi.CodeInternal, "the iceplan module failed: %s", cause).With("trace", trace)
}

// OutOfMemory is the error for work that does not fit in limit bytes.
func OutOfMemory(limit int64) *abi.Error {
	return abi.Errorf(abi.CodeOutOfMemory,
		"out of memory: the work needs more than the memory limit of %g MiB; raise it with Policy.Memory",
		math.Round(float64(limit)/(1<<20)*100)/100).With(abi.DetailLimit, abi.LimitMemory)
}

// prefixBuffer keeps the start of what is written to it.
type prefixBuffer []byte

func (b *prefixBuffer) Write(p []byte) (int, error) {
	const keep = 8 << 10
	*b = append(*b, p[:min(len(p), keep-len(*b))]...)
	return len(p), nil
}
