package inspect

import "encoding/binary"

// A digest is a manifest's live entries without their statistics. It is a fraction of the manifest's size, and many times
// quicker to read, so it is what the next data source in a plan is served from.
//
// Each number is a varint. Each text is how much it shares with the same field of the entry before, and then the rest.
type digest []byte

const (
	// maxDigestBytes keeps one manifest from pushing out all others.
	maxDigestBytes = digestCacheBytes / 2
	// maxDigestedLength is the largest manifest that is worth a try: one whose digest overflows is decoded twice.
	maxDigestedLength = fileCacheBytes
)

func (e *entry) numbers() [5]*int64 {
	return [...]*int64{(*int64)(&e.content), &e.records, &e.bytes, &e.snapshotID.n, &e.sequenceNumber.n}
}

func (e *entry) flags() [2]*bool { return [...]*bool{&e.snapshotID.ok, &e.sequenceNumber.ok} }

func (e *entry) texts() [4]*[]byte {
	return [...]*[]byte{&e.path, &e.format, &e.referenced, (*[]byte)(&e.partition)}
}

type digestWriter struct {
	written  digest
	previous [4][]byte
}

func newDigestWriter(m *Manifest) *digestWriter {
	const usualEntryBytes = 128
	files, _ := m.Files.live()
	return &digestWriter{written: make(digest, 0, min(max(files, 0), maxDigestBytes/usualEntryBytes)*usualEntryBytes)}
}

func (w *digestWriter) overflowed() bool { return len(w.written) > maxDigestBytes }

func (w *digestWriter) add(e *entry) {
	if w.overflowed() {
		return
	}
	for _, n := range e.numbers() {
		w.written = binary.AppendVarint(w.written, *n)
	}
	for _, set := range e.flags() {
		if w.written = append(w.written, 0); *set {
			w.written[len(w.written)-1] = 1
		}
	}
	for i, field := range e.texts() {
		text, previous, shared := *field, w.previous[i], 0
		for shared < min(len(text), len(previous)) && text[shared] == previous[shared] {
			shared++
		}
		w.written = binary.AppendVarint(binary.AppendVarint(w.written, int64(shared)), int64(len(text)-shared))
		w.written, w.previous[i] = append(w.written, text[shared:]...), append(previous[:shared], text[shared:]...)
	}
}

func (d digest) replay(m *Manifest, visit func(*entry)) {
	next := func() int64 {
		n, size := binary.Varint(d)
		d = d[size:]
		return n
	}
	for e := (&entry{manifest: m}); len(d) > 0; visit(e) {
		for _, n := range e.numbers() {
			*n = next()
		}
		for _, set := range e.flags() {
			*set = next() != 0
		}
		for _, text := range e.texts() {
			shared, rest := next(), next()
			*text, d = append((*text)[:shared], d[:rest]...), d[rest:]
		}
	}
}
