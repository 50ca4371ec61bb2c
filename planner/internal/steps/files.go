package steps

import (
	"errors"
	"iter"

	"github.com/iceplan/iceplan/abi"
	"github.com/iceplan/iceplan/planner/internal/fault"
)

const (
	// ChunkSize bounds the bytes of one file that move in one step.
	ChunkSize = 4 << 20
	// A batch of reads holds at most batchFiles files, and about one chunk.
	batchFiles = 64
	// Recorded lengths are often a little wrong, so a first read asks for more.
	lengthSlack = 16 << 10
)

// File is the start of a file. [Host.ReadRange] fetches the rest.
type File struct {
	Path string
	Size int64
	Head []byte
}

// Wanted names a file, with a guess at its size.
type Wanted struct {
	Path string
	Size int64
}

// ReadEach yields the files in order, and fetches them in batches so that
// their round trips overlap. A file's Head lives in *buf until the next file.
func (h *Host) ReadEach(buf *[]byte, wanted []Wanted) iter.Seq2[File, error] {
	return func(yield func(File, error) bool) {
		for rest := wanted; len(rest) > 0; {
			ranges := nextBatch(rest)
			rest = rest[len(ranges):]
			files, err := h.read(buf, abi.Read{Files: ranges})
			if err != nil {
				yield(File{}, err)
				return
			}
			for i, f := range files {
				if !yield(File{Path: ranges[i].Path, Size: f.Size, Head: f.Data}, check(ranges[i], f)) {
					return
				}
			}
		}
	}
}

func nextBatch(wanted []Wanted) []abi.FileRange {
	var ranges []abi.FileRange
	var total int64
	for _, w := range wanted[:min(len(wanted), batchFiles)] {
		length := min(max(w.Size, 0), ChunkSize-lengthSlack) + lengthSlack
		total += length
		if total > ChunkSize {
			break
		}
		ranges = append(ranges, abi.FileRange{Path: w.Path, Length: length})
	}
	return ranges
}

// ReadRange reads a part of one file into *buf, and returns the file's size too.
func (h *Host) ReadRange(buf *[]byte, r abi.FileRange, pin bool) (data []byte, size int64, err error) {
	files, err := h.read(buf, abi.Read{Files: []abi.FileRange{r}, Pin: pin})
	if err != nil {
		return nil, 0, err
	}
	return files[0].Data, files[0].Size, check(r, files[0])
}

// Presence is what a store says of whether a file exists.
type Presence struct {
	Exists bool
	// Refusal is set when the store would not say, or redirected to a place that
	// is not allowed. Some do that for every missing file.
	Refusal error
}

// Probe asks whether each of the paths is a file.
func (h *Host) Probe(paths ...string) ([]Presence, error) {
	answers, err := h.Sizes(paths)
	presences := make([]Presence, len(answers))
	for i, answer := range answers {
		switch err := answer.Err; {
		case err == nil:
			presences[i].Exists = true
		case errors.Is(err, abi.CodeUnauthorized), errors.Is(err, abi.CodeDenied):
			presences[i].Refusal = err
		case !errors.Is(err, abi.CodeNotFound):
			return nil, err
		}
	}
	return presences, err
}

// Size is a file's size, or why the store did not give it.
type Size struct {
	Size int64
	Err  error
}

// Sizes asks about files in one step, and reads no byte of them.
func (h *Host) Sizes(paths []string) ([]Size, error) {
	ranges := make([]abi.FileRange, len(paths))
	for i, path := range paths {
		ranges[i].Path = path
	}
	files, err := h.read(&h.scratch, abi.Read{Files: ranges})
	sizes := make([]Size, len(files))
	for i, f := range files {
		sizes[i] = Size{f.Size, check(ranges[i], f)}
	}
	return sizes, err
}

func (h *Host) read(buf *[]byte, read abi.Read) ([]abi.FileData, error) {
	var answer abi.ReadResult
	if err := h.AskInto(buf, abi.StepRead, read, &answer); err != nil {
		return nil, err
	}
	if len(answer.Files) != len(read.Files) {
		return nil, abi.Errorf(abi.CodeInternal, "the host answered %d reads with %d files", len(read.Files), len(answer.Files))
	}
	return answer.Files, nil
}

func check(r abi.FileRange, f abi.FileData) error {
	if f.Error != nil {
		return fault.In(r.Path, f.Error)
	}
	if want := max(min(r.Length, f.Size-r.Offset), 0); int64(len(f.Data)) != want || f.Size < 0 {
		return fault.In(r.Path, abi.Errorf(abi.CodeStorage, "the host gave %d bytes where %d were due", len(f.Data), want))
	}
	return nil
}
