package planner_test

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/iceplan/iceplan/abi"
	"github.com/iceplan/iceplan/host"
	pt "github.com/iceplan/iceplan/planner/internal/plannertest"
)

// verified returns each problem as "severity kind path", and the verdict.
func verified(t *testing.T, files pt.Files, options host.VerifyOptions) (problems []string, verdict host.Row) {
	t.Helper()
	table, err := openAt(t, files, pt.Location)
	require.NoError(t, err)
	rows := rowsOf(t, table.Verify(options))
	for _, row := range rows[:len(rows)-1] {
		problems = append(problems, fmt.Sprint(row.Get("severity"), " ", row.Get("kind"), " ", row.Get("path")))
	}
	require.Equal(t, "verdict", rows[len(rows)-1].Get("kind"))
	return problems, rows[len(rows)-1]
}

// victim is a sound table of version 3: some appends, and then a commit that adds
// a data manifest and a manifest of deletion vectors. Damage goes into that last
// commit, so its parent stays whole.
type victim struct {
	pt.Table
	random *rand.Rand
	// old is a data file of the first commit that has a vector, and spare one that has none.
	old, spare            pt.Entry
	data, deletes         *pt.Manifest
	dataPath, deletesPath string
	listPath              string
	// harm changes the files once they are written.
	harm func(pt.Files) pt.Files
}

func newVictim(seed uint64) *victim {
	random := rand.New(rand.NewPCG(seed, 0))
	v := &victim{random: random, harm: func(files pt.Files) pt.Files { return files }}
	v.Table = pt.Table{
		Version: 3, Schemas: []pt.Schema{pt.Columns("p int", "id long")},
		Specs: []pt.Spec{{identity(1, "p")}, {{ID: 1001, Source: 2, Name: "b", Transform: "bucket[16]"}}},
	}
	format := func() pt.Format { return pt.Format{BlockLength: 1, Codec: pt.Codecs[random.IntN(len(pt.Codecs))]} }
	files, count := 0, 0
	manifest := func() pt.Manifest {
		m := pt.Manifest{Format: format(), Summaries: []pt.Summary{ints(0, 9)}}
		for range 2 + random.IntN(4) {
			files++
			m.Entries = append(m.Entries, in(fmt.Sprintf("%s/data/%d", pt.Location, files), 1+random.IntN(8)))
		}
		count++
		return m
	}
	for range 2 + random.IntN(4) {
		v.Snapshots = append(v.Snapshots, pt.Snapshot{Manifests: []pt.Manifest{manifest()}, Format: format()})
	}
	v.old, v.spare = v.Snapshots[0].Manifests[0].Entries[0], v.Snapshots[0].Manifests[0].Entries[1]
	last := &v.Snapshots[len(v.Snapshots)-1]
	last.Manifests = append(last.Manifests, pt.Manifest{Format: format(), Entries: []pt.Entry{vector(pt.Location+"/data/dv", v.old.Path, v.old.Partition...)}})
	v.data, v.deletes = &last.Manifests[0], &last.Manifests[1]
	v.dataPath, v.deletesPath, v.listPath = pt.ManifestPath(count), pt.ManifestPath(count+1), pt.ListPath(len(v.Snapshots))
	last.Edit = func(s pt.Object) {
		s["summary"].(pt.Object)["added-data-files"], s["summary"].(pt.Object)["added-delete-files"] = strconv.Itoa(len(v.data.Entries)), "1"
	}
	return v
}

func (v *victim) files() pt.Files {
	files := v.Build()
	for _, s := range v.Snapshots {
		for _, m := range s.Manifests {
			for _, e := range m.Entries {
				files[e.Path] = make([]byte, 1000)
			}
		}
	}
	return v.harm(files)
}

func (v *victim) someEntry() *pt.Entry { return &v.data.Entries[v.random.IntN(len(v.data.Entries))] }

func (v *victim) editListed(key string, value any) {
	v.data.Edit = func(listed pt.Object) { listed[key] = value }
}

func (v *victim) change(path string, edit func([]byte) []byte) string {
	v.harm = func(files pt.Files) pt.Files { return files.With(path, edit(slices.Clone(files[path]))) }
	return path
}

func (v *victim) remove(path string) string {
	v.harm = func(files pt.Files) pt.Files {
		delete(files, path)
		return files
	}
	return path
}

func (v *victim) cutAtBlock(path string, blocks int) string {
	v.harm = func(files pt.Files) pt.Files { return cutAfter(files, path, v.random.IntN(blocks)) }
	return path
}

func (v *victim) cutInBlock(file []byte) []byte {
	return file[:len(file)-1-v.random.IntN(len(pt.SyncMarker))]
}

func garble(file []byte) []byte { return append([]byte("<html>"), file...) }

// injuries each damage a victim, and return the file that verify must name.
var injuries = []struct {
	name, kind string
	mendable   bool
	inflict    func(*victim) string
}{
	{"a missing list", "missing", false, func(v *victim) string { return v.remove(v.listPath) }},
	{"a missing manifest", "missing", false, func(v *victim) string { return v.remove(v.dataPath) }},
	{"a missing delete manifest", "missing", false, func(v *victim) string { return v.remove(v.deletesPath) }},
	{"a garbled list", "unreadable", false, func(v *victim) string { return v.change(v.listPath, garble) }},
	{"a garbled manifest", "unreadable", false, func(v *victim) string { return v.change(v.dataPath, garble) }},
	{"a list cut in a block", "cut", false, func(v *victim) string { return v.change(v.listPath, v.cutInBlock) }},
	{"a manifest cut in a block", "cut", false, func(v *victim) string { return v.change(v.dataPath, v.cutInBlock) }},
	{"a list cut at a block", "cut", false, func(v *victim) string { return v.cutAtBlock(v.listPath, len(v.Snapshots)+1) }},
	{"a manifest cut at a block", "cut", false, func(v *victim) string { return v.cutAtBlock(v.dataPath, len(v.data.Entries)) }},
	{"a manifest cut at a block, and no length", "cut", false, func(v *victim) string {
		v.editListed("manifest_length", 0)
		return v.cutAtBlock(v.dataPath, len(v.data.Entries))
	}},
	{"the parent's list, with the same totals", "foreign", false, func(v *victim) string {
		v.Snapshots[len(v.Snapshots)-1].Edit = func(s pt.Object) {
			s["summary"] = pt.Object{"operation": "overwrite", "added-data-files": "1", "deleted-data-files": "1"}
		}
		v.harm = func(files pt.Files) pt.Files { return files.With(v.listPath, files[pt.ListPath(len(v.Snapshots)-1)]) }
		return v.listPath
	}},
	{"another table's manifest", "foreign", false, func(v *victim) string {
		v.someEntry().With = pt.Object{"snapshot_id": 777}
		v.editListed("manifest_length", 5)
		return v.dataPath
	}},
	{"a count of no files", "counts", true, func(v *victim) string {
		v.editListed("added_files_count", 0)
		return v.dataPath
	}},
	{"a file that is live twice", "live-twice", false, func(v *victim) string {
		v.data.Entries = append(v.data.Entries, v.spare)
		return v.spare.Path
	}},
	{"two vectors", "two-vectors", false, func(v *victim) string {
		v.deletes.Entries = append(v.deletes.Entries, vector(pt.Location+"/data/dv2", v.old.Path, v.old.Partition...))
		return v.old.Path
	}},
	{"a vector in the wrong partition", "misfiled-delete", false, func(v *victim) string {
		v.deletes.Entries[0].Partition = []any{0}
		return v.deletes.Entries[0].Path
	}},
	{"a vector under the wrong spec", "misfiled-delete", false, func(v *victim) string {
		v.deletes.Spec = 1
		return v.deletes.Entries[0].Path
	}},
	{"deletes for several files, in the wrong partition", "misfiled-delete", false, func(v *victim) string {
		paths := pt.Stat{ID: 2147483546, Lower: []byte(v.spare.Path), Upper: []byte("z")}
		v.deletes.Entries = append(v.deletes.Entries, withStats(position(pt.Location+"/data/pos", 0), paths))
		return pt.Location + "/data/pos"
	}},
	{"a vector without its data file", "entry", false, func(v *victim) string {
		v.deletes.Entries[0].With["referenced_data_file"] = nil
		return v.deletesPath
	}},
	{"a summary that ends too soon", "summary", true, func(v *victim) string {
		v.data.Summaries = []pt.Summary{ints(0, int32(v.someEntry().Partition[0].(int))-1)}
		return v.dataPath
	}},
	{"a summary that starts too late", "summary", true, func(v *victim) string {
		v.data.Summaries = []pt.Summary{ints(int32(v.someEntry().Partition[0].(int))+1, 9)}
		return v.dataPath
	}},
	{"a summary that denies a null", "summary", true, func(v *victim) string {
		v.someEntry().Partition = []any{nil}
		return v.dataPath
	}},
	{"a summary of a delete manifest", "summary", true, func(v *victim) string {
		v.deletes.Summaries = []pt.Summary{ints(20, 30)}
		return v.deletesPath
	}},
	{"a file from the future", "sequence-number", false, func(v *victim) string {
		v.someEntry().With = pt.Object{"sequence_number": len(v.Snapshots) + 1}
		return v.dataPath
	}},
	{"a manifest from the future", "sequence-number", false, func(v *victim) string {
		v.editListed("sequence_number", len(v.Snapshots)+1)
		return v.dataPath
	}},
	{"an existing file without a sequence number", "sequence-number", false, func(v *victim) string {
		v.someEntry().Status = pt.Existing
		return v.dataPath
	}},
	{"a least sequence number that is too high", "sequence-number", true, func(v *victim) string {
		v.someEntry().With = pt.Object{"sequence_number": 1}
		return v.dataPath
	}},
	{"a vector older than its file", "sequence-number", false, func(v *victim) string {
		target := v.someEntry()
		v.deletes.Entries[0] = vector(pt.Location+"/data/dv", target.Path, target.Partition...)
		v.deletes.Entries[0].With["sequence_number"] = 1
		v.deletes.Edit = func(listed pt.Object) { listed["min_sequence_number"] = 1 }
		return pt.Location + "/data/dv"
	}},
	{"row ids that overlap", "row-ids", false, func(v *victim) string {
		e := v.someEntry()
		e.With = pt.Object{"first_row_id": 1 + v.random.IntN(9), "record_count": 1}
		return e.Path
	}},
	{"row ids that were not given out", "row-ids", false, func(v *victim) string {
		v.editListed("first_row_id", 1_000_000)
		return v.dataPath
	}},
	{"a missing data file", "content-file", false, func(v *victim) string { return v.remove(v.someEntry().Path) }},
	{"a missing delete file", "content-file", false, func(v *victim) string { return v.remove(v.deletes.Entries[0].Path) }},
	{"a data file of another size", "content-file", false, func(v *victim) string { return v.change(v.someEntry().Path, garble) }},
}

const victims = 12

func TestVerifyFindsNothingInSoundTables(t *testing.T) {
	for seed := range uint64(victims) {
		v := newVictim(seed)
		problems, verdict := verified(t, v.files(), host.VerifyOptions{DataFiles: true, AllSnapshots: true})
		assert.Empty(t, problems)
		assert.Equal(t, "ok", verdict.Get("severity"))
		assert.EqualValues(t, len(v.Snapshots), verdict.Get("snapshot_id"))
	}
}

func TestVerifyFindsEachInjuryAndNamesTheFile(t *testing.T) {
	for _, injury := range injuries {
		t.Run(injury.name, func(t *testing.T) {
			for seed := range uint64(victims) {
				v := newVictim(seed)
				path := injury.inflict(v)
				files, options := v.files(), host.VerifyOptions{DataFiles: true, AllSnapshots: seed%2 == 0}
				problems, verdict := verified(t, files, options)
				damage := slices.DeleteFunc(problems, func(p string) bool { return strings.HasPrefix(p, "harmless") })
				require.Equal(t, []string{"damage " + injury.kind + " " + path}, slices.Compact(damage), "seed %d", seed)
				require.Equal(t, "damage", verdict.Get("severity"))
				require.EqualValues(t, len(v.Snapshots)-1, verdict.Get("snapshot_id"), "the newest whole snapshot")
				require.Equal(t, injury.mendable, verdict.Get("recount_mends"))
				if injury.mendable {
					assertRecountMends(t, files)
				}
			}
		})
	}
}

func assertRecountMends(t *testing.T, files pt.Files) {
	t.Helper()
	h := newWritingHost(t, files)
	// No manifest is chosen, so nothing but the recount can do the mending.
	h.rewrite(abi.RewriteRequest{Recount: true, Condition: "length < 0"})
	problems, _ := verified(t, h.Files, host.VerifyOptions{DataFiles: true})
	require.Empty(t, problems)
}

func TestVerifyReportsEveryProblem(t *testing.T) {
	v := newVictim(1)
	v.data.Entries = append(v.data.Entries, v.data.Entries[0])
	v.deletes.Summaries = []pt.Summary{ints(20, 30)}
	v.remove(pt.ManifestPath(1))
	problems, verdict := verified(t, v.files(), host.VerifyOptions{})
	assert.ElementsMatch(t, []string{
		"damage missing " + pt.ManifestPath(1), "damage summary " + v.deletesPath, "damage live-twice " + v.data.Entries[0].Path,
	}, problems)
	assert.Nil(t, verdict.Get("snapshot_id"), "every snapshot has the missing manifest")
}

func TestVerifyFindsThatTheNewestVersionIsLost(t *testing.T) {
	files := newVictim(1).files().With(pt.Folder+"/version-hint.text", []byte("2"))
	problems, _ := verified(t, files, host.VerifyOptions{})
	assert.Equal(t, []string{"damage missing " + pt.Folder + "/v2.metadata.json"}, problems)

	named, err := openAt(t, files, pt.MetadataPath)
	require.NoError(t, err)
	assert.Len(t, rowsOf(t, named.Verify(host.VerifyOptions{})), 1, "an old version that is named is just that")
}

func TestTheVerdictNamesADamagedBranch(t *testing.T) {
	v := newVictim(1)
	last := len(v.Snapshots)
	v.remove(v.listPath)
	v.Edit = func(m pt.Object) {
		m["current-snapshot-id"] = 1
		m["refs"] = pt.Object{"main": pt.Object{"type": "branch", "snapshot-id": 1}, "dev": pt.Object{"type": "branch", "snapshot-id": last}}
	}
	_, verdict := verified(t, v.files(), host.VerifyOptions{AllSnapshots: true})
	assert.Contains(t, verdict.Get("message"), fmt.Sprintf(`Snapshot 1 itself is whole. The branch "dev" is damaged, and its newest whole snapshot is %d.`, last-1))
}

func TestVerifyTellsHabitsFromDamage(t *testing.T) {
	setTotal := func(key, value string) func(*victim) {
		return func(v *victim) {
			last := &v.Snapshots[len(v.Snapshots)-1]
			edit := last.Edit
			last.Edit = func(s pt.Object) {
				edit(s)
				s["summary"].(pt.Object)[key] = value
			}
		}
	}
	for name, habit := range map[string]func(*victim){
		"a count that is too high":  func(v *victim) { v.editListed("existing_files_count", 50) },
		"a count that is too low":   func(v *victim) { v.editListed("added_files_count", 1) },
		"no count":                  func(v *victim) { v.editListed("added_rows_count", nil) },
		"wrong rows":                func(v *victim) { v.editListed("added_rows_count", 7) },
		"a length that is too high": func(v *victim) { v.editListed("manifest_length", 1<<20) },
		"a total that is too high":  setTotal("total-data-files", "99"),
		"a total that is too low":   setTotal("total-data-files", "1"),
		"a wrong total of rows":     setTotal("total-records", "5"),
	} {
		t.Run(name, func(t *testing.T) {
			v := newVictim(2)
			habit(v)
			problems, verdict := verified(t, v.files(), host.VerifyOptions{})
			require.Len(t, problems, 1)
			assert.Regexp(t, "^harmless (counts|totals) ", problems[0])
			assert.Equal(t, "ok", verdict.Get("severity"))
			assertRecountMends(t, v.files())
		})
	}
}

func TestAShortfallIsSuspectOnceTheParentHasExpired(t *testing.T) {
	v := newVictim(3)
	v.Edit = func(metadata pt.Object) {
		metadata["snapshots"] = metadata["snapshots"].([]pt.Object)[len(v.Snapshots)-1:]
	}
	problems, verdict := verified(t, cutAfter(v.files(), v.listPath, len(v.Snapshots)), host.VerifyOptions{})
	assert.Equal(t, []string{"suspect totals " + v.listPath}, problems)
	assert.Equal(t, "suspect", verdict.Get("severity"))
}

func TestWhatClickHouseWritesIsSuspectAtWorst(t *testing.T) {
	v := newVictim(6)
	v.data.Summaries = []pt.Summary{{Lower: pt.Long(0), Upper: pt.Long(9)}}
	problems, _ := verified(t, v.files(), host.VerifyOptions{})
	assert.Equal(t, []string{"suspect summary " + v.dataPath}, problems)
	assertRecountMends(t, v.files())

	v = newVictim(6)
	v.editListed("existing_files_count", 50)
	v.data.Entries[0].With = pt.Object{"file_size_in_bytes": 3000}
	problems, verdict := verified(t, v.files(), host.VerifyOptions{DataFiles: true})
	assert.Contains(t, problems, "suspect content-file "+v.data.Entries[0].Path)
	assert.Equal(t, "suspect", verdict.Get("severity"))
}

func TestAFileThatMayNotBeLookedAtIsNotMissing(t *testing.T) {
	v := newVictim(4)
	v.data.Entries[0].Path, v.data.Entries[1].Path = "mem://elsewhere/a", "mem://elsewhere/b"
	files := v.files()
	maps.DeleteFunc(files, func(path string, _ []byte) bool { return strings.HasPrefix(path, "mem://elsewhere") })
	problems, verdict := verified(t, files, host.VerifyOptions{DataFiles: true})
	assert.Equal(t, []string{"not-checked content-file mem://elsewhere/a"}, problems)
	assert.Equal(t, "not-checked", verdict.Get("severity"))
}

func TestAStoresFailureIsNotDamage(t *testing.T) {
	v := newVictim(5)
	h := &pt.Host{Files: v.files(), Server: func(path string, stored []byte, exists bool) ([]byte, error) {
		if path == v.dataPath {
			return nil, abi.Errorf(abi.CodeStorage, "status 500")
		} else if !exists {
			return nil, abi.CodeNotFound
		}
		return stored, nil
	}}
	steps, err := h.Run(abi.OpVerify, abi.InspectRequest{
		Source: abi.Source{Location: pt.Location}, Refinements: []abi.Refinement{{Op: abi.RefineSelect, Names: []string{"severity", "snapshot_id"}}},
	})
	require.NoError(t, err)
	assert.Equal(t, []string{
		string(valid(abi.Append(nil, []any{"not-checked", len(v.Snapshots)}))), string(valid(abi.Append(nil, []any{"not-checked", nil}))),
	}, encodedRows(t, steps))
}
