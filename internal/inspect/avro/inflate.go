package avro

import (
	"bytes"
	"encoding/binary"
	"errors"
)

// inflater decompresses RFC 1951 from one buffer to another. Inflating is most of a scan, and Go's libraries, which stream
// a byte at a time, take nearly twice as long: above all on PyIceberg's manifests, where each entry is a stream of its own.
type inflater struct {
	in                          bitReader
	out                         []byte
	lengths, distances, headers huffman
}

var errDeflate = errors.New("a block's compressed data is invalid")

// bitReader reads zeros past the end, which overrun tells afterwards.
type bitReader struct {
	data  []byte
	next  int
	bits  uint64
	count uint
}

// fill makes 56 bits available, which is enough for a length and a distance.
func (r *bitReader) fill() {
	r.bits |= wordAt(r.data, r.next) << (r.count & 63)
	r.next, r.count = r.next+int(63-r.count)>>3, r.count|56
}

func wordAt(data []byte, at int) uint64 {
	if at+8 <= len(data) {
		return binary.LittleEndian.Uint64(data[at:])
	}
	var last [8]byte
	copy(last[:], data[min(at, len(data)):])
	return binary.LittleEndian.Uint64(last[:])
}

func (r *bitReader) take(n uint) int {
	value := int(r.bits & (1<<(n&63) - 1))
	r.bits, r.count = r.bits>>(n&63), r.count-n
	return value
}

// position is the first byte of which no bit has been taken.
func (r *bitReader) position() int { return r.next - int(r.count>>3) }

func (r *bitReader) overrun() bool { return r.position() > len(r.data) }

// inflate reuses buffer. Bytes after the stream are ignored: some writers leave part of a checksum there.
func (f *inflater) inflate(buffer, compressed []byte) (_ []byte, err error) {
	f.in, f.out = bitReader{data: compressed}, buffer[:0]
	defer func() { f.in, f.out = bitReader{}, nil }()
	for final := false; !final && err == nil; {
		f.in.fill()
		final = f.in.take(1) == 1
		switch kind := f.in.take(2); {
		case kind == 0:
			err = f.stored()
		case kind == 1 && f.fixedCodes(), kind == 2 && f.dynamicCodes():
			err = f.symbols()
		default:
			err = errDeflate
		}
	}
	if len(f.out) > MaxBlockBytes {
		err = errBlockTooLarge
	}
	return f.out, err
}

// reserve makes room for n more bytes, which may overshoot the limit by that much.
func (f *inflater) reserve(n int) error {
	if len(f.out) > MaxBlockBytes {
		return errBlockTooLarge
	}
	if cap(f.out)-len(f.out) < n {
		size := max(4*len(f.out), 256<<10)
		if size > MaxBlockBytes/2 {
			size = MaxBlockBytes
		}
		f.out = append(make([]byte, 0, size+n), f.out...)
	}
	return nil
}

func (f *inflater) stored() error {
	f.in.take(f.in.count & 7)
	size, complement := f.in.take(16), f.in.take(16)
	start := f.in.position()
	if size != complement^0xffff || start+size > len(f.in.data) {
		return errDeflate
	}
	if err := f.reserve(size); err != nil {
		return err
	}
	f.out, f.in = append(f.out, f.in.data[start:start+size]...), bitReader{data: f.in.data, next: start + size}
	return nil
}

var (
	fixedLengths   = bytes.Join([][]byte{bytes.Repeat([]byte{8}, 144), bytes.Repeat([]byte{9}, 112), bytes.Repeat([]byte{7}, 24), bytes.Repeat([]byte{8}, 8)}, nil)
	fixedDistances = bytes.Repeat([]byte{5}, 32)
	headerOrder    = [...]uint8{16, 17, 18, 0, 8, 7, 9, 6, 10, 5, 11, 4, 12, 3, 13, 2, 14, 1, 15}
)

func (f *inflater) fixedCodes() bool {
	return f.lengths.build(fixedLengths, lengthSymbols) && f.distances.build(fixedDistances, distanceSymbols)
}

func (f *inflater) dynamicCodes() bool {
	in := &f.in
	lengthCount, distanceCount, headerCount := 257+in.take(5), 1+in.take(5), 4+in.take(4)
	var header [len(headerOrder)]uint8
	for _, symbol := range headerOrder[:headerCount] {
		in.fill()
		header[symbol] = uint8(in.take(3))
	}
	if lengthCount > 286 || distanceCount > 30 || !f.headers.build(header[:], headerSymbols) {
		return false
	}

	var lengths [286 + 30]uint8
	total := lengthCount + distanceCount
	i := 0
	for i < total {
		if in.count < 14 {
			in.fill()
		}
		c := f.headers.short(in.bits)
		in.take(c.length())
		switch symbol := c.value(); {
		case c == 0, symbol == 16 && i == 0:
			return false
		case symbol < 16:
			lengths[i] = uint8(symbol)
			i++
		case symbol == 16:
			for end := i + 3 + in.take(2); i < end; i++ {
				lengths[min(i, total-1)] = lengths[min(i, total)-1]
			}
		case symbol == 17:
			i += 3 + in.take(3)
		default:
			i += 11 + in.take(7)
		}
	}
	return i == total && f.lengths.build(lengths[:lengthCount], lengthSymbols) && f.distances.build(lengths[lengthCount:total], distanceSymbols)
}

// slack is the most that one round of symbols writes: the longest match, rounded up to whole words.
const slack = 264

// symbols decodes one block's literals and matches. It spells out bitReader's methods on local variables, which stay in registers.
func (f *inflater) symbols() error {
	data, next, input, count := f.in.data, f.in.next, f.in.bits, f.in.count
	out, at := f.out[:cap(f.out)], len(f.out)
	for next <= len(data)+8 {
		if at+slack > len(out) {
			f.out = out[:at]
			if err := f.reserve(slack); err != nil {
				return err
			}
			out = f.out[:cap(f.out)]
		}
		input |= wordAt(data, next) << (count & 63)
		next, count = next+int(63-count)>>3, count|56

		c := f.lengths.short(input)
		if c&literal != 0 {
			for ; c&literal != 0 && count >= tableBits; c = f.lengths.short(input) {
				out[at], input, count = byte(c.value()), input>>c.length(), count-c.length()
				at++
			}
			continue
		}
		if c == 0 {
			c = f.lengths.long(input)
		}
		input, count = input>>c.length(), count-c.length()
		switch {
		case c&literal != 0:
			out[at] = byte(c.value())
			at++
			continue
		case c&(endOfBlock|reserved) != 0:
			if f.in, f.out = (bitReader{data, next, input, count}), out[:at]; c&reserved != 0 || f.in.overrun() {
				return errDeflate
			}
			return nil
		}
		end := at + c.value() + int(input&(1<<c.extra()-1))
		input, count = input>>c.extra(), count-c.extra()

		if c = f.distances.short(input); c == 0 {
			c = f.distances.long(input)
		}
		distance := c.value() + int(input>>c.length()&(1<<c.extra()-1))
		input, count = input>>(c.length()+c.extra()), count-c.length()-c.extra()
		if c&reserved != 0 || distance > at {
			return errDeflate
		}
		for ; distance >= 8 && at < end; at += 8 {
			binary.LittleEndian.PutUint64(out[at:], binary.LittleEndian.Uint64(out[at-distance:]))
		}
		for ; at < end; at++ {
			out[at] = out[at-distance]
		}
		at = end
	}
	return errDeflate
}
