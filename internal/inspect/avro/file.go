package avro

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"io"

	"github.com/klauspost/compress/flate"
	"github.com/klauspost/compress/snappy"
	"github.com/klauspost/compress/zstd"
)

// MaxBlockBytes caps one block after decompression. Most writers end a block at 64 KB; some put a whole manifest in one.
const MaxBlockBytes = 64 << 20

const (
	syncBytes      = 16
	maxHeaderKeys  = 1000
	keptBlockBytes = 4 << 20
)

var errBlockTooLarge = fmt.Errorf("a block decompresses to more than %d MB", MaxBlockBytes>>20)

// Reader reads one file at a time, and carries its buffers and the last schema over to the next. Its zero value is ready.
type Reader struct {
	schemaText string
	schema     *Node
	block      []byte
	flate      io.ReadCloser
	zstd       *zstd.Decoder
}

// File is an open container file.
type File struct {
	Schema   *Node
	Metadata map[string][]byte
	Size     int64

	reader     *Reader
	decompress func([]byte) ([]byte, error)
	sync       []byte
	blocks     Decoder
}

// Open reads a file's header.
func (r *Reader) Open(data []byte) (*File, error) {
	rest, ok := bytes.CutPrefix(data, []byte("Obj\x01"))
	if !ok {
		return nil, errors.New("it is not an Avro file")
	}
	file := &File{Metadata: map[string][]byte{}, Size: int64(len(data)), reader: r, blocks: Decoder{data: rest}}
	d := &file.blocks
	for range d.Items(&Node{Kind: Array}) {
		key := string(d.take(d.long()))
		if file.Metadata[key] = d.take(d.long()); len(file.Metadata) > maxHeaderKeys {
			d.Fail(errors.New("it has too many keys"))
		}
	}
	if file.sync = d.take(syncBytes); d.err != nil {
		return nil, fmt.Errorf("its header is truncated or corrupt: %w", d.err)
	}

	switch codec := string(file.Metadata["avro.codec"]); codec {
	case "", "null":
		file.decompress = func(block []byte) ([]byte, error) { return block, nil }
	case "deflate":
		file.decompress = r.inflate
	case "snappy":
		file.decompress = r.unsnappy
	case "zstandard":
		file.decompress = r.unzstd
	default:
		return nil, fmt.Errorf("its codec %.40q is none of deflate, snappy and zstandard", codec)
	}

	if text := file.Metadata["avro.schema"]; r.schema == nil || r.schemaText != string(text) {
		schema, err := parseSchema(text)
		if err != nil {
			return nil, fmt.Errorf("its Avro schema is invalid: %w", err)
		}
		r.schemaText, r.schema = string(text), schema
	}
	if file.Schema = r.schema; file.Schema.Kind != Record || file.Schema.isEmpty() {
		return nil, errors.New("it does not hold records")
	}
	return file, nil
}

// Records calls read for each record, which must read or skip all of it. It fails once the file has decompressed to more than maxBytes.
func (f *File) Records(maxBytes int, read func(*Decoder)) error {
	defer func() {
		if cap(f.reader.block) > keptBlockBytes {
			f.reader.block = nil
		}
	}()
	var d Decoder
	for total := 0; len(f.blocks.data) > 0; {
		count := f.blocks.long()
		block := f.blocks.take(f.blocks.long())
		if sync := f.blocks.take(syncBytes); !bytes.Equal(sync, f.sync) {
			return errors.New("it is truncated or corrupt: a block does not end with the file's marker")
		}
		var err error
		if d.data, err = f.decompress(block); err != nil {
			return fmt.Errorf("it is corrupt: %w", err)
		}
		if total += len(d.data); total > maxBytes {
			return fmt.Errorf("it decompresses to more than %d MB", maxBytes>>20)
		}
		for ; count > 0 && d.err == nil; count-- {
			read(&d)
		}
		if count < 0 || len(d.data) > 0 {
			d.Fail(errors.New("a block does not hold the number of records that it announces"))
		}
		if d.err != nil {
			return fmt.Errorf("it is corrupt: %w", d.err)
		}
	}
	return nil
}

func (r *Reader) inflate(block []byte) ([]byte, error) {
	if resettable, used := r.flate.(flate.Resetter); !used {
		r.flate = flate.NewReader(bytes.NewReader(block))
	} else if err := resettable.Reset(bytes.NewReader(block), nil); err != nil {
		return nil, err
	}
	// io.ReadAll would allocate for every block, and four times the limit on the way to it.
	for r.block = r.block[:0]; len(r.block) <= MaxBlockBytes; {
		if len(r.block) == cap(r.block) {
			r.block = append(make([]byte, 0, min(max(4*cap(r.block), 256<<10+1), MaxBlockBytes+1)), r.block...)
		}
		n, err := r.flate.Read(r.block[len(r.block):cap(r.block)])
		if r.block = r.block[:len(r.block)+n]; errors.Is(err, io.EOF) {
			return r.block, nil
		} else if err != nil {
			return nil, err
		}
	}
	return nil, errBlockTooLarge
}

func (r *Reader) unzstd(block []byte) (_ []byte, err error) {
	if r.zstd == nil {
		if r.zstd, err = zstd.NewReader(nil, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxMemory(MaxBlockBytes)); err != nil {
			return nil, err
		}
	}
	r.block, err = r.zstd.DecodeAll(block, r.block[:0])
	return r.block, err
}

func (r *Reader) unsnappy(block []byte) ([]byte, error) {
	if len(block) < crc32.Size {
		return nil, errShort
	}
	block, checksum := block[:len(block)-crc32.Size], binary.BigEndian.Uint32(block[len(block)-crc32.Size:])
	if size, err := snappy.DecodedLen(block); err == nil && size > MaxBlockBytes {
		return nil, errBlockTooLarge
	}
	var err error
	if r.block, err = snappy.Decode(r.block[:cap(r.block)], block); err == nil && crc32.ChecksumIEEE(r.block) != checksum {
		err = errors.New("a block's checksum does not match")
	}
	return r.block, err
}
