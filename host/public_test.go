package host_test

import (
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/iceplan/iceplan/host"
	"github.com/iceplan/iceplan/host/internal/hosttest"
)

// publicTable is a row of the README that comes with the tables. Its counts
// are from a plain Avro walk.
type publicTable struct {
	folder, metadataFile                       string
	version, manifests, dataFiles, deleteFiles int
}

var publicRow = regexp.MustCompile(`(?m)^\| (\w+) \| (\d) \| (\S+) \| (\d+) \| (\d+) \| (\d+) \|$`)

// eachPublicTable runs test on the tables that other engines wrote.
func eachPublicTable(t *testing.T, test func(*testing.T, publicTable)) {
	root := os.Getenv("ICEPLAN_PUBLIC_TABLES")
	if root == "" {
		t.Skip("skipped: ICEPLAN_PUBLIC_TABLES does not name the folder of public tables")
	}
	readme, err := os.ReadFile(filepath.Join(root, "README.md"))
	require.NoError(t, err)
	folders, err := filepath.Glob(filepath.Join(root, "*", "metadata"))
	require.NoError(t, err)
	rows := publicRow.FindAllStringSubmatch(string(readme), -1)
	require.NotEmpty(t, rows)
	require.Len(t, rows, len(folders))
	for _, row := range rows {
		number := func(i int) int {
			n, _ := strconv.Atoi(row[i]) // The pattern admits only digits.
			return n
		}
		t.Run(row[1], func(t *testing.T) {
			test(t, publicTable{filepath.Join(root, row[1]), row[3], number(2), number(4), number(5), number(6)})
		})
	}
}

func TestPublicTablesPlan(t *testing.T) {
	tenant := newTenant(t, host.Policy{}, nil)
	eachPublicTable(t, func(t *testing.T, public publicTable) {
		table := open(t, tenant, filepath.Join(public.folder, "metadata", public.metadataFile))
		assert.Equal(t, public.version, table.FormatVersion())
		assert.Len(t, planPaths(t, table.NewScan()), public.dataFiles)
		assert.Len(t, collect(t, table.Manifests(t.Context())), public.manifests)

		// Without a file name, discovery must find the same table.
		assert.Equal(t, table.UUID(), open(t, tenant, public.folder).UUID())
	})
}

func TestPublicTablesInspect(t *testing.T) {
	tenant := newTenant(t, host.Policy{}, nil)
	eachPublicTable(t, func(t *testing.T, public publicTable) {
		table := open(t, tenant, filepath.Join(public.folder, "metadata", public.metadataFile))
		assert.Len(t, collect(t, table.Inspect("data_files").Rows(t.Context())), public.dataFiles)
		assert.Len(t, collect(t, table.Inspect("delete_files").Rows(t.Context())), public.deleteFiles)
	})
}

func TestPublicTablesPlanTheSameAfterARewrite(t *testing.T) {
	tenant := newTenant(t, host.Policy{}, nil)
	eachPublicTable(t, func(t *testing.T, public publicTable) {
		if public.manifests == 0 {
			return
		}
		folder := hosttest.Copy(t, public.folder)
		table := open(t, tenant, folder)
		before, filesBefore := liveFiles(t, table.NewScan()), hosttest.Contents(t, folder)

		// A tiny target gives even a lone manifest a reason to be rewritten.
		result, err := table.RewriteManifests().AllSpecs().TargetSize(1024).Execute(t.Context())
		if err != nil {
			t.Logf("refused: %v", err)
			require.ErrorIs(t, err, host.ErrUnsupported)
			assert.Equal(t, filesBefore, hosttest.Contents(t, folder))
			return
		}
		t.Logf("rewrote %d manifests into %d", len(result.RewrittenManifests), len(result.AddedManifests))
		assert.Equal(t, before, liveFiles(t, open(t, tenant, folder).NewScan()))
		assertOnlyAdded(t, filesBefore, hosttest.Contents(t, folder))
	})
}
