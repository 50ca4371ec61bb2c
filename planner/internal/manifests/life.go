package manifests

import "github.com/iceplan/iceplan/abi"

// Life is the consecutive snapshots that have a manifest or a file, by their
// places in a line of ancestors. Both ends are included.
type Life struct{ First, Last int }

// Has reports whether the snapshot at a place is one of them.
func (l Life) Has(place int) bool { return l.First <= place && place <= l.Last }

// AppendTo encodes the life for another instance.
func (l Life) AppendTo(dst []byte) []byte {
	return abi.AppendInt(abi.AppendInt(dst, int64(l.First)), int64(l.Last))
}

// ReadLife undoes [Life.AppendTo].
func ReadLife(r *abi.Reader) Life { return Life{int(r.Int()), int(r.Int())} }
