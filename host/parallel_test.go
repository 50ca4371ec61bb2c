package host_test

import (
	"context"
	"errors"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/iceplan/iceplan/host"
)

func isManifest(path string) bool { return strings.Contains(path, "/m-") }

func TestResultsDoNotDependOnWorkersOrBuffers(t *testing.T) {
	table := openLocal(t, samplePath)
	type results struct {
		tasks       []host.FileScanTask
		groups      []host.CombinedScanTask
		explanation *host.Explanation
	}
	run := func(policy host.Policy, instances int64) (r results) {
		ctx, usage := metered(t.Context())
		scan := table.WithPolicy(policy).NewScan().IncludeColumnStats().
			Filter(host.Where("(region = 'eu' AND amount > 500) OR (region = 'us' AND ts < '2024-01-15 12:00')"))
		r.tasks = collect(t, scan.PlanFiles(ctx))
		assert.Equal(t, instances, usage.Instances)
		r.groups = collect(t, scan.PlanTasks(ctx))
		var err error
		r.explanation, err = scan.Explain(ctx, 100)
		require.NoError(t, err)
		return r
	}
	want := run(host.Policy{Workers: 1}, 1)
	require.NotEmpty(t, want.tasks)
	assert.Equal(t, want, run(host.Policy{Workers: 2, BufferSize: 1}, 3))
}

func TestAFullPoolCannotDeadlock(t *testing.T) {
	spec := memTable(30, 20)
	rt := newRuntime(t, host.Options{
		Instances: 3, ShardSize: 1, Policy: host.Policy{Workers: 8, BufferSize: 1},
		Storage: map[string]host.Storage{"mem": spec.Store()},
	})
	table := open(t, rt, spec.Location)

	var callers sync.WaitGroup
	for range 8 {
		callers.Go(func() {
			tasks, err := host.Collect(table.NewScan().PlanFiles(t.Context()))
			assert.NoError(t, err)
			assert.Equal(t, spec.DataPaths(), pathsOf(tasks))
		})
	}
	callers.Wait()

	// Workers that wait for this loop must leave an instance for a call inside it.
	for _, err := range table.NewScan().PlanFiles(t.Context()) {
		require.NoError(t, err)
		assert.Len(t, planPaths(t, table.NewScan()), 600)
		break
	}
}

// The store answers no manifest until many are asked for at once, so a host
// that read them in turn would hang.
func TestManifestsAreFetchedConcurrently(t *testing.T) {
	for _, c := range []struct{ manifests, workers, together int }{{200, 1, 32}, {200, 2, 32}, {4, 1, 4}} {
		spec := memTable(c.manifests, 1)
		store, crowd := spec.Store(), make(chan struct{})
		var requests atomic.Int64
		store.Intercept = func(ctx context.Context, _, path string, apply func() error) error {
			if isManifest(path) {
				if requests.Add(1) == int64(c.together) {
					close(crowd)
				}
				select {
				case <-crowd:
				case <-ctx.Done():
				}
			}
			return apply()
		}
		paths, err := openAndPlan(t.Context(), newTenant(t, host.Policy{Workers: c.workers, Timeout: hang}, store), spec.Location)
		require.NoError(t, err)
		assert.Equal(t, spec.DataPaths(), paths)
		assert.EqualValues(t, c.manifests, requests.Load(), "one request for each manifest")
	}
}

func TestAStreamCanBeLeftEarly(t *testing.T) {
	spec := memTable(100, 200)
	table := open(t, newTenant(t, host.Policy{BufferSize: 128 << 10}, spec.Store()), spec.Location)
	ctx, usage := metered(t.Context())
	tasks := table.NewScan().PlanFiles(ctx)

	for task, err := range tasks {
		require.NoError(t, err)
		assert.Equal(t, spec.DataPath(0), task.File.Path)
		break
	}
	assert.EqualValues(t, 1, usage.Results)
	assert.Less(t, usage.FilesRead, int64(spec.Manifests), "the work stops too")

	assert.PanicsWithValue(t, "in the loop", func() {
		for _, err := range tasks {
			require.NoError(t, err)
			panic("in the loop")
		}
	})
	assert.Equal(t, spec.DataPaths(), pathsOf(collect(t, tasks)), "the stream starts afresh")
}

func TestCancellation(t *testing.T) {
	spec := memTable(40, 50)
	for _, workers := range []int{1, 2} {
		store := spec.Store()
		table := open(t, newTenant(t, host.Policy{Workers: workers}, store), spec.Location)
		reason := errors.New("the user left")
		check := func(err error) {
			t.Helper()
			assert.ErrorIs(t, err, context.Canceled)
			assert.ErrorIs(t, err, host.ErrCanceled)
			assert.ErrorIs(t, err, reason)
		}

		ctx, cancel := context.WithCancelCause(t.Context())
		var errs []error
		for _, err := range table.NewScan().PlanFiles(ctx) {
			cancel(reason)
			errs = append(errs, err)
		}
		require.Len(t, errs, 2, "nothing but the error follows a cancellation")
		check(errs[1])
		check(table.Refresh(ctx))

		ctx, cancel = context.WithCancelCause(t.Context())
		store.Intercept = func(ctx context.Context, _, path string, apply func() error) error {
			if path != spec.ManifestPath(25) {
				return apply()
			}
			cancel(reason)
			<-ctx.Done()
			return ctx.Err()
		}
		_, err := host.Collect(table.NewScan().PlanFiles(ctx))
		check(err)

		store.Intercept = nil
		assert.Equal(t, spec.DataPaths(), planPaths(t, table.NewScan()))
	}
}
