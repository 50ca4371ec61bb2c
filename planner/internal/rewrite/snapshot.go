package rewrite

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/iceplan/iceplan/abi"
	"github.com/iceplan/iceplan/planner/internal/avro"
	"github.com/iceplan/iceplan/planner/internal/commit"
	"github.com/iceplan/iceplan/planner/internal/manifests"
	"github.com/iceplan/iceplan/planner/internal/metadata"
	"github.com/iceplan/iceplan/planner/internal/tables"
)

// proposal is a snapshot that applies a plan to one base.
type proposal struct {
	commit.Proposal
	snapshot abi.Snapshot
	// added are the plan's new manifests, as this snapshot lists them.
	added []*manifests.File
}

// propose writes the manifest list. All that depends on the base is derived
// here, again for each attempt, so the manifests themselves can be reused.
func (a *action) propose(b *base, p *plan, snapshotID int64, attempt int, now commit.Moment) (*proposal, error) {
	if caveat := b.destination.Caveat; caveat != "" {
		a.host.Warn("%s", caveat)
	}
	kept, mark := p.kept(b), a.files.Mark()
	name := fmt.Sprintf("/%s%d-%d-%s.avro", tables.ListPrefix, snapshotID, attempt, now.UUID())
	s := abi.Snapshot{
		ID: snapshotID, ParentID: &b.snapshot.ID, SchemaID: &b.CurrentSchema.ID, Operation: metadata.Replace,
		// Readers refuse logs that run backwards, as they would if this clock is slow.
		TimestampMs:  max(now.Ms, b.LastUpdatedMs, b.snapshot.TimestampMs+1),
		Summary:      a.summary(b, p, len(kept)),
		ManifestList: b.destination.Recorded + name,
	}
	if b.FormatVersion > 1 {
		s.SequenceNumber = b.LastSequenceNumber + 1
	}
	listed := slices.Concat(p.added, kept)
	for i, m := range listed {
		listed[i] = new(*m)
	}
	added := listed[:len(p.added)]
	for _, m := range added {
		m.AddedSnapshotID, m.SequenceNumber = s.ID, s.SequenceNumber
	}
	if b.FormatVersion >= 3 {
		s.FirstRowID, s.AddedRows = &b.NextRowID, new(assignRowIDs(listed, b.NextRowID))
	}

	var updates []metadata.Update
	if b.hasStrays {
		b.mendPaths(listed)
		renamed, err := a.mendHistory(b, now)
		if err != nil {
			return nil, err
		}
		updates = append(updates, renamed)
	}
	if err := a.writeList(b, name, b.FormatVersion, &s, listed, now); err != nil {
		return nil, err
	}
	updates = append(updates, metadata.AddSnapshot{Snapshot: s}, metadata.SetSnapshotRef{Name: a.branch(), Type: metadata.Branch, SnapshotID: s.ID})
	return &proposal{
		Proposal: commit.Proposal{Updates: updates, Destination: b.destination, Moment: now, Files: a.files.Since(mark)},
		snapshot: s, added: added,
	}, nil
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

// writeList writes a snapshot's manifest list, whose name starts with a slash.
func (a *action) writeList(b *base, name string, version int, s *abi.Snapshot, listed []*manifests.File, now commit.Moment) (err error) {
	parent := "null" // As Java spells it.
	if s.ParentID != nil {
		parent = strconv.FormatInt(*s.ParentID, 10)
	}
	header := []avro.Property{
		{Key: "snapshot-id", Value: strconv.FormatInt(s.ID, 10)},
		{Key: "parent-snapshot-id", Value: parent},
		{Key: "format-version", Value: strconv.Itoa(version)},
	}
	if version > 1 {
		header = append(header, avro.Property{Key: "sequence-number", Value: strconv.FormatInt(s.SequenceNumber, 10)})
	}
	if s.FirstRowID != nil {
		header = append(header, avro.Property{Key: "first-row-id", Value: strconv.FormatInt(*s.FirstRowID, 10)})
	}
	format := manifests.NewListFormat(version, b.manifests)
	a.writer.Start(format.Schema(), header, now.Random)
	var record []byte
	for _, m := range listed {
		a.host.Work(1000)
		if record, err = format.Append(record[:0], m); err != nil {
			return err
		}
		a.writer.Add(record)
	}
	if err := a.writer.Compress(); err != nil {
		return err
	}
	return a.files.Write(b.destination.Folder+name, a.writer.Take(), false)
}

func isReserved(key string) bool {
	return slices.Contains(tables.TotalKeys, key) || strings.HasPrefix(key, "manifests-") ||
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
	maps.Copy(summary, b.newTotals())
	if b.staysHere {
		summary[openedFolderKey] = b.Folder()
	}
	maps.Copy(summary, a.SnapshotProperties)
	return summary
}
