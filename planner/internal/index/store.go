package index

import (
	"encoding/binary"
	"fmt"
	"strconv"

	"github.com/cespare/xxhash/v2"

	"github.com/iceplan/iceplan/abi"
	"github.com/iceplan/iceplan/planner/internal/manifests"
	"github.com/iceplan/iceplan/planner/internal/steps"
)

const (
	sealSize = 8
	// batchSize is the size at which new blobs are sent.
	batchSize = 1 << 20
)

// The kinds of blob. The number after one is a page's, or a column's field id.
const (
	kindSummary       = "m"
	kindColumnSummary = "c"
	kindBounds        = "b"
	kindStatistics    = "s"
	kindPage          = "p"
	kindTotal         = "t"
	kindShares        = "h"
	kindSchema        = "a"
)

// name stands for a manifest in keys. A key holds only half of it, and the seal
// the other half, so that manifests whose keys collide just miss.
type name struct {
	prefix string
	secret uint64
}

// key is where a blob is stored, and what its seal must be made with.
type key struct {
	text string
	seed uint64
}

func (n name) key(kind string, number int) key {
	text := n.prefix + kind + strconv.Itoa(number)
	return key{text, n.secret ^ xxhash.Sum64String(text)}
}

// store is the host's byte store. A blob ends in a seal, its checksum under its key.
type store struct {
	host  *steps.Host
	scope string

	// pending holds new blobs, which lie one after another in data.
	pending abi.Blobs
	data    []byte
}

func (s *store) nameOf(m *manifests.File) name {
	s.host.Work(2000)
	identity := fmt.Sprintf("%d %d %s", m.Length, m.AddedSnapshotID, m.Location)
	return name{s.scope + strconv.FormatUint(xxhash.Sum64String(identity), 36) + ".", xxhash.Sum64String(identity + "+")}
}

// schemaKey returns the key of an Avro schema, which many manifests share.
func (s *store) schemaKey(hash uint64) key {
	return name{prefix: s.scope + strconv.FormatUint(hash, 36) + "."}.key(kindSchema, 0)
}

// recall returns the blobs of the keys, with nil for any that is missing or
// damaged. They live in *buf.
func (s *store) recall(buf *[]byte, keys []key) ([][]byte, error) {
	if len(keys) == 0 {
		return nil, nil
	}
	request := abi.Blobs{Keys: make([]string, len(keys))}
	for i, k := range keys {
		request.Keys[i] = k.text
	}
	var answer abi.Blobs
	if _, err := s.host.OfferInto(buf, abi.StepRecall, request, &answer); err != nil {
		return nil, err
	}
	blobs := make([][]byte, len(keys))
	for i, sealed := range answer.Blobs[:min(len(keys), len(answer.Blobs))] {
		s.host.Work(len(sealed) / 2)
		size := len(sealed) - sealSize
		if size >= 0 && binary.LittleEndian.Uint64(sealed[size:]) == keys[i].seed^xxhash.Sum64(sealed[:size]) {
			blobs[i] = sealed[:size:size]
		}
	}
	return blobs, nil
}

// remember copies a blob, for the next flush.
func (s *store) remember(k key, blob []byte) {
	start := len(s.data)
	s.data = binary.LittleEndian.AppendUint64(append(s.data, blob...), k.seed^xxhash.Sum64(blob))
	s.pending.Keys, s.pending.Blobs = append(s.pending.Keys, k.text), append(s.pending.Blobs, s.data[start:])
}

func (s *store) flushIfFull() error {
	if len(s.data) < batchSize {
		return nil
	}
	return s.flush()
}

func (s *store) flush() error {
	if len(s.pending.Keys) == 0 {
		return nil
	}
	err := s.host.Emit(abi.StepRemember, s.pending)
	clear(s.pending.Blobs) // They may lie in buffers that data has outgrown.
	s.pending.Keys, s.pending.Blobs, s.data = s.pending.Keys[:0], s.pending.Blobs[:0], s.data[:0]
	return err
}
