package plannertest

import (
	"bytes"
	"cmp"
	"reflect"
	"strings"

	"github.com/hamba/avro/v2"
	"github.com/hamba/avro/v2/ocf"
)

// SyncMarker ends the header and every block of the Avro files made here.
const SyncMarker = "<sync-marker-16>"

// Codecs are those that Iceberg allows.
var Codecs = []string{"null", "deflate", "snappy", "zstandard"}

// Format says how an Avro file is written. The zero value is as Java would,
// but with no compression and no header keys but Avro's own.
type Format struct {
	// Version is the format version of the file. Default: the table's.
	Version int
	Codec   string
	// BlockLength is the number of records in a block. Default: 100.
	BlockLength int
	// Omit leaves fields out, and Types gives them other Avro types, by name.
	// The fields of a partition are p0, p1 and so on.
	Omit  []string
	Types map[string]string
	// Contrary makes every legal choice that Java does not: fields in reverse,
	// null last in unions, and arrays in short blocks that carry their size.
	Contrary bool
	// Declare changes the schema that the header shows, but not the records.
	Declare func(schema string) string
	// Header holds further keys of the header.
	Header map[string]string
}

func (f Format) version(table int) int { return cmp.Or(f.Version, table) }

var (
	usualEncoding    = avro.Config{DisableBlockSizeHeader: true}.Freeze()
	contraryEncoding = avro.Config{BlockLength: 2}.Freeze()
)

func (f Format) write(schema string, records []Object) []byte {
	// Logical types would make the library ask for times and rationals.
	parsed := must(avro.ParseWithCache(strings.ReplaceAll(schema, `"logicalType"`, `"ignored"`), "", &avro.SchemaCache{}))
	if f.Declare != nil {
		schema = f.Declare(schema)
	}
	options := []ocf.EncoderFunc{
		ocf.WithCodec(ocf.CodecName(cmp.Or(f.Codec, "null"))), ocf.WithBlockLength(cmp.Or(f.BlockLength, 100)),
		ocf.WithSyncBlock([16]byte([]byte(SyncMarker))), ocf.WithEncodingConfig(usualEncoding),
		ocf.WithSchemaMarshaler(func(avro.Schema) ([]byte, error) { return []byte(schema), nil }),
	}
	if f.Contrary {
		options = append(options, ocf.WithEncodingConfig(contraryEncoding))
	}
	for key, value := range f.Header {
		options = append(options, ocf.WithMetadataKeyVal(key, []byte(value)))
	}
	var file bytes.Buffer
	encoder := must(ocf.NewEncoderWithSchema(parsed, &file, options...))
	for _, record := range records {
		check(encoder.Encode(shape(parsed, record)))
	}
	check(encoder.Close())
	return file.Bytes()
}

// shape converts a loosely typed value to what the library wants for a schema.
func shape(schema avro.Schema, v any) any {
	switch s := schema.(type) {
	case *avro.RecordSchema:
		record := Object{}
		for _, field := range s.Fields() {
			record[field.Name()] = shape(field.Type(), v.(Object)[field.Name()])
		}
		return record
	case *avro.UnionSchema:
		if isNull(v) {
			return Object{}
		}
		_, i := s.Indices()
		branch := s.Types()[i]
		if named, ok := branch.(avro.NamedSchema); ok {
			return Object{named.FullName(): shape(branch, v)}
		}
		return Object{string(branch.Type()): shape(branch, v)}
	case *avro.ArraySchema:
		items := []any{}
		for _, item := range reflect.ValueOf(v).Seq2() {
			items = append(items, shape(s.Items(), item.Interface()))
		}
		return items
	case *avro.FixedSchema:
		return reflect.ValueOf(v).Convert(reflect.ArrayOf(s.Size(), reflect.TypeFor[byte]())).Interface()
	}
	switch schema.Type() {
	case avro.Int:
		return int32(integer(v))
	case avro.Long:
		return integer(v)
	case avro.Float:
		return float32(reflect.ValueOf(v).Float())
	default:
		return v
	}
}

func integer(v any) int64 { return reflect.ValueOf(v).Int() }

func isNull(v any) bool {
	b, isBytes := v.([]byte)
	return v == nil || isBytes && b == nil
}
