// Package hosttest makes the tables, stores and modules that the host's tests
// need. It shares no code with the planner, so the two check each other.
package hosttest

import (
	"bytes"
	"compress/flate"
	"encoding/binary"
)

// SyncMarker ends the header and every block of the Avro files made here.
const SyncMarker = "0123456789abcdef"

// Long appends an Avro int or long.
func Long[T int | int64](dst []byte, v T) []byte { return binary.AppendVarint(dst, int64(v)) }

func text[T string | []byte](dst []byte, s T) []byte { return append(Long(dst, len(s)), s...) }

// Header starts a deflate Avro file. Metadata is further keys and values.
func Header(schema string, metadata ...string) []byte {
	metadata = append(metadata, "avro.schema", schema, "avro.codec", "deflate")
	dst := Long([]byte("Obj\x01"), len(metadata)/2)
	for _, s := range metadata {
		dst = text(dst, s)
	}
	return append(Long(dst, 0), SyncMarker...)
}

// Block appends a block of count records that are already deflated.
func Block(dst []byte, count int64, deflated []byte) []byte {
	return append(text(Long(dst, count), deflated), SyncMarker...)
}

// Deflate compresses with the standard library, which the host does not use.
func Deflate(data []byte) []byte { return deflate(data, (*flate.Writer).Close) }

// Bomb returns about a KiB for each MiB of zeros that it inflates to.
func Bomb(mebibytes int) []byte {
	piece := deflate(make([]byte, 1<<20), (*flate.Writer).Flush)
	return append(bytes.Repeat(piece, mebibytes), Deflate(nil)...)
}

func deflate(data []byte, finish func(*flate.Writer) error) []byte {
	var buf bytes.Buffer
	w, _ := flate.NewWriter(&buf, flate.BestSpeed) // None of this can fail.
	_, _ = w.Write(data)
	_ = finish(w)
	return buf.Bytes()
}
