package readback_test

import (
	"bytes"
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/iceplan/iceplan/host"
	"github.com/iceplan/iceplan/host/internal/hosttest"
)

func branchedStore() *hosttest.Store {
	branched := small
	branched.Branch = "side"
	return branched.Store()
}

func TestACommitToABranchIsApproved(t *testing.T) {
	requireCommit(t, open(t, branchedStore(), small.Location).RewriteManifests().Branch("side"))
	for _, style := range []host.CommitStyle{host.CommitPointer, host.CommitUpdates} {
		table, err := newTenant(t, branchedStore()).LoadTable(t.Context(), &contested{style: style}, "db.t")
		require.NoError(t, err)
		requireCommit(t, table.RewriteManifests().Branch("side"))
	}
}

func TestACommitToTheWrongBranchIsRefused(t *testing.T) {
	current := func(id int64) []byte { return fmt.Appendf(nil, `"current-snapshot-id":%d`, id) }
	for want, tamper := range map[string]goBetween{
		"its current snapshot does not fit": inCommit(func(c *host.Commit) {
			c.Metadata = bytes.Replace(c.Metadata, current(hosttest.SnapshotID), current(c.Result.Snapshot.ID), 1)
		}),
		"does not hold the snapshot": inCommit(func(c *host.Commit) {
			c.Metadata = bytes.Replace(c.Metadata, []byte(`"side"`), []byte(`"other"`), 1)
		}),
	} {
		_, err := open(t, branchedStore(), small.Location).RewriteManifests().Branch("side").VerifyWith(tamper.start).Execute(t.Context())
		assert.ErrorContains(t, err, want)
	}

	table, err := newTenant(t, branchedStore()).LoadTable(t.Context(), &contested{style: host.CommitUpdates}, "db.t")
	require.NoError(t, err)
	tamper := inCommit(func(c *host.Commit) { c.Request = strings.ReplaceAll(c.Request, `"side"`, `"main"`) })
	_, err = table.RewriteManifests().Branch("side").VerifyWith(tamper.start).Execute(t.Context())
	assert.ErrorContains(t, err, `it moves the ref "main"`)
}
