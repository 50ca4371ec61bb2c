package metadata

import (
	"github.com/iceplan/iceplan/abi"
	"github.com/iceplan/iceplan/planner/internal/fault"
	"github.com/iceplan/iceplan/planner/internal/jsontext"
)

// History is the snapshot log.
type History []abi.HistoryEntry

// History returns the snapshot log. work is told how many bytes were passed.
func (t *Table) History(work func(bytes int)) (History, error) {
	var history History
	err := t.readLog("snapshot-log", "snapshot-id", work, func(timestampMs int64, v jsontext.Value) bool {
		id, ok := parseID(v)
		history = append(history, abi.HistoryEntry{TimestampMs: timestampMs, SnapshotID: id})
		return ok
	})
	return history, err
}

// At returns the entry that was current at a time. Writers' clocks disagree,
// so the log is not taken to be sorted. The first wins a tie.
func (h History) At(timestampMs int64) (found abi.HistoryEntry, ok bool) {
	for _, entry := range h {
		if entry.TimestampMs <= timestampMs && (!ok || entry.TimestampMs > found.TimestampMs) {
			found, ok = entry, true
		}
	}
	return found, ok
}

// PreviousFile is an entry of the metadata log.
type PreviousFile struct {
	TimestampMs int64
	Path        string
}

// PreviousFiles returns the metadata log. work is told how many bytes were passed.
func (t *Table) PreviousFiles(work func(bytes int)) ([]PreviousFile, error) {
	var files []PreviousFile
	err := t.readLog("metadata-log", "metadata-file", work, func(timestampMs int64, v jsontext.Value) bool {
		path, ok := v.Str()
		files = append(files, PreviousFile{timestampMs, path})
		return ok
	})
	return files, err
}

// readLog gives add each entry's time and its value under valueKey.
func (t *Table) readLog(log, valueKey string, work func(int), add func(int64, jsontext.Value) bool) error {
	if !t.doc.Has(log) {
		return nil
	}
	text := string(t.doc.Get(log))
	s := jsontext.NewScanner(text, len(text))
	s.Work = work
	for s.Open('['); s.NextElement(); {
		var timestamp, value jsontext.Value
		s.Open('{')
		for key, ok := s.NextKey(); ok; key, ok = s.NextKey() {
			switch v := s.Value(); key {
			case "timestamp-ms":
				timestamp = v
			case valueKey:
				value = v
			}
		}
		if ms, ok := timestamp.Long(); !ok || !add(ms, value) {
			return fault.Corrupt(`an entry of %q lacks a valid "timestamp-ms" or %q`, log, valueKey)
		}
	}
	return fault.Prefix(s.Err(), "%q", log)
}
