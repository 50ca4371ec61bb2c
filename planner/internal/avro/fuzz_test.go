package avro_test

import (
	"bytes"
	"errors"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/iceplan/iceplan/abi"
	"github.com/iceplan/iceplan/planner/internal/avro"
	pt "github.com/iceplan/iceplan/planner/internal/plannertest"
	"github.com/iceplan/iceplan/planner/internal/steps"
)

// readBlocks reads a file of which only the first head bytes were fetched.
func readBlocks(file []byte, head int, declines ...abi.Kind) (blocks []avro.Block, err error) {
	var guest steps.Host
	host := pt.Host{Files: pt.Files{"f": file}, Declines: declines}
	_, err = host.Serve(&guest, guest.Start(func([]byte) (any, error) {
		guest.Limits.BlockSize = 1 << 20
		r := avro.NewReader(&guest)
		if _, err := r.Open(steps.File{Path: "f", Size: int64(len(file)), Head: file[:min(head, len(file))]}); err != nil {
			return nil, err
		}
		for {
			block, ok, err := r.Next()
			if !ok {
				return nil, err
			}
			blocks = append(blocks, avro.Block{Count: block.Count, Data: append([]byte{}, block.Data...)})
		}
	}))
	return blocks, err
}

// FuzzContainer checks that a file's blocks depend neither on how it was
// fetched nor on who inflated it.
func FuzzContainer(f *testing.F) {
	for _, codec := range pt.Codecs {
		manifest := pt.Of(pt.Entry{}, pt.Entry{}, pt.Entry{})
		manifest.Format = pt.Format{Codec: codec, BlockLength: 1, Declare: func(string) string { return `"int"` }}
		table := pt.Table{Schemas: []pt.Schema{pt.Columns("id int")}, Snapshots: pt.Append(manifest)}
		f.Add(table.Build()[pt.ManifestPath(1)], uint8(70))
	}
	f.Fuzz(func(t *testing.T, file []byte, head uint8) {
		const magicSize = 4
		whole, err := readBlocks(file, len(file), abi.StepInflate)
		require.NotErrorIs(t, err, abi.CodeInternal)
		if err != nil {
			return
		}
		require.True(t, bytes.HasPrefix(file, []byte("Obj\x01")))
		pieces, err := readBlocks(file, magicSize+int(head))
		require.NoError(t, err)
		require.Equal(t, whole, pieces)
	})
}

// FuzzSchema checks that a value of any schema is passed whole or not at all.
func FuzzSchema(f *testing.F) {
	f.Add(`{"type":"record","name":"a.r","fields":[{"name":"x","type":["null",{"type":"fixed","name":"f","size":2}],"field-id":1},
{"name":"y","type":{"type":"map","values":"f"}},{"name":"z","type":{"type":"array","items":{"type":"int","logicalType":"date"}}}]}`,
		[]byte("\x02ab\x02\x02kcd\x00\x03\x04\x02\x04\x00"))
	f.Add(`["string","double",{"type":"enum","name":"e","namespace":"n","symbols":["A"]},"n.e"]`, []byte("\x06\x00"))
	f.Add(`{"type":"record","name":"r","fields":[{"name":"next","type":["null","r"]}]}`, []byte("\x02\x00"))
	f.Add(`{"type":"array","items":{"type":"record","name":"r","fields":[{"name":"n","type":"null"},{"name":"b","type":"boolean"}]}}`, []byte("\x02\x01\x00"))
	f.Fuzz(func(t *testing.T, text string, data []byte) {
		schema, err := avro.ParseSchema(text, 20, func(int) {})
		if err != nil {
			require.True(t, errors.Is(err, abi.CodeCorrupt) || errors.Is(err, abi.CodeLimit), "%#v", err)
			return
		}
		end := avro.Skip(data, 0, schema)
		if end == avro.Bad {
			return
		}
		require.LessOrEqual(t, end, len(data))
		require.Equal(t, end, avro.Skip(append(bytes.Clone(data), 0xff, 0xff, 0xff, 0xff, 0xff, 0xff, 0xff, 0xff), 0, schema), "what follows a value is no part of it")
		if end > 0 {
			require.Equal(t, avro.Bad, avro.Skip(data[:end-1], 0, schema), "a value cut short")
		}
	})
}
