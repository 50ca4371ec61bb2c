package manifests

import (
	"github.com/iceplan/iceplan/planner/internal/partition"
	"github.com/iceplan/iceplan/planner/internal/types"
)

// Summarizer works out the partition summaries of a new manifest.
type Summarizer struct {
	spec   *partition.Spec
	fields []fieldRange
}

type fieldRange struct {
	null, nan    bool
	lower, upper types.Value
	// signedLower and signedUpper are a uuid's bounds in Java's order, as keys.
	signedLower, signedUpper string
}

// NewSummarizer returns a summarizer of no partitions.
func NewSummarizer(spec *partition.Spec) *Summarizer {
	return &Summarizer{spec, make([]fieldRange, len(spec.Fields))}
}

// Add takes in the values of one partition, and keeps none of their memory.
func (s *Summarizer) Add(values []types.Value) {
	for i, v := range values {
		switch r, kind := &s.fields[i], s.spec.Fields[i].Type.Kind; {
		case v.IsNull():
			r.null = true
		case kind.IsFloat() && v.IsNaN():
			r.nan = true
		default:
			r.widen(v, kind)
		}
	}
}

func (r *fieldRange) widen(v types.Value, kind types.Kind) {
	if kind == types.UUID {
		key := signedKey(v)
		r.signedUpper = max(r.signedUpper, key)
		if r.lower.IsNull() || key < r.signedLower {
			r.signedLower = key
		}
	}
	if r.lower.IsNull() || types.Compare(v, r.lower) < 0 {
		r.lower = v.Clone()
	}
	if types.Compare(v, r.upper) > 0 {
		r.upper = v.Clone()
	}
}

// signedKey sorts as Java sorts uuids: each half as a signed number.
func signedKey(uuid types.Value) string {
	key := []byte(uuid.Bytes())
	key[0] ^= 0x80
	key[8] ^= 0x80
	return string(key)
}

// Summaries returns nil where Java and other engines would take different
// uuids as the bounds. Either choice would make one of them skip live files,
// while a manifest without summaries is read by all.
func (s *Summarizer) Summaries() []Summary {
	summaries := make([]Summary, len(s.fields))
	for i, r := range s.fields {
		summary, agreed := r.summary(s.spec.Fields[i].Type.Kind)
		if !agreed {
			return nil
		}
		summaries[i] = summary
	}
	return summaries
}

// summary reports too whether all engines agree on the bounds.
func (r *fieldRange) summary(kind types.Kind) (s Summary, agreed bool) {
	s = Summary{ContainsNull: Some(types.Bool(r.null).Integer()), ContainsNaN: Some(types.Bool(r.nan).Integer())}
	if r.lower.IsNull() {
		return s, true
	}
	s.Lower, s.Upper = r.lower.AppendBinary([]byte{}, kind), r.upper.AppendBinary([]byte{}, kind)
	return s, kind != types.UUID || signedKey(r.lower) == r.signedLower && signedKey(r.upper) == r.signedUpper
}
