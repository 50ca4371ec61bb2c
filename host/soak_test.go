package host_test

import (
	"context"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"runtime"
	"runtime/debug"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/iceplan/iceplan/host"
	"github.com/iceplan/iceplan/host/internal/hosttest"
)

// soakTenant has a table of its own size, and a damaged and an oversized one.
// Every tenant's tables have the same paths, so that a leak between them shows.
type soakTenant struct {
	spec                     hosttest.Table
	good, damaged, oversized *host.Table
	local                    *host.Table
	random                   *rand.Rand
}

func newSoakTenant(t *testing.T, rt *host.Runtime, n int) *soakTenant {
	s := &soakTenant{spec: memTable(2, 5+n), random: rand.New(rand.NewPCG(uint64(n), 0))}
	damaged := hosttest.Table{Location: "mem://bucket/damaged", Manifests: 2, Files: 2}
	oversized := hosttest.Table{Location: "mem://bucket/oversized", Manifests: 1, Files: 1}
	files := s.spec.Build()
	maps.Copy(files, damaged.Build())
	maps.Copy(files, oversized.Build())
	files[damaged.ManifestPath(1)] = files[damaged.ManifestPath(1)][:len(hosttest.ManifestHeader())+10]
	files[oversized.ManifestPath(0)] = hosttest.Block(hosttest.ManifestHeader(), 1, hosttest.Bomb(2))

	tenant := rt.NewTenant(host.TenantOptions{
		Name: strconv.Itoa(n), Storage: map[string]host.Storage{"mem": hosttest.NewStore(files)},
		Policy: host.Policy{Memory: 64 << 20, BlockSize: 1 << 20, Timeout: hang},
	})
	s.good, s.damaged, s.oversized = open(t, tenant, s.spec.Location), open(t, tenant, damaged.Location), open(t, tenant, oversized.Location)
	s.local = open(t, tenant, s.spec.Download(t))
	return s
}

func (s *soakTenant) call(t *testing.T) {
	plan := func(ctx context.Context, scan host.TableScan) ([]host.FileScanTask, error) {
		return host.Collect(scan.PlanFiles(ctx))
	}
	switch draw := s.random.IntN(30); draw {
	case 0:
		_, err := plan(t.Context(), s.damaged.NewScan())
		assert.ErrorIs(t, err, host.ErrCorrupt)
	case 1:
		_, err := plan(t.Context(), s.oversized.NewScan())
		assert.ErrorIs(t, err, host.ErrLimit)
	case 2:
		ctx, cancel := context.WithCancel(t.Context())
		defer cancel()
		var last error
		for _, last = range s.local.NewScan().PlanFiles(ctx) {
			cancel()
		}
		assert.ErrorIs(t, last, context.Canceled)
	default:
		table := []*host.Table{s.good, s.local}[draw%2]
		first := s.random.IntN(s.spec.Manifests * s.spec.Files)
		tasks, err := plan(t.Context(), table.NewScan().Filter(host.GreaterThanOrEqual("id", 100*first)))
		assert.NoError(t, err)
		assert.Equal(t, s.spec.DataPaths()[first:], pathsOf(tasks))
	}
}

// footprint is what the process holds. Only Linux reports the last two.
type footprint struct{ goroutines, heap, descriptors, resident int }

func measureFootprint() (f footprint) {
	runtime.GC() // With the one below, this empties every sync.Pool.
	debug.FreeOSMemory()
	var stats runtime.MemStats
	runtime.ReadMemStats(&stats)
	f.goroutines, f.heap = runtime.NumGoroutine(), int(stats.HeapAlloc)
	descriptors, _ := os.ReadDir("/proc/self/fd")
	f.descriptors = len(descriptors)
	if statm, err := os.ReadFile("/proc/self/statm"); err == nil {
		pages, _ := strconv.Atoi(strings.Fields(string(statm))[1])
		f.resident = pages * os.Getpagesize()
	}
	return f
}

// TestSoak makes 10,000 calls if ICEPLAN_SOAK is set, and a few hundred otherwise.
func TestSoak(t *testing.T) {
	const tenants = 32
	callsEach := 10
	if os.Getenv("ICEPLAN_SOAK") != "" {
		callsEach = 313
	}
	// Fewer instances than tenants, so that they wait and evict each other.
	rt := newRuntime(t, host.Options{Instances: tenants - 2})
	all := make([]*soakTenant, tenants)
	for n := range all {
		all[n] = newSoakTenant(t, rt, n)
	}
	soak := func(calls int) footprint {
		var callers sync.WaitGroup
		for _, tenant := range all {
			callers.Go(func() {
				for i := 0; i < calls && !t.Failed(); i++ {
					tenant.call(t)
				}
			})
		}
		callers.Wait()
		return measureFootprint()
	}

	warm := soak(max(3, callsEach/10))
	end := soak(callsEach)
	report := fmt.Sprintf("after warm-up %+v, at the end %+v", warm, end)
	t.Log(report)
	require.LessOrEqual(t, end.goroutines, warm.goroutines, report)
	require.LessOrEqual(t, end.descriptors, warm.descriptors, report)
	require.Less(t, end.heap, warm.heap+8<<20, report)
	if !raceDetector { // Its shadow memory grows with every address ever used.
		// An idle instance has grown by up to 4 MiB, until its collector first ran.
		require.Less(t, end.resident, warm.resident+tenants*4<<20, report)
	}
}
