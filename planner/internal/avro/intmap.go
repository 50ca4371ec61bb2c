package avro

import (
	"encoding/binary"
	"iter"
)

// Iceberg writes a map with int keys as an array of key-value records. Those
// maps hold the column statistics, and so nine tenths of a manifest's bytes.

// NoKey is a key that no map holds.
const NoKey = -1 << 62

// FindBytes walks a map from int to bytes. It returns the value of key, how
// many times the key occurs, and the position after the map.
func FindBytes(b []byte, pos int, key int64) (value []byte, found, next int) {
	wanted := uint64(key<<1 ^ key>>63)
	for {
		var count int
		if count, pos = BlockCount(b, pos); count == 0 {
			return value, found, pos
		}
		for count > 0 {
			if pos, count = skipShortItems(b, pos, count, wanted); count == 0 {
				break
			}
			k, afterKey := Long(b, pos)
			v, afterValue := Bytes(b, afterKey)
			if afterValue > len(b) {
				return nil, 0, Bad
			}
			if k == key {
				value, found = v, found+1
			}
			pos, count = afterValue, count-1
		}
	}
}

// skipShortItems passes items with a key below 8192 and a value below 64
// bytes, with one load each. It stops at any other, and at the wanted key,
// which is in zigzag form.
func skipShortItems(b []byte, pos, count int, wanted uint64) (next, left int) {
	for ; count > 0 && uint(pos+4) <= uint(len(b)); count-- {
		w := uint64(binary.LittleEndian.Uint32(b[pos:]))
		wide := w >> 7 & 1 // Whether the key has a second byte.
		key := w&0x7f | w>>1&0x3f80&-wide
		length := w >> ((8 + 8*wide) & 31)
		if length&0x81|w>>15&wide != 0 || key == wanted {
			break
		}
		pos += int(2 + wide + length>>1&0x3f)
	}
	return pos, count
}

// FindLong returns the value of key in a map from int to long, and how many
// times the key occurs.
func FindLong(b []byte, key int64) (value int64, found int) {
	for k, v := range LongMap(b) {
		if k == key {
			value, found = v, found+1
		}
	}
	return value, found
}

// LongMap yields the pairs of a map from int to long.
func LongMap(b []byte) iter.Seq2[int64, int64] {
	return func(yield func(int64, int64) bool) {
		for count, pos := BlockCount(b, 0); count > 0; count, pos = BlockCount(b, pos) {
			for range count {
				key, afterKey := Long(b, pos)
				value, afterValue := Long(b, afterKey)
				if pos = afterValue; pos > len(b) || !yield(key, value) { // A walk lets overlong varints pass.
					return
				}
			}
		}
	}
}

// BytesMap yields the pairs of a map from int to bytes.
func BytesMap(b []byte) iter.Seq2[int64, []byte] {
	return func(yield func(int64, []byte) bool) {
		for count, pos := BlockCount(b, 0); count > 0; count, pos = BlockCount(b, pos) {
			for range count {
				key, afterKey := Long(b, pos)
				value, afterValue := Bytes(b, afterKey)
				if pos = afterValue; !yield(key, value) {
					return
				}
			}
		}
	}
}
