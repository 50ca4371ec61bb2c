package host_test

import (
	"encoding/json"
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/iceplan/iceplan/host"
)

func TestContentFilesMarshalAsTheRESTCatalogDoes(t *testing.T) {
	for want, file := range map[string]host.ContentFile{
		`{"spec-id":1,"content":"data","file-path":"a \"b\"","file-format":"orc","partition":[null,"NaN","-Infinity",1.5,"2024-01-15"],
		"file-size-in-bytes":9,"record-count":2,"column-sizes":{"keys":[1,2],"values":[3,4]},"value-counts":{"keys":[],"values":[]},
		"lower-bounds":{"keys":[1],"values":["0AFF"]},"key-metadata":"01","split-offsets":[4],"sort-order-id":0,"first-row-id":7}`: {
			SpecID: 1, Path: `a "b"`, Format: "orc", Partition: []any{nil, math.NaN(), math.Inf(-1), 1.5, "2024-01-15"},
			FileSizeInBytes: 9, RecordCount: 2, KeyMetadata: []byte{1}, SplitOffsets: []int64{4},
			SortOrderID: new(int64(0)), FirstRowID: new(int64(7)), DataSequenceNumber: new(int64(3)),
			Stats: &host.ColumnStats{
				ColumnSizes: host.FieldMap[int64]{Keys: []int{1, 2}, Values: []int64{3, 4}},
				ValueCounts: host.FieldMap[int64]{Keys: []int{}},
				LowerBounds: host.FieldMap[[]byte]{Keys: []int{1}, Values: [][]byte{{0x0a, 0xff}}},
			},
		},
		`{"spec-id":0,"content":"position-deletes","file-path":"dv","file-format":"puffin","partition":[],"file-size-in-bytes":0,
		"record-count":0,"referenced-data-file":"a","content-offset":4,"content-size-in-bytes":40}`: {
			Content: host.ContentPositionDeletes, Path: "dv", Format: "puffin",
			ReferencedDataFile: "a", ContentOffset: new(int64(4)), ContentSizeInBytes: new(int64(40)),
		},
		`{"spec-id":0,"content":"equality-deletes","file-path":"eq","file-format":"avro","partition":[],"file-size-in-bytes":0,
		"record-count":0,"equality-ids":[1,2]}`: {
			Content: host.ContentEqualityDeletes, Path: "eq", Format: "avro", EqualityFieldIDs: []int{1, 2},
		},
	} {
		got, err := json.Marshal(file)
		require.NoError(t, err)
		assert.JSONEq(t, want, string(got))
	}
}
