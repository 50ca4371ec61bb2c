package deletes

import "github.com/iceplan/iceplan/planner/internal/manifests"

// Targets returns a delete file's kind, and the paths that it is known to hold
// deletes for. One that spans several data files shows the first and the last,
// as its bounds. Those may have been cut short, and then name no file.
func Targets(e *manifests.Entry) (Kind, [][]byte) {
	switch kind, target := scope(e); kind {
	case DeletionVector, FilePosition:
		return kind, [][]byte{target}
	case PartitionPosition:
		lower, upper := e.Bound(manifests.LowerBounds, manifests.FilePathID), e.Bound(manifests.UpperBounds, manifests.FilePathID)
		if len(target) == 0 && len(lower) > 0 && len(upper) > 0 {
			return kind, [][]byte{lower, upper}
		}
		return kind, nil
	default:
		return kind, nil
	}
}
