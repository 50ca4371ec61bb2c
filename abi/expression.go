package abi

import "github.com/vmihailenco/msgpack/v5"

// AppendTo implements [Appender]. SQL is left out unless it is set.
func (e Expression) AppendTo(dst []byte) []byte {
	forms := []string{e.JSON, e.Text, e.SQL}
	if e.SQL == "" {
		forms = forms[:2]
	}
	return AppendList(dst, forms, AppendString[string])
}

// ParseFrom implements [Parser].
func (e *Expression) ParseFrom(r *Reader) {
	n := r.Array()
	*e = Expression{}
	if n > 0 {
		e.JSON, e.Text = r.Str(), r.Str()
	}
	if n > 2 && !r.Nil() {
		e.SQL = r.Str()
	}
	for i := 3; i < n && r.Err() == nil; i++ {
		r.Skip()
	}
}

// EncodeMsgpack writes what [Expression.AppendTo] does.
func (e Expression) EncodeMsgpack(enc *msgpack.Encoder) error {
	return enc.Encode(msgpack.RawMessage(e.AppendTo(nil)))
}

// DecodeMsgpack ignores further elements, which the library would refuse.
func (e *Expression) DecodeMsgpack(dec *msgpack.Decoder) error {
	raw, err := dec.DecodeRaw()
	if err != nil {
		return err
	}
	return Unmarshal(raw, e)
}
