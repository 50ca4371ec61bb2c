package host_test

import (
	"context"
	"iter"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/iceplan/iceplan/host"
	"github.com/iceplan/iceplan/host/internal/hosttest"
)

// The sample table, which Java wrote. testdata/README.md describes it.
const (
	samplePath  = "../testdata/tables/sample"
	sampleFiles = 434
)

// smallShards makes even small tables run on several instances.
const smallShards = 16 << 10

// sharedRuntime saves loading the module for each test. Tests are kept apart
// as users would be, by a tenant each.
var sharedRuntime = sync.OnceValues(func() (*host.Runtime, error) {
	return host.New(context.Background(), host.Options{ShardSize: smallShards})
})

func newRuntime(tb testing.TB, options host.Options) *host.Runtime {
	rt, err := host.New(tb.Context(), options)
	require.NoError(tb, err)
	tb.Cleanup(func() { rt.Close() })
	return rt
}

// newTenant returns a tenant that reads local files, and mem:// from store.
func newTenant(tb testing.TB, policy host.Policy, store host.Storage) *host.Tenant {
	rt, err := sharedRuntime()
	require.NoError(tb, err)
	tenant := rt.NewTenant(host.TenantOptions{Name: tb.Name(), Policy: policy, Storage: map[string]host.Storage{"mem": store}})
	tb.Cleanup(func() { tenant.Close() })
	return tenant
}

type opener interface {
	OpenTable(ctx context.Context, location string) (*host.Table, error)
}

func open(tb testing.TB, from opener, location string) *host.Table {
	table, err := from.OpenTable(tb.Context(), location)
	require.NoError(tb, err)
	return table
}

func openLocal(tb testing.TB, location string) *host.Table {
	return open(tb, newTenant(tb, host.Policy{}, nil), location)
}

func memTable(manifests, files int) hosttest.Table {
	return hosttest.Table{Location: "mem://bucket/db/t", Manifests: manifests, Files: files}
}

func collect[T any](tb testing.TB, results iter.Seq2[T, error]) []T {
	tb.Helper()
	items, err := host.Collect(results)
	require.NoError(tb, err)
	return items
}

func pathsOf[T host.ScanTask](tasks []T) []string {
	paths := make([]string, len(tasks))
	for i, task := range tasks {
		paths[i] = task.Content().File.Path
	}
	return paths
}

func planPaths(tb testing.TB, scan host.TableScan) []string {
	tb.Helper()
	return pathsOf(collect(tb, scan.PlanFiles(tb.Context())))
}

// openAndPlan returns the first error on the way to a whole plan.
func openAndPlan(ctx context.Context, from opener, location string) ([]string, error) {
	table, err := from.OpenTable(ctx, location)
	if err != nil {
		return nil, err
	}
	tasks, err := host.Collect(table.NewScan().PlanFiles(ctx))
	return pathsOf(tasks), err
}

// metered returns a context whose calls leave their usage in last.
func metered(ctx context.Context) (_ context.Context, last *host.Usage) {
	last = new(host.Usage)
	return host.WithObserver(ctx, host.Observer{Usage: func(u host.Usage) { *last = u }}), last
}

func requireLimit(tb testing.TB, err error, kind error, limit string) {
	tb.Helper()
	require.ErrorIs(tb, err, kind)
	var e *host.Error
	require.ErrorAs(tb, err, &e)
	require.Equal(tb, limit, e.Details["limit"], "%v", err)
}

// hang is a timeout that only a call which is stuck can reach.
const hang = 2 * time.Minute
