package main

import (
	"encoding/csv"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/iceplan/iceplan/host/internal/hosttest"
)

func TestPlanAsCSV(t *testing.T) {
	table := smallTable(t)
	assert.Equal(t, []string{
		"file_path,file_format,spec_id,partition,record_count,file_size_in_bytes,start,length,delete_file_count,residual_filter",
		"s3://b/t/data/1.parquet,parquet,0,part=1,100,1000,0,1000,0,id < 400",
	}, succeed(t, "plan", table, "--format=csv", "--filter", "part = 1 AND id < 400"))
	lines := succeed(t, "plan", table, "--format=csv", "--groups", "--changelog", "--ids-as-strings")
	assert.Regexp(t, "^group,estimated_rows_count,operation,change_ordinal,commit_snapshot_id,file_path,", lines[0])
	assert.Regexp(t, "^1,100,insert,0,'7000000000000000001,s3://b/t/data/0.parquet,", lines[1])
}

// Java's plans show that this commit replaced the position deletes of d6 with a vector.
func TestRowDeletesInEachFormat(t *testing.T) {
	const commit = "2637214258307664612"
	d6 := func(format string) (header, task string) {
		lines := succeed(t, "plan", "../../../testdata/tables/upgraded", "--changelog", "--row-deletes", "--format", format,
			"--from-snapshot", commit, "--inclusive", "--to-snapshot", commit, "--filter", "name >= '😀'")
		return lines[0], lines[slices.IndexFunc(lines, func(line string) bool { return strings.Contains(line, "/d6.parquet") })]
	}
	header, task := d6("csv")
	assert.Regexp(t, "^operation,change_ordinal,commit_snapshot_id,added_delete_file_count,file_path,", header)
	assert.Regexp(t, "^delete,0,"+commit+",1,s3:.*,0,1700,1,[^,]*$", task)
	header, task = d6("table")
	assert.Regexp(t, "SNAPSHOT +ADDED DELETES +SIZE +RECORDS +DELETES", header)
	assert.Regexp(t, "^delete rows +0 +"+commit+" +1 +1.7 KiB +2 +1 ", task)
	_, task = d6("jsonl")
	assert.Regexp(t, `"delete-files":.*/p12.parquet".*"added-delete-files":.*/v18.puffin".*"operation":"delete"`, task)
}

func TestInspectAsCSV(t *testing.T) {
	table := hosttest.Table{Location: "s3://b/t", Manifests: 2, Files: 4, Properties: map[string]string{"note": `=SUM(1,"2")`}}.Download(t)
	assert.Equal(t, []string{"readable_metrics.id.lower_bound,partition.part,key_metadata", "700,3,", "300,3,"},
		succeed(t, "inspect", table, "files", "--format=csv", "--filter", "partition.part = 3", "--sort", "file_path:desc",
			"--select", "readable_metrics.id.lower_bound, partition, key_metadata"))
	assert.Equal(t, []string{"name"}, succeed(t, "inspect", table, "refs", "--format=csv", "--select=name", "--filter", "name = 'none'"))

	records, err := csv.NewReader(strings.NewReader(strings.Join(succeed(t, "inspect", table, "properties", "--format=csv"), "\n"))).ReadAll()
	require.NoError(t, err)
	assert.Contains(t, records, []string{"note", `'=SUM(1,"2")`})
}

func TestDefuse(t *testing.T) {
	for text, want := range map[string]string{
		"=1+1": "'=1+1", "+1": "'+1", "@a": "'@a", "-1+1": "'-1+1", "  =1": "'  =1", "\t=1": `\t=1`, "a\r\n=1": `a\r\n=1`, "a;=1": "a;'=1",
		"-5": "-5", "-0.25": "-0.25", "-1.5e-07": "-1.5e-07", "a=b": "a=b", "2024-02": "2024-02", "": "",
	} {
		assert.Equal(t, want, defuse(text))
	}
}

func TestQuoteIDs(t *testing.T) {
	for document, want := range map[string]string{
		`{"snapshot-id":7,"parent_id": -8,"length":9}`:           `{"snapshot-id":"7","parent_id": "-8","length":9}`,
		`{"parent_id":null,"a":"snapshot-id","b":[1]}`:           `{"parent_id":null,"a":"snapshot-id","b":[1]}`,
		`[9007199254740991,9007199254740992,-9007199254740993]`:  `[9007199254740991,"9007199254740992","-9007199254740993"]`,
		`["\"snapshot-id\":9007199254740993",1e+300,true,false]`: `["\"snapshot-id\":9007199254740993",1e+300,true,false]`,
	} {
		assert.Equal(t, want, string(quoteIDs([]byte(document))))
	}
}

func TestEveryCommandCanPrintIDsAsStrings(t *testing.T) {
	table, id := smallTable(t), strconv.FormatInt(hosttest.SnapshotID, 10)
	for _, command := range []string{"plan", "plan --changelog", "explain --filter id=1", "inspect", "inspect entries", "rewrite --dry-run --record-opened-path"} {
		words := strings.Fields(command)
		output := strings.Join(succeed(t, append([]string{words[0], table, "--format=json", "--ids-as-strings"}, words[1:]...)...), "\n")
		decode[any](t, output)
		assert.Contains(t, output, `"`+id+`"`, command)
		assert.NotRegexp(t, ": ?"+id, output, command)
	}
}

func TestTablesFitTheWidth(t *testing.T) {
	commands := []string{"plan", "plan --groups"}
	for subject := range strings.SplitSeq(subjects, ", ") {
		commands = append(commands, "inspect "+subject)
	}
	for _, command := range commands {
		words := strings.Fields(command)
		for _, line := range succeed(t, append([]string{words[0], "../../../testdata/tables/evolution", "--width=80"}, words[1:]...)...) {
			assert.LessOrEqual(t, textWidth(line), 80, "%s: %s", command, line)
		}
	}
}

func TestGridFitsInSteps(t *testing.T) {
	for width, want := range map[int][]string{
		0:  {"record_count  id  file_path", "           5   7  s3://bucket/table/data/a.parquet"},
		45: {"record_", "  count  id  file_path", "      5   7  s3://bucket/table/data/a.parquet"},
		25: {"record_", "  count  file_path", "      5  …/data/a.parquet", "Shortened to fit. --width 0 shows it whole."},
		20: {"record_count  5", "id            7", "file_path     s3://bucket/table/data/a.parquet"},
	} {
		var out strings.Builder
		s := newSession(&globalFlags{Width: new(uint16(width))}, nil, secrets{}, &out, &out)
		g := s.grid(right("record_count"), column{title: "id", right: true, spare: 1}, paths("file_path"))
		g.row("5", "7", "s3://bucket/table/data/a.parquet")
		g.flush()
		require.NoError(t, s.out.Flush())
		assert.Equal(t, strings.Join(want, "\n")+"\n", out.String(), width)
	}
}

func TestCellsForPeople(t *testing.T) {
	assert.Equal(t, "2024-01-15 10:30:00", timeText("2024-01-15T10:30:00.000000+00:00"))
	assert.Equal(t, "2024-01-15 10:30:00.100", timeText("2024-01-15T10:30:00.100000+00:00"))
	assert.Equal(t, "2024-01-15 10:30:00.000001", timeText("2024-01-15T10:30:00.000001000"))
	assert.Equal(t, "7 days", ageText(7*24*3600*1000))
	assert.Equal(t, "90 minutes", ageText(90*60*1000))
	assert.Equal(t, "日本…", shorten("日本語です", 6))
	assert.Equal(t, "one two\n  three", wrap("one two three", 8, "  "))
}

func TestOnlyPeopleSeeMonthsAsText(t *testing.T) {
	const table = "../../../testdata/tables/history"
	for _, command := range [][]string{{"plan", table}, {"inspect", table, "partitions"}, {"explain", table, "--filter", "day < '1960-01-01'"}} {
		month := `\b\d{4}-\d\d[^-\d]`
		assert.Regexp(t, month, strings.Join(succeed(t, command...), "\n"), command)
		assert.NotRegexp(t, `['"]`+month, strings.Join(succeed(t, append(command, "--format=json")...), "\n"), command)
	}
}

func TestOverviewOfAnotherSnapshot(t *testing.T) {
	// From the totals that Java recorded for the tag.
	assert.Regexp(t, `\nSnapshot +\d+ at .*\nTotals +214 data files`, strings.Join(succeed(t, "inspect", sample, "--ref", "week-1"), "\n"))
	overview := decode[struct {
		Snapshot struct{ Summary map[string]string }
	}](t, succeed(t, "inspect", sample, "--ref", "week-1", "--format=json")...)
	assert.Equal(t, "214", overview.Snapshot.Summary["total-data-files"])
}

func TestOpaqueTermsAreOnUnlessTurnedOff(t *testing.T) {
	for _, command := range []string{"plan", "explain"} {
		args := []string{command, smallTable(t), "--filter", "id % 2 = 0"}
		status, _, stderr := iceplan(t.Context(), args...)
		assert.Equal(t, exitDone, status, stderr)
		status, _, _ = iceplan(t.Context(), append(args, "--option", "iceplan.opaque-terms=false")...)
		assert.Equal(t, exitFailed, status)
	}
}
