package avro

import (
	"encoding/binary"
	"errors"
	"iter"
	"math/bits"
)

var (
	errShort    = errors.New("it ends in the middle of a value")
	errMismatch = errors.New("a field does not have the type that Iceberg gives it")
	nullNode    = &Node{Kind: Null}
)

// Decoder is a cursor over encoded values. Its first error sticks, and all reads after it give zero.
// The slices that it returns are valid until the next record.
type Decoder struct {
	data []byte
	err  error
}

// Fail records an error, unless it is nil or there is one already.
func (d *Decoder) Fail(err error) {
	if err != nil && d.err == nil {
		d.data, d.err = nil, err
	}
}

// Err is the first error.
func (d *Decoder) Err() error { return d.err }

func (d *Decoder) long() int64 {
	if len(d.data) > 0 && d.data[0] < 0x80 {
		b := int64(d.data[0])
		d.data = d.data[1:]
		return b>>1 ^ -(b & 1)
	}
	n, size := binary.Varint(d.data)
	if size <= 0 {
		d.Fail(errShort)
		return 0
	}
	d.data = d.data[size:]
	return n
}

func (d *Decoder) take(n int64) []byte {
	if n < 0 || n > int64(len(d.data)) {
		d.Fail(errShort)
		return nil
	}
	taken := d.data[:n:n]
	d.data = d.data[n:]
	return taken
}

// Resolve reads which branch of a union follows. Any other type it returns as it is.
func (d *Decoder) Resolve(n *Node) *Node {
	for n.Kind == Union {
		branch := d.long()
		if branch < 0 || branch >= int64(len(n.branches)) || d.err != nil {
			d.Fail(errors.New("a union names a branch that it does not have"))
			return nullNode
		}
		n = n.branches[branch]
	}
	return n
}

// expect resolves a union, and gives nil for a null.
func (d *Decoder) expect(n *Node, kind Kind) *Node {
	if n = d.Resolve(n); n.Kind == kind {
		return n
	}
	if n.Kind != Null {
		d.Fail(errMismatch)
	}
	return nil
}

// Long reads an int or a long; ok is false for a null.
func (d *Decoder) Long(n *Node) (value int64, ok bool) {
	if d.expect(n, Long) == nil {
		return 0, false
	}
	return d.long(), true
}

// Boolean reads a boolean; ok is false for a null.
func (d *Decoder) Boolean(n *Node) (value, ok bool) {
	if d.expect(n, Boolean) == nil {
		return false, false
	}
	b := d.take(1)
	return len(b) == 1 && b[0] != 0, true
}

// Bytes reads a string or bytes, or the encoded form of a type of fixed size. Only a null gives nil.
func (d *Decoder) Bytes(n *Node) []byte {
	switch n = d.Resolve(n); n.Kind {
	case Bytes:
		return d.take(d.long())
	case Boolean, Float, Double, Fixed:
		return d.take(int64(n.size))
	case Null:
	case Long, Record, Array, Union:
		d.Fail(errMismatch)
	}
	return nil
}

// Fields gives the fields of the record that follows, each of which the caller must read or skip. A null has none.
func (d *Decoder) Fields(n *Node) []Field {
	if n = d.expect(n, Record); n == nil {
		return nil
	}
	return n.Fields
}

// Items yields once for each element of the array that follows, which the caller must read or skip. A null has none.
func (d *Decoder) Items(n *Node) iter.Seq[*Node] {
	return func(yield func(*Node) bool) {
		array := d.expect(n, Array)
		if array == nil {
			return
		}
		for count, _ := d.run(); count > 0; count, _ = d.run() {
			for ; count > 0 && d.err == nil; count-- {
				if !yield(array.Items) {
					return
				}
			}
		}
	}
}

// run starts the next run of an array's elements. Its size in bytes is -1 if the writer did not give it.
func (d *Decoder) run() (count, size int64) {
	count, size = d.long(), -1
	if count < 0 {
		count, size = -count, d.long()
	}
	if count < 0 || count > int64(len(d.data)) {
		d.Fail(errShort)
		return 0, -1
	}
	return count, size
}

// Skip passes over one value.
func (d *Decoder) Skip(n *Node) {
	switch n = d.Resolve(n); n.Kind {
	case Long:
		d.long()
	case Bytes:
		d.take(d.long())
	case Record:
		for i := 0; i < len(n.Fields) && d.err == nil; i++ {
			d.Skip(n.Fields[i].Type)
		}
	case Array:
		d.skipArray(n.Items)
	case Null, Boolean, Float, Double, Fixed, Union:
		d.take(int64(n.size))
	}
}

// skipArray has a fast path for each shape of column statistics: counts by field id, and bounds by field id.
func (d *Decoder) skipArray(items *Node) {
	bounds := len(items.Fields) == 2 && items.Fields[0].Type.Kind == Long && items.Fields[1].Type.Kind == Bytes
	for count, size := d.run(); count > 0; count, size = d.run() {
		switch {
		case size >= 0:
			d.take(size)
		case items.varints > 0:
			d.skipVarints(count * int64(items.varints))
		case bounds:
			d.skipBounds(count)
		default:
			for ; count > 0 && d.err == nil; count-- {
				d.Skip(items)
			}
		}
	}
}

// skipVarints counts the bytes that end a varint, eight at a time.
func (d *Decoder) skipVarints(count int64) {
	data := d.data
	for count > 8 && len(data) >= 8 {
		count -= int64(bits.OnesCount64(^binary.LittleEndian.Uint64(data) & 0x8080808080808080))
		data = data[8:]
	}
	for ; count > 0 && len(data) > 0; data = data[1:] {
		count -= int64(^data[0] >> 7)
	}
	if d.data = data; count > 0 {
		d.Fail(errShort)
	}
}

func (d *Decoder) skipBounds(count int64) {
	for ; count > 0 && d.err == nil; count-- {
		// Nearly always the id and the length take one byte each.
		if data := d.data; len(data) >= 2+63 && data[0]&0x80|data[1]&0x81 == 0 {
			d.data = data[2+data[1]>>1:]
			continue
		}
		d.long()
		d.take(d.long())
	}
}
