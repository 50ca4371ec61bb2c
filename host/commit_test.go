package host_test

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/iceplan/iceplan/host"
	"github.com/iceplan/iceplan/host/internal/hosttest"
)

// rig is a table in a store, with or without a catalog, that can be put back
// as it was.
type rig struct {
	spec    hosttest.Table
	tenant  *host.Tenant
	store   *hosttest.Store
	catalog *pointerCatalog
	// branch is the one to rewrite.
	branch string
}

func eachCommitStyle(t *testing.T, spec hosttest.Table, test func(*testing.T, *rig)) {
	for _, style := range []string{"filesystem", "catalog"} {
		t.Run(style, func(t *testing.T) {
			b := &rig{spec: spec, store: spec.Store()}
			b.tenant = newTenant(t, host.Policy{Timeout: hang}, b.store)
			if style == "catalog" {
				b.catalog = &pointerCatalog{store: b.store, location: spec.MetadataPath()}
			}
			test(t, b)
		})
	}
}

// eachBranch is [eachCommitStyle] for rewrites of main, and of the branch side.
func eachBranch(t *testing.T, spec hosttest.Table, test func(*testing.T, *rig)) {
	spec.Branch = "side"
	for _, branch := range []string{"main", spec.Branch} {
		t.Run(branch, func(t *testing.T) {
			eachCommitStyle(t, spec, func(t *testing.T, b *rig) {
				b.branch = branch
				test(t, b)
			})
		})
	}
}

func (b *rig) rewrite(table *host.Table) host.RewriteManifests {
	return table.RewriteManifests().Branch(b.branch)
}

func (b *rig) reset() {
	b.store.Reset(b.spec.Build())
	if b.catalog != nil {
		b.catalog.location = b.spec.MetadataPath()
	}
}

func (b *rig) open(t *testing.T) *host.Table {
	if b.catalog == nil {
		return open(t, b.tenant, b.spec.Location)
	}
	table, err := b.tenant.LoadTable(t.Context(), b.catalog, "db.t")
	require.NoError(t, err)
	return table
}

func (b *rig) isCommit(verb, path string) bool {
	return verb == "commit" || b.catalog == nil && verb == "create" && strings.HasSuffix(path, ".metadata.json")
}

var errInjected = errors.New("injected fault")

// fault is what goes wrong at one request of a rewrite.
type fault struct {
	name string
	// applied says that the request takes effect all the same.
	applied bool
	// abandons fails every later request too, as if the process had died.
	abandons bool
	// cancels ends the caller's context, and does not fail the request.
	cancels bool
}

func TestAFaultAtAnyStepLeavesTheTableWhole(t *testing.T) {
	eachBranch(t, memTable(3, 4), func(t *testing.T, b *rig) {
		want := liveFiles(t, b.open(t).NewScan().UseRef(b.branch))
		for _, f := range []fault{
			{name: "fails"},
			{name: "loses its reply", applied: true},
			{name: "is abandoned before", abandons: true},
			{name: "is abandoned after", applied: true, abandons: true},
			{name: "is canceled", applied: true, cancels: true},
		} {
			verbs := map[string]bool{}
			for at := int64(1); ; at++ {
				verb := b.rewriteWithFault(t, f, at, want)
				if verb == "" {
					break
				}
				verbs[verb] = true
			}
			assert.Subset(t, verbs, map[string]bool{"read": true, "create": true, "move": true, "commit": true})
		}
	})
}

// rewriteWithFault returns the verb of the request that it hit, if there were that many.
func (b *rig) rewriteWithFault(t *testing.T, f fault, at int64, want []host.FileScanTask) (hit string) {
	b.reset()
	table := b.open(t)
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	var requests atomic.Int64
	var where, unclaimed string
	b.store.Intercept = func(_ context.Context, verb, path string, apply func() error) error {
		switch n := requests.Add(1); {
		case n > at && f.abandons:
			return errInjected
		case n != at:
			return apply()
		}
		if hit, where = verb, fmt.Sprintf("request %d (%s %s) %s", at, verb, path, f.name); b.isCommit(verb, path) {
			hit = "commit"
		}
		if f.cancels {
			cancel()
			return apply()
		}
		if f.applied {
			_ = apply() // Its reply is what is lost.
			if hit == "create" || hit == "move" {
				unclaimed = path
			}
		}
		return errInjected
	}
	result, err := b.rewrite(table).TargetSize(1 << 10).StagingLocation("mem://staging").Execute(ctx)
	b.store.Intercept = nil

	after := b.open(t)
	require.Equal(t, want, liveFiles(t, after.NewScan().UseRef(b.branch)), where)
	assertOnlyAdded(t, b.spec.Build(), b.store.Files())
	heads := headsOf(after)
	for name, id := range heads {
		require.True(t, name == b.branch || id == hosttest.SnapshotID, "%s: %s has moved", where, name)
	}
	switch {
	case err == nil:
		require.Equal(t, result.Snapshot.ID, heads[b.branch], where)
	case errors.Is(err, host.ErrCommitUnknown):
		require.False(t, f.cancels, "%s: a commit under way is seen through", where)
		require.False(t, f.applied && !f.abandons, "%s: a reload shows the outcome: %v", where, err)
	default:
		require.EqualValues(t, hosttest.SnapshotID, heads[b.branch], "%s: %v", where, err)
		require.NotErrorIs(t, err, host.ErrInternal, where)
		require.Equal(t, f.cancels, errors.Is(err, context.Canceled), "%s: %v", where, err)
		if !f.abandons {
			left := b.store.Files()
			delete(left, unclaimed) // The host cannot know that it made this one.
			require.Equal(t, namesOf(b.spec.Build()), namesOf(left), "%s: %v", where, err)
		}
	}
	return hit
}

func TestLosingACommitToAnotherRewrite(t *testing.T) {
	eachBranch(t, memTable(4, 4), func(t *testing.T, b *rig) {
		half := func(first bool) func(host.Manifest) bool {
			return func(m host.Manifest) bool { return isManifest(m.Path) && m.Path < b.spec.ManifestPath(2) == first }
		}
		want := liveFiles(t, b.open(t).NewScan().UseRef(b.branch))
		for name, rival := range map[string]func(host.Manifest) bool{
			"of other manifests":    half(false),
			"of a manifest of ours": func(m host.Manifest) bool { return m.Path != b.spec.ManifestPath(0) },
		} {
			b.reset()
			ours, theirs := b.open(t), b.open(t)
			var raced atomic.Bool
			b.store.Intercept = func(ctx context.Context, verb, path string, apply func() error) error {
				if b.isCommit(verb, path) && !raced.Swap(true) {
					_, err := b.rewrite(theirs).RewriteIf(rival).Execute(ctx)
					assert.NoError(t, err, name)
				}
				return apply()
			}
			result, err := b.rewrite(ours).RewriteIf(half(true)).Execute(t.Context())
			require.NoError(t, err, name)
			if result.Snapshot != nil {
				assert.Equal(t, headsOf(theirs)[b.branch], *result.Snapshot.ParentID, name)
			}
			assert.Equal(t, want, liveFiles(t, b.open(t).NewScan().UseRef(b.branch)), name)
		}
	})
}

func TestCancelingDuringALostCommitStillCleansUp(t *testing.T) {
	eachBranch(t, memTable(4, 4), func(t *testing.T, b *rig) {
		b.reset()
		ours, theirs := b.open(t), b.open(t)
		ctx, cancel := context.WithCancel(t.Context())
		defer cancel()
		var raced atomic.Bool
		var unused []string
		b.store.Intercept = func(_ context.Context, verb, path string, apply func() error) error {
			if b.isCommit(verb, path) && !raced.Swap(true) {
				_, err := b.rewrite(theirs).Execute(t.Context())
				assert.NoError(t, err)
				cancel()
			} else if verb == "create" && !raced.Load() {
				unused = append(unused, path)
			}
			return apply()
		}
		_, err := b.rewrite(ours).Execute(ctx)
		require.ErrorIs(t, err, context.Canceled)
		require.NotEmpty(t, unused)
		for _, path := range unused {
			assert.NotContains(t, namesOf(b.store.Files()), path)
		}
	})
}

func TestRacingRewritesLoseAndDuplicateNothing(t *testing.T) {
	commits := int64(50) // In each of four runs.
	if testing.Short() || raceDetector {
		commits = 10
	}
	eachBranch(t, memTable(4, 8), func(t *testing.T, b *rig) {
		want := liveFiles(t, b.open(t).NewScan().UseRef(b.branch))
		b.store.Intercept = func(_ context.Context, verb, path string, apply func() error) error {
			if b.isCommit(verb, path) {
				time.Sleep(10 * time.Millisecond) // A slow commit gives the others room to collide.
			}
			return apply()
		}
		var committed, retried atomic.Int64
		var racers sync.WaitGroup
		for racer := range 3 {
			table := b.open(t)
			// The last racer stays on main, which the others may not be on.
			rewrite := b.rewrite(table)
			if racer == 2 {
				rewrite = table.RewriteManifests()
			}
			racers.Go(func() {
				// Each undoes the others' layout, so there is always work.
				for round := racer; committed.Load() < commits && !t.Failed(); round++ {
					result, err := rewrite.TargetSize(1 << (10 + round%2*10)).Execute(t.Context())
					if errors.Is(err, host.ErrConflict) || !assert.NoError(t, err) || result.Snapshot == nil {
						continue
					}
					committed.Add(1)
					retried.Add(int64(result.Attempts - 1))
				}
			})
		}
		racers.Wait()
		t.Logf("%d commits, after %d retries", committed.Load(), retried.Load())

		table := b.open(t)
		snapshots := collect(t, table.Snapshots(t.Context()))
		require.Len(t, snapshots, int(committed.Load())+1, "every commit that was reported is there, and no other")
		// A commit on a stale head would leave its rival's snapshot on no branch.
		reached := map[int64]bool{hosttest.SnapshotID: true}
		for _, id := range headsOf(table) {
			reached[id] = true
		}
		for _, snapshot := range snapshots[1:] {
			reached[*snapshot.ParentID] = true
		}
		assert.Len(t, reached, len(snapshots))
		for _, snapshot := range snapshots {
			require.Equal(t, want, liveFiles(t, table.NewScan().UseSnapshot(snapshot.ID)))
		}
	})
}
