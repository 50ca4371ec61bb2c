package host_test

import (
	"bytes"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/iceplan/iceplan/host"
	"github.com/iceplan/iceplan/host/internal/hosttest"
)

func TestEveryWayToNameATable(t *testing.T) {
	folder := filepath.Join(hosttest.TempDir(t), "entrepôt de données")
	require.NoError(t, os.CopyFS(folder, os.DirFS(samplePath)))
	require.NoError(t, os.Symlink(folder, folder+"-link"))
	tenant := newTenant(t, host.Policy{}, nil)
	for _, location := range []string{
		samplePath, folder, folder + "/", folder + "/metadata", folder + "/metadata/v24.metadata.json",
		folder + "-link", "file:" + folder, "file://" + filepath.Dir(folder) + "/entrep%C3%B4t%20de%20donn%C3%A9es",
	} {
		paths, err := openAndPlan(t.Context(), tenant, location)
		require.NoError(t, err, location)
		assert.Len(t, paths, sampleFiles, location)
	}
}

func TestTableDescribesItself(t *testing.T) {
	table := openLocal(t, samplePath)
	assert.Equal(t, 2, table.FormatVersion())
	assert.Equal(t, "s3://warehouse/db/events", table.Location())
	assert.Equal(t, "v24.metadata.json", filepath.Base(table.MetadataLocation()))
	assert.Equal(t, "zstd", table.Properties()["write.parquet.compression-codec"])
	assert.Len(t, table.Schemas(), 2)
	assert.Equal(t, host.Field{ID: 8, Name: "device", Type: "string"}, table.Schema().Fields[7])
	assert.Equal(t, []host.PartitionSpec{table.Spec()}, table.Specs())
	assert.Equal(t, host.PartitionField{FieldID: 1000, SourceID: 2, Name: "ts_day", Transform: "day", Type: "date"}, table.Spec().Fields[0])

	refs := table.Refs()
	require.Len(t, refs, 3)
	assert.Equal(t, host.Ref{Name: "main", Type: "branch", SnapshotID: table.CurrentSnapshot().ID}, refs[1])

	// The head of audit is retained, but was never current.
	snapshots, history := collect(t, table.Snapshots(t.Context())), collect(t, table.History(t.Context()))
	assert.Len(t, history, len(snapshots)-1)
	assert.Equal(t, table.CurrentSnapshot().ID, history[len(history)-1].SnapshotID)

	audit, err := table.Snapshot(t.Context(), refs[0].SnapshotID)
	require.NoError(t, err)
	assert.Equal(t, table.CurrentSnapshot().ID, *audit.ParentID)
	_, err = table.Snapshot(t.Context(), 1)
	assert.ErrorIs(t, err, host.ErrInvalidArgument)

	live := map[string]int64{}
	for _, manifest := range collect(t, table.Manifests(t.Context())) {
		live[manifest.Content] += *manifest.AddedFilesCount + *manifest.ExistingFilesCount
	}
	assert.Equal(t, map[string]int64{"data": sampleFiles, "deletes": 8}, live)
}

func TestRefreshMovesTheTableButNotItsScans(t *testing.T) {
	spec := hosttest.Table{Manifests: 2, Files: 3}.Write(t)
	table := openLocal(t, spec.Location)
	before := table.NewScan()

	// A second version without a current snapshot, after which the first expires.
	v1, err := os.ReadFile(spec.MetadataPath())
	require.NoError(t, err)
	from, to := bytes.Index(v1, []byte(`"current-snapshot-id"`)), bytes.Index(v1, []byte(`"metadata-log"`))
	require.NoError(t, os.WriteFile(spec.Location+"/metadata/v2.metadata.json", append(v1[:from:from], v1[to:]...), 0o644))
	require.NoError(t, os.WriteFile(spec.Location+"/metadata/version-hint.text", []byte("2"), 0o644))
	require.NoError(t, os.Remove(spec.MetadataPath()))

	require.NoError(t, table.Refresh(t.Context()))
	assert.Nil(t, table.CurrentSnapshot())
	assert.Empty(t, planPaths(t, table.NewScan()))
	assert.Equal(t, spec.DataPaths(), planPaths(t, before))

	require.NoError(t, os.RemoveAll(spec.Location))
	require.ErrorIs(t, table.Refresh(t.Context()), host.ErrNotFound)
	assert.Equal(t, "v2.metadata.json", filepath.Base(table.MetadataLocation()), "a failed refresh changes nothing")
}

func TestDamageIsAnErrorThatNamesTheFile(t *testing.T) {
	spec := memTable(3, 2*hosttest.BlockEntries)
	good := spec.Build()
	damages := map[string]func([]byte) []byte{
		"empty":     func([]byte) []byte { return []byte{} },
		"truncated": func(b []byte) []byte { return b[:len(b)-20] },
		"foreign":   func([]byte) []byte { return []byte("<html>503 Slow Down</html>") },
	}
	check := func(path, name string, data []byte, kind error) {
		t.Run(filepath.Base(path)+"/"+name, func(t *testing.T) {
			store := hosttest.NewStore(good)
			require.NoError(t, store.Delete(t.Context(), path))
			if data != nil {
				require.NoError(t, store.Create(t.Context(), path, data))
			}
			_, err := openAndPlan(t.Context(), newTenant(t, host.Policy{}, store), spec.MetadataPath())
			require.ErrorIs(t, err, kind)
			assert.ErrorContains(t, err, path)
		})
	}
	manifest := spec.ManifestPath(1)
	for _, path := range []string{spec.MetadataPath(), spec.ListPath(), manifest} {
		check(path, "missing", nil, host.ErrNotFound)
		for name, damage := range damages {
			check(path, name, damage(good[path]), host.ErrCorrupt)
		}
	}
	// What is left is valid Avro, and only the manifest list's counts give it away.
	parts := bytes.SplitAfter(good[manifest], []byte(hosttest.SyncMarker))
	check(manifest, "cut at a block", bytes.Join(parts[:2], nil), host.ErrCorrupt)
}

func TestAClosedTenantRefusesCalls(t *testing.T) {
	tenant := newTenant(t, host.Policy{}, nil)
	table := open(t, tenant, samplePath)
	n := 0
	for _, err := range table.NewScan().PlanFiles(t.Context()) {
		require.NoError(t, err, "a call in progress runs to its end")
		require.NoError(t, tenant.Close())
		n++
	}
	assert.Equal(t, sampleFiles, n)
	assert.ErrorContains(t, table.Refresh(t.Context()), "closed")
}
