package avro

import "math/bits"

// A code is one entry of a Huffman table: from the lowest bit, 8 for its length, 4 for how many extra bits follow, flags, and 16 for its value.
// Zero is no code.
type code uint32

const (
	literal code = 1 << (12 + iota)
	endOfBlock
	reserved
)

func (c code) length() uint { return uint(c & 15) }
func (c code) extra() uint  { return uint(c >> 8 & 15) }
func (c code) value() int   { return int(c >> 16) }

const (
	maxCodeLength = 15
	tableBits     = 11
	maxSymbols    = 288
)

// The three alphabets of RFC 1951, as codes without a length.
var lengthSymbols, distanceSymbols, headerSymbols = alphabets()

func alphabets() (lengths, distances, header []code) {
	for b := range code(256) {
		lengths = append(lengths, b<<16|literal)
	}
	ranges := func(count, first, perStep int) (symbols []code) {
		for i := range count {
			extra := max(i/perStep-1, 0)
			symbols, first = append(symbols, code(first<<16|extra<<8)), first+1<<extra
		}
		return symbols
	}
	header = lengths[:19:19]
	lengths = append(append(append(lengths, endOfBlock), ranges(28, 3, 4)...), 258<<16, reserved, reserved)
	return lengths, append(ranges(30, 1, 2), reserved, reserved), header
}

// huffman looks up the next bits of input. Its table is no larger than its longest code needs, and so is cheap to build for a small block.
type huffman struct {
	table  [1 << tableBits]code
	mask   uint64
	counts [maxCodeLength + 1]uint16
	// sorted are the codes by length, and then by symbol.
	sorted [maxSymbols]code
}

// build reports whether the lengths make a prefix code without gaps, or else at most a single code.
func (h *huffman) build(lengths []uint8, symbols []code) bool {
	clear(h.counts[:])
	for _, length := range lengths {
		h.counts[length&15]++
	}
	var next [maxCodeLength + 1]uint16
	longest, unused := 0, 1
	for length := 1; length <= maxCodeLength; length++ {
		next[length] = next[0]
		next[0] += h.counts[length]
		if unused = 2*unused - int(h.counts[length]); h.counts[length] > 0 {
			longest = length
		}
	}
	if unused < 0 || unused > 0 && longest > 1 {
		return false
	}
	for symbol, length := range lengths {
		h.sorted[next[length&15]] = symbols[symbol] | code(length)
		next[length&15]++
	}

	h.table[0] = 0
	size, word, sorted := 1, uint16(0), h.sorted[:]
	for length := 1; length <= min(longest, tableBits); length++ {
		size += copy(h.table[size:2*size], h.table[:size])
		for _, c := range sorted[:h.counts[length]] {
			h.table[bits.Reverse16(word)>>(16-length)&(1<<tableBits-1)] = c
			word++
		}
		word, sorted = word<<1, sorted[h.counts[length]:]
	}
	h.mask = uint64(size - 1)
	return true
}

// short gives zero for a code that is longer than the table's.
func (h *huffman) short(input uint64) code { return h.table[input&h.mask&(1<<tableBits-1)] }

// long walks the code bit by bit.
func (h *huffman) long(input uint64) code {
	word, skipped := 0, 0
	for _, count := range h.counts[1:] {
		if word, input = word<<1|int(input&1), input>>1; word < int(count) {
			return h.sorted[skipped+word]
		}
		word, skipped = word-int(count), skipped+int(count)
	}
	return reserved
}
