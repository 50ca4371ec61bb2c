package abi

import (
	"bytes"

	"github.com/vmihailenco/msgpack/v5"
)

// Appender is a message that encodes itself. Reflection costs about 20 µs a
// struct inside the guest, so whatever is sent per file or per block is one.
type Appender interface {
	AppendTo(dst []byte) []byte
}

// Parser is a message that decodes itself. Its byte slices alias the input.
type Parser interface {
	ParseFrom(r *Reader)
}

// Messages use their json tags as msgpack keys, so that hosts can print them.
const structTag = "json"

// Append appends the msgpack form of v.
func Append(dst []byte, v any) ([]byte, error) {
	switch v := v.(type) {
	case nil:
		return AppendNil(dst), nil
	case Appender:
		return v.AppendTo(dst), nil
	}
	buf := bytes.NewBuffer(dst)
	enc := msgpack.NewEncoder(buf)
	enc.SetCustomStructTag(structTag)
	enc.SetSortMapKeys(true)
	enc.UseCompactInts(true)
	if err := enc.Encode(v); err != nil {
		return dst, Errorf(CodeInternal, "cannot encode an ABI message: %v", err)
	}
	return buf.Bytes(), nil
}

// Unmarshal decodes msg into v. It checks lengths and depth first, because the
// msgpack library trusts both.
func Unmarshal(msg []byte, v any) (err error) {
	r := NewReader(msg)
	if p, ok := v.(Parser); ok {
		p.ParseFrom(r)
		return r.Err()
	}
	r.Skip()
	if r.Err() != nil {
		return r.Err()
	}
	defer func() {
		// The library panics on a few mismatches, such as an array as a map key.
		if p := recover(); p != nil {
			err = Errorf(CodeInternal, "malformed ABI message: %v", p)
		}
	}()
	dec := msgpack.NewDecoder(bytes.NewReader(msg))
	dec.SetCustomStructTag(structTag)
	dec.UseLooseInterfaceDecoding(true)
	if err := dec.Decode(v); err != nil {
		return Errorf(CodeInternal, "malformed ABI message: %v", err)
	}
	return nil
}

// Raw is a value that is already encoded.
type Raw []byte

// AppendTo implements [Appender].
func (m Raw) AppendTo(dst []byte) []byte { return append(dst, m...) }

// ParseFrom implements [Parser].
func (m *Raw) ParseFrom(r *Reader) { *m = r.Raw() }

// Bin is a bare bin: the body of a partial step, and the answer to a join.
type Bin []byte

// AppendTo implements [Appender].
func (m Bin) AppendTo(dst []byte) []byte { return AppendBytes(dst, m) }

// ParseFrom implements [Parser].
func (m *Bin) ParseFrom(r *Reader) { *m = r.Bytes() }

// AppendList appends an array of items.
func AppendList[T any](dst []byte, items []T, appendItem func([]byte, T) []byte) []byte {
	dst = AppendArray(dst, len(items))
	for _, item := range items {
		dst = appendItem(dst, item)
	}
	return dst
}

// ReadList reads an array of items. It grows as items arrive, so a false
// length costs nothing.
func ReadList[T any](r *Reader, readItem func(*Reader) T) []T {
	n := r.Array()
	items := make([]T, 0, min(n, 1024))
	for ; n > 0 && r.err == nil; n-- {
		items = append(items, readItem(r))
	}
	return items
}

func appendKey(dst []byte, key string) []byte { return AppendString(dst, key) }
