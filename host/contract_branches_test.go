package host_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/iceplan/iceplan/abi"
	"github.com/iceplan/iceplan/host"
	"github.com/iceplan/iceplan/host/internal/contract"
	"github.com/iceplan/iceplan/host/internal/hosttest"
)

type branchCase struct {
	Branch       *string
	MinManifests int `json:"min-manifests"`
	Moves        string
	Error        abi.Code
}

func headsOf(table *host.Table) map[string]int64 {
	heads := map[string]int64{}
	for _, ref := range table.Refs() {
		heads[ref.Name] = ref.SnapshotID
	}
	return heads
}

func TestBranchesContract(t *testing.T) {
	contract.Run(t, "branches", func(t *testing.T, c branchCase) {
		tenant, location := newTenant(t, host.Policy{}, nil), hosttest.Copy(t, samplePath)
		before := open(t, tenant, location)
		rewrite := open(t, tenant, location).RewriteManifests().MinManifests(c.MinManifests)
		if c.Branch != nil {
			rewrite = rewrite.Branch(*c.Branch)
		}
		result, err := rewrite.Execute(t.Context())
		if c.Error != "" {
			require.ErrorIs(t, err, c.Error)
		} else {
			require.NoError(t, err)
		}

		after, want := open(t, tenant, location), headsOf(before)
		if c.Moves != "" {
			assert.Equal(t, c.Moves, result.Branch)
			assert.Equal(t, want[c.Moves], *result.Snapshot.ParentID)
			assert.Equal(t, liveFiles(t, before.NewScan().UseRef(c.Moves)), liveFiles(t, after.NewScan().UseRef(c.Moves)))
			want[c.Moves] = result.Snapshot.ID
		}
		assert.Equal(t, want, headsOf(after))
	})
}
