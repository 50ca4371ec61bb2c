package pruning

import (
	"encoding/binary"
	"math"
	"slices"

	"github.com/iceplan/iceplan/planner/internal/expressions"
	"github.com/iceplan/iceplan/planner/internal/manifests"
	"github.com/iceplan/iceplan/planner/internal/transforms"
	"github.com/iceplan/iceplan/planner/internal/types"
)

// window is the values that a filter's top-level comparisons leave to one
// column of longs or timestamps. Most files that are pruned at all lie outside
// one, and testing it on raw bounds takes a quarter of the time of [ruleOut].
//
// It is only a shortcut: it rules out no file that the rules would keep.
type window struct {
	fieldID         int
	least, greatest int64
}

func windowsOf(filter *expressions.Expr) (windows []window) {
	const most = 4 // A file that is kept pays for each.
	conjuncts := []*expressions.Expr{filter}
	if filter.Op == expressions.And {
		conjuncts = filter.Children
	}
	for _, e := range conjuncts {
		p := e.Predicate
		if p == nil || p.Term.Transform.Kind != transforms.Identity || p.Term.Type.Kind != types.Long && !p.Term.Type.Kind.IsTimestamp() {
			continue
		}
		w, ok := windowOf(p)
		switch i := slices.IndexFunc(windows, func(w window) bool { return w.fieldID == p.Term.ID }); {
		case ok && i >= 0:
			windows[i] = window{w.fieldID, max(w.least, windows[i].least), min(w.greatest, windows[i].greatest)}
		case ok && len(windows) < most:
			windows = append(windows, w)
		}
	}
	return windows
}

// windowOf takes < as <=, and > as >=. The rules see to a file on the edge.
func windowOf(p *expressions.Predicate) (window, bool) {
	w := window{p.Term.ID, math.MinInt64, math.MaxInt64}
	switch p.Op {
	case expressions.Lt, expressions.LtEq:
		w.greatest = p.Values[0].Integer()
	case expressions.Gt, expressions.GtEq:
		w.least = p.Values[0].Integer()
	case expressions.Eq:
		w.least, w.greatest = p.Values[0].Integer(), p.Values[0].Integer()
	default:
		return w, false
	}
	return w, true
}

// excludes reports whether a data file has sound bounds that lie outside the window.
func (w *window) excludes(e *manifests.Entry) bool {
	lowerBytes, upperBytes := e.Bound(manifests.LowerBounds, w.fieldID), e.Bound(manifests.UpperBounds, w.fieldID)
	if len(lowerBytes) != 8 || len(upperBytes) != 8 {
		return false
	}
	lower, upper := int64(binary.LittleEndian.Uint64(lowerBytes)), int64(binary.LittleEndian.Uint64(upperBytes))
	return lower <= upper && (upper < w.least || lower > w.greatest) && e.Content == manifests.Data && e.RecordCount() >= 0
}
