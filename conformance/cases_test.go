package conformance

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/iceplan/iceplan/abi"
	"github.com/iceplan/iceplan/host"
)

// testCase is one line of a cases file.
type testCase struct {
	Name        string       `json:"name"`
	Scan        abi.ScanKind `json:"scan"`
	Output      abi.Output   `json:"output"`
	Inspect     string       `json:"inspect"`
	Refinements []refinement `json:"refinements"`
	AnyOrder    bool         `json:"any-order"`
	Differences []string     `json:"differences"`
	Expect      object       `json:"expect"`
	// request is the line up to its expectation.
	request []byte
}

// refinement is the ABI's, with its ids as strings.
type refinement struct {
	abi.Refinement
	ID   int64 `json:"id,string"`
	ToID int64 `json:"to-id,string"`
}

const committed = "../testdata"

// suite is the folder that holds tables/ and cases/.
var suite = cmp.Or(os.Getenv("ICEPLAN_CASES"), committed)

// shardSize is so small that even these tables go through fork and join.
const shardSize = 32 << 10

func TestCases(t *testing.T) {
	rt := newRuntime(t, host.Options{ShardSize: shardSize})
	indexed := newRuntime(t, host.Options{ShardSize: shardSize, IndexSize: indexSize})
	var harmed atomic.Int64
	t.Cleanup(func() { assert.True(t, testing.Short() || harmed.Load() > 0, "no case met a damaged index") })
	for _, name := range tableNames(t, suite) {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			location := filepath.Join(suite, "tables", name)
			table, err := rt.OpenTable(t.Context(), location)
			require.NoError(t, err)
			trial := newIndexTrial(t, indexed, location)
			for _, c := range readCases(t, suite, name) {
				actual := c.outcome(t, table)
				if c.Inspect == "" && !testing.Short() {
					trial.check(t, c, actual)
				}
				if problem := c.mismatch(actual); problem != "" {
					t.Errorf("%s: %s\n%s", c.Name, problem, c.request)
				}
			}
			harmed.Add(int64(trial.harmed))
		})
	}
}

// These cases are apart from the oracle's, which Java answers and released hosts run.
func TestRowDeletesCases(t *testing.T) {
	rt := newRuntime(t, host.Options{ShardSize: 1})
	location := filepath.Join(committed, "tables", "upgraded")
	table, err := rt.OpenTable(t.Context(), location)
	require.NoError(t, err)
	trial := newIndexTrial(t, newRuntime(t, host.Options{ShardSize: 1, IndexSize: indexSize}), location)
	for _, c := range readCaseFile(t, filepath.Join(committed, "row-deletes", "upgraded.jsonl")) {
		actual := c.outcome(t, table)
		trial.check(t, c, actual)
		assert.Empty(t, c.mismatch(actual), c.Name)
	}
}

// outcome describes what the case gives, be it an error.
func (c testCase) outcome(t *testing.T, table *host.Table) object {
	actual, err := c.run(t.Context(), table)
	if failure, ok := errors.AsType[*host.Error](err); ok {
		return object{"error": string(failure.Code), "message": failure.Message}
	}
	require.NoError(t, err, c.Name)
	return actual
}

// A difference that is documented but never met, or the reverse, would be a claim without proof.
func TestDifferencesAreDocumented(t *testing.T) {
	page, err := os.ReadFile("../docs/compatibility.md")
	require.NoError(t, err)
	documented, asserted := map[string]bool{}, map[string]bool{}
	for line := range strings.Lines(string(page)) {
		if rest, ok := strings.CutPrefix(line, "| `"); ok {
			name, _, _ := strings.Cut(rest, "`")
			documented[name] = true
		}
	}
	for _, table := range tableNames(t, committed) {
		for _, c := range readCases(t, committed, table) {
			for _, name := range c.Differences {
				asserted[name] = true
			}
		}
	}
	assert.Equal(t, documented, asserted)
}

// tableNames returns the tables that have cases.
func tableNames(t *testing.T, folder string) (names []string) {
	t.Helper()
	paths, err := filepath.Glob(filepath.Join(folder, "cases", "*.jsonl"))
	require.NoError(t, err)
	require.NotEmpty(t, paths, "no cases in %s", folder)
	for _, path := range paths {
		names = append(names, strings.TrimSuffix(filepath.Base(path), ".jsonl"))
	}
	return names
}

func readCases(t *testing.T, folder, table string) []testCase {
	t.Helper()
	return readCaseFile(t, filepath.Join(folder, "cases", table+".jsonl"))
}

func readCaseFile(t *testing.T, path string) (cases []testCase) {
	t.Helper()
	data, err := os.ReadFile(path)
	require.NoError(t, err)
	for line := range bytes.Lines(data) {
		var c testCase
		require.NoError(t, decode(line, &c), path)
		c.request, _, _ = bytes.Cut(line, []byte(`,"expect":`))
		cases = append(cases, c)
	}
	return cases
}

// decode keeps every digit of a number.
func decode(data []byte, into any) error {
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.UseNumber()
	return decoder.Decode(into)
}

func newRuntime(t *testing.T, options host.Options) *host.Runtime {
	t.Helper()
	if path := os.Getenv("ICEPLAN_MODULE"); path != "" {
		var err error
		options.Module, err = os.ReadFile(path)
		require.NoError(t, err)
	}
	rt, err := host.New(t.Context(), options)
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, rt.Close()) })
	return rt
}
