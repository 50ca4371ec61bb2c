package health

import (
	"fmt"

	"github.com/iceplan/iceplan/planner/internal/phrase"
	"github.com/iceplan/iceplan/planner/internal/tables"
)

func (s *survey) longHistory() (*Finding, error) {
	const mib = 1 << 20
	ids := s.SnapshotIDs()
	n, size := int64(len(ids)), int64(s.TextSize())
	f := &Finding{Check: "long-history", Count: n, Total: n}
	f.Severity = grade(n >= 500, n >= 2000 || n >= Few && size >= 8*mib, n >= 10_000 || n >= Few && size >= 64*mib)
	f.Evidence = "The table keeps " + phrase.Plural(n, "snapshot")
	if n > 0 {
		first, err := s.Snapshot(ids[0])
		if err != nil {
			return nil, err
		}
		f.Evidence += ", starting at " + tables.FormatTime(first.TimestampMs)
	}
	f.Evidence += fmt.Sprintf(". Every query and commit reads its %s of metadata.", phrase.Size(size))
	f.Remedy = "Expire old snapshots with an engine: expire_snapshots in Spark or Trino."
	return f, nil
}
