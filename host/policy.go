package host

import (
	"cmp"
	"runtime"
	"slices"
	"time"

	"github.com/iceplan/iceplan/abi"
	"github.com/iceplan/iceplan/host/internal/sandbox"
)

// NamedPlaces stands, in [Policy.Readable] and [Policy.Writable], for the places
// that the caller or the catalog named, and never for one that a table names.
//
// For reading, those are the table's folder (or the folder around its metadata
// file), the targets of [Policy.PathMap] and a rewrite's staging location. For
// writing, they are the folder of the metadata file and the staging location.
const NamedPlaces = "<named places>"

// Policy says what each call may touch and use. The zero value suits a program
// that opens its own tables. A refusal names the limit that was passed.
type Policy struct {
	// Readable lists the paths and URLs below which files may be read. Nil means
	// [NamedPlaces] alone. Any other list is complete, even an empty one, so a service
	// that takes locations from its tenants sets it to the tenant's warehouse.
	Readable []string
	// Writable lists where a rewrite may create files, which must be Readable
	// too. Nil means [NamedPlaces] alone.
	Writable []string
	// ReadOnly refuses every rewrite except a dry run.
	ReadOnly bool
	// PathMap replaces prefixes of recorded metadata paths before they are read.
	// It takes effect when a table is opened or refreshed.
	PathMap []PathMapping

	// Timeout bounds a call, with its wait for an instance and the time that
	// the caller spends on a stream's results. Default: none.
	Timeout time.Duration
	// Workers is the most cores that a call keeps busy. Above 1, a large scan
	// borrows that many instances besides its own. Default: GOMAXPROCS, up to 8.
	Workers int

	// Memory caps each instance, in bytes, below 4 GiB. Default: 512 MiB.
	Memory int64
	// BufferSize bounds the files read ahead and the results queued by workers,
	// in bytes. Default: 64 MiB.
	BufferSize int64
	// MetadataSize bounds table metadata JSON, after gunzip. Default: 256 MiB.
	MetadataSize int64
	// BlockSize bounds one inflated Avro block. Default: 128 MiB.
	BlockSize int64
	// Nesting bounds the depth of JSON, types and filters. Default: 200.
	Nesting int

	// MaxFilesRead bounds [Usage.FilesRead]. Default: none.
	MaxFilesRead int64
	// MaxBytesRead bounds [Usage.BytesRead]. Default: none.
	MaxBytesRead int64
	// MaxBytesInflated bounds [Usage.BytesInflated]. Default: none.
	MaxBytesInflated int64
	// MaxBytesSpilled bounds [Usage.BytesSpilled]. Default: none.
	MaxBytesSpilled int64
	// MaxResults bounds [Usage.Results]. Default: none.
	MaxResults int64
}

// PathMapping replaces the prefix From with To.
type PathMapping = abi.PathMapping

// withDefaults returns a copy that shares no slice with p.
func (p Policy) withDefaults() Policy {
	p.Readable, p.Writable = orNamedPlaces(p.Readable), orNamedPlaces(p.Writable)
	p.PathMap = slices.Clone(p.PathMap)
	p.Workers = cmp.Or(p.Workers, min(runtime.GOMAXPROCS(0), 8))
	p.BufferSize = cmp.Or(p.BufferSize, 64<<20)
	l := p.limits().WithDefaults()
	p.Memory, p.MetadataSize, p.BlockSize, p.Nesting = min(l.Memory, sandbox.MaxMemory), l.MetadataSize, l.BlockSize, l.Nesting
	return p
}

func orNamedPlaces(places []string) []string {
	if places == nil {
		return []string{NamedPlaces}
	}
	return slices.Clone(places)
}

func (p Policy) limits() abi.Limits {
	return abi.Limits{Memory: p.Memory, MetadataSize: p.MetadataSize, BlockSize: p.BlockSize, Nesting: p.Nesting}
}

func (p Policy) validate() error {
	if min(int64(p.Timeout), int64(p.Workers), p.Memory, p.BufferSize, p.MetadataSize, p.BlockSize, int64(p.Nesting),
		p.MaxFilesRead, p.MaxBytesRead, p.MaxBytesInflated, p.MaxBytesSpilled, p.MaxResults) < 0 {
		return abi.Errorf(ErrInvalidArgument, "the policy has a negative limit; zero means the default")
	}
	return nil
}
