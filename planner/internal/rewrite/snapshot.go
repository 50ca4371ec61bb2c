package rewrite

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/iceplan/iceplan/abi"
	"github.com/iceplan/iceplan/planner/internal/avro"
	"github.com/iceplan/iceplan/planner/internal/manifests"
	"github.com/iceplan/iceplan/planner/internal/metadata"
)

// proposal is a snapshot that applies a plan to one base.
type proposal struct {
	abi.Snapshot
	// added are the plan's new manifests, as this snapshot lists them.
	added []*manifests.File
}

// propose writes the manifest list. All that depends on the base is derived
// here, again for each attempt, so the manifests themselves can be reused.
func (a *action) propose(b *base, p *plan, snapshotID int64, attempt int, now moment) (*proposal, error) {
	kept := p.kept(b)
	s := &proposal{Snapshot: abi.Snapshot{
		ID: snapshotID, ParentID: &b.snapshot.ID, SchemaID: &b.CurrentSchema.ID, Operation: metadata.Replace,
		// Readers refuse logs that run backwards, as they would if this clock is slow.
		TimestampMs: max(now.ms, b.LastUpdatedMs, b.snapshot.TimestampMs+1),
		Summary:     a.summary(b, p, len(kept)),
	}}
	if b.FormatVersion > 1 {
		s.SequenceNumber = b.LastSequenceNumber + 1
	}
	listed := slices.Concat(p.added, kept)
	for i, m := range listed {
		if listed[i] = new(*m); i < len(p.added) {
			listed[i].AddedSnapshotID, listed[i].SequenceNumber = s.ID, s.SequenceNumber
		}
	}
	s.added = listed[:len(p.added)]
	if b.FormatVersion >= 3 {
		s.FirstRowID, s.AddedRows = &b.NextRowID, new(assignRowIDs(listed, b.NextRowID))
	}
	name := fmt.Sprintf("/snap-%d-%d-%s.avro", s.ID, attempt, now.uuid())
	folder, recorded := b.WriteFolder()
	s.ManifestList = recorded + name
	list, err := a.encodeList(b.FormatVersion, s, listed, now.random)
	if err != nil {
		return nil, err
	}
	return s, a.files.write(folder+name, list, false)
}

// assignRowIDs gives a range to each data manifest without one, even if all its
// entries have their own ids, as Java does. It returns how many ids that took.
func assignRowIDs(listed []*manifests.File, first int64) (used int64) {
	for _, m := range listed {
		if !m.Deletes && !m.FirstRowID.Set {
			m.FirstRowID = manifests.Some(first + used)
			used += m.LiveRows().N
		}
	}
	return used
}

func (a *action) encodeList(version int, s *proposal, listed []*manifests.File, sync [16]byte) (_ []byte, err error) {
	header := []avro.Property{
		{Key: "snapshot-id", Value: strconv.FormatInt(s.ID, 10)},
		{Key: "parent-snapshot-id", Value: strconv.FormatInt(*s.ParentID, 10)},
		{Key: "format-version", Value: strconv.Itoa(version)},
	}
	if version > 1 {
		header = append(header, avro.Property{Key: "sequence-number", Value: strconv.FormatInt(s.SequenceNumber, 10)})
	}
	if s.FirstRowID != nil {
		header = append(header, avro.Property{Key: "first-row-id", Value: strconv.FormatInt(*s.FirstRowID, 10)})
	}
	a.writer.Start(manifests.ListSchema(version), header, sync)
	var record []byte
	for _, m := range listed {
		a.host.Work(1000)
		if record, err = m.AppendListed(record[:0], version); err != nil {
			return nil, err
		}
		a.writer.Add(record)
	}
	err = a.writer.Compress()
	return a.writer.Take(), err
}

// totals are copied from the parent, since a rewrite changes none of them.
var totals = []string{
	"total-records", "total-files-size", "total-data-files", "total-delete-files", "total-position-deletes", "total-equality-deletes",
}

func isReserved(key string) bool {
	return slices.Contains(totals, key) || strings.HasPrefix(key, "manifests-") ||
		key == "operation" || key == "entries-processed" || key == "changed-partition-count"
}

func (a *action) summary(b *base, p *plan, kept int) map[string]string {
	summary := map[string]string{
		"manifests-created":       strconv.Itoa(len(p.added)),
		"manifests-kept":          strconv.Itoa(kept),
		"manifests-replaced":      strconv.Itoa(len(p.replaced)),
		"entries-processed":       "0", // As Java's action writes it.
		"changed-partition-count": "0",
		"engine-name":             "iceplan",
	}
	// The totals may count twice a manifest that was listed twice. With its
	// files listed once, they would make the new list look truncated.
	totalsHold := kept+len(p.replaced) == len(b.manifests)
	for _, key := range totals {
		if n, err := strconv.ParseInt(b.snapshot.Summary[key], 10, 64); err == nil && n >= 0 && totalsHold {
			summary[key] = strconv.FormatInt(n, 10)
		}
	}
	maps.Copy(summary, a.SnapshotProperties)
	return summary
}
