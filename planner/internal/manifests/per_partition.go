package manifests

import (
	"encoding/binary"

	"github.com/iceplan/iceplan/planner/internal/partition"
)

// PerPartition remembers something about each partition that entries are in,
// by the partition's encoded bytes, so that most entries decode no tuple.
type PerPartition[T any] struct {
	// Build is called for a partition that is not remembered.
	Build func(partition.Tuple) T

	decoder *tupleDecoder
	known   map[string]T
	// recent holds short tuples as two words, which spares them the map.
	recent [64]recentTuple[T]
}

type recentTuple[T any] struct {
	low, high uint64
	// size is one more than the tuple's, so that 0 marks an empty place.
	size  uint64
	value T
}

// mostPartitions bounds the memory of a [PerPartition].
const mostPartitions = 4096

// For returns what Build gave for the entry's partition.
func (c *PerPartition[T]) For(e *Entry) (T, error) {
	if c.decoder != e.tuples {
		c.decoder, c.known, c.recent = e.tuples, map[string]T{}, [len(c.recent)]recentTuple[T]{}
	}
	span := e.spans[partitionTuple]
	size := uint64(span.end - span.start)
	if !e.present.has(partitionTuple) || size > 16 || int(span.start)+16 > len(e.block) {
		return c.lookUp(e)
	}
	words := (*[16]byte)(e.block[span.start:])
	low := binary.LittleEndian.Uint64(words[:]) & (1<<(8*size) - 1)
	high := binary.LittleEndian.Uint64(words[8:]) & (1<<(8*(max(size, 8)-8)) - 1)
	const spread = 0x9e3779b97f4a7c15 // Multiplying by it moves every bit into the top ones.
	place := &c.recent[(low+high*spread)*spread>>58]
	if place.low == low && place.high == high && place.size == size+1 {
		return place.value, nil
	}
	value, err := c.lookUp(e)
	if err == nil {
		place.low, place.high, place.size, place.value = low, high, size+1, value
	}
	return value, err
}

func (c *PerPartition[T]) lookUp(e *Entry) (T, error) {
	raw := e.raw(partitionTuple)
	value, ok := c.known[string(raw)]
	if ok {
		return value, nil
	}
	tuple, err := e.tuples.decode(raw)
	if err != nil {
		return value, err
	}
	if len(c.known) >= mostPartitions {
		clear(c.known)
	}
	value = c.Build(tuple)
	c.known[string(raw)] = value
	return value, nil
}
