package viewer

import (
	"bytes"
	"context"
	"encoding/json"
	"slices"
	"sync"

	"github.com/hamba/avro/v2"
	"github.com/hamba/avro/v2/ocf"

	"github.com/iceplan/iceplan/abi"
	"github.com/iceplan/iceplan/host"
)

// headSize is the start of a file that must hold its header. Most files fit whole.
const headSize = 16 << 20

type openTable struct {
	*host.Table
	// manifests are the paths whose header has passed.
	manifests sync.Map
}

// readManifest gives the bytes of no file but a manifest or a manifest list. It
// goes by the header, since data files are Avro too, and a table can name any file.
func (t *openTable) readManifest(ctx context.Context, path string, offset, length int64) ([]byte, int64, error) {
	if _, passed := t.manifests.Load(path); length == 0 || passed && offset > 0 {
		return t.ReadRange(ctx, path, offset, length)
	}
	head, size, err := t.ReadRange(ctx, path, 0, headSize)
	if err != nil || size == 0 {
		return nil, size, err
	}
	if err := checkHeader(head); err != nil {
		return nil, 0, err
	}
	t.manifests.Store(path, true)
	if end := min(offset+length, size); end <= int64(len(head)) {
		return head[min(offset, end):end], size, nil
	}
	return t.ReadRange(ctx, path, offset, length)
}

// checkHeader fails with the kind that the planner would give to such a manifest.
func checkHeader(head []byte) error {
	if !bytes.HasPrefix(head, []byte("Obj\x01")) {
		return abi.Errorf(host.ErrCorrupt, "it is not an Avro file, so it is no manifest or manifest list")
	}
	limits := avro.Config{MaxByteSliceSize: headSize}.Freeze()
	reader := avro.NewReader(nil, 0, avro.WithReaderConfig(limits)).Reset(head)
	var header ocf.Header
	if reader.ReadVal(ocf.HeaderSchema, &header); reader.Error != nil {
		return abi.Errorf(host.ErrCorrupt, "its Avro header is truncated or damaged")
	}
	schema := header.Meta["avro.schema"]
	isList := fieldType(schema, "manifest_path") != nil && fieldType(schema, "partition_spec_id") != nil
	isManifest := fieldType(schema, "status") != nil && fieldType(fieldType(schema, "data_file"), "file_path") != nil
	if !isList && !isManifest {
		return abi.Errorf(host.ErrCorrupt, "its Avro schema is not that of a manifest or a manifest list")
	}
	return nil
}

// fieldType returns the type of a record's field, or nil. It does not parse the
// schema as Avro, since writers put names in partitions that Avro forbids.
func fieldType(schema json.RawMessage, name string) json.RawMessage {
	var union []json.RawMessage
	if json.Unmarshal(schema, &union) == nil && len(union) == 2 {
		if nonNull := slices.IndexFunc(union, func(t json.RawMessage) bool { return t[0] == '{' }); nonNull >= 0 {
			schema = union[nonNull]
		}
	}
	var record struct {
		Fields []struct {
			Name string
			Type json.RawMessage
		}
	}
	if json.Unmarshal(schema, &record) != nil {
		return nil
	}
	for _, field := range record.Fields {
		if field.Name == name {
			return field.Type
		}
	}
	return nil
}
