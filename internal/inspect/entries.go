package inspect

import (
	"encoding/binary"
	"errors"
	"fmt"
	"slices"

	"terraform-provider-lakehouse/internal/inspect/avro"
)

// The field ids of a manifest, from the Iceberg specification.
const (
	idStatus         = 0
	idSnapshotID     = 1
	idDataFile       = 2
	idSequenceNumber = 3
	idFilePath       = 100
	idFileFormat     = 101
	idPartition      = 102
	idRecordCount    = 103
	idFileSize       = 104
	idValueCounts    = 109
	idNullCounts     = 110
	idLowerBounds    = 125
	idUpperBounds    = 128
	idContent        = 134
	idNaNCounts      = 137
	idReferencedFile = 143
)

// Content is what a file holds. A deletion vector is PositionDeletes in the Puffin format.
type Content int64

// The contents, as manifests number them.
const (
	Data Content = iota
	PositionDeletes
	EqualityDeletes
)

func (c Content) String() string {
	return [...]string{"data", "position_deletes", "equality_deletes"}[c]
}

// entry is a file as a manifest lists it. It and its slices are overwritten by the next one.
type entry struct {
	manifest *Manifest

	status                     int64
	snapshotID, sequenceNumber maybe
	content                    Content
	path, format, referenced   []byte
	records, bytes             int64
	partition                  tuple
	// stats follow the scan's columns.
	stats []rawStats
}

// maybe is a number that may be null, and that costs no allocation.
type maybe struct {
	n  int64
	ok bool
}

type rawStats struct {
	values, nulls, nans maybe
	lower, upper        []byte
}

// A tuple is a partition's datums in the order of its spec, each after its length plus one, or zero for null.
type tuple []byte

const tupleLengthBytes = 4

func (t tuple) next() (d datum, rest tuple) {
	size, rest := binary.LittleEndian.Uint32(t), t[tupleLengthBytes:]
	if size == 0 {
		return nil, rest
	}
	return datum(rest[:size-1]), rest[size-1:]
}

func (t tuple) at(i int) (d datum) {
	for range i + 1 {
		d, t = t.next()
	}
	return d
}

// entryDecoder reads the entries of one manifest, skipping whatever was not asked for.
type entryDecoder struct {
	entry
	spec []partitionField
	// columns are the field ids whose statistics are wanted, ascending.
	columns []int64
	// slots give, for each field of the manifest's partition record, its index in spec or -1.
	slots   []int
	datums  []datum
	present []bool
}

func newEntryDecoder(m *Manifest, spec []partitionField, columns []int64, schema *avro.Node) (*entryDecoder, error) {
	file := schema.Field(idDataFile)
	if err := requireFields(schema, "manifest", idStatus, idDataFile); err != nil {
		return nil, err
	}
	if err := requireFields(file, "manifest", idFilePath, idFileFormat, idRecordCount, idFileSize); err != nil {
		return nil, err
	}
	e := &entryDecoder{
		entry: entry{manifest: m, stats: make([]rawStats, len(columns))},
		spec:  spec, columns: columns, datums: make([]datum, len(spec)), present: make([]bool, len(spec)),
	}
	var written []avro.Field
	if partition := file.Field(idPartition); partition != nil {
		written = partition.Fields
	}
	for position, field := range written {
		slot := slices.IndexFunc(spec, func(f partitionField) bool {
			return f.ID == field.ID || field.ID == avro.NoID && f.position == position
		})
		e.slots = append(e.slots, slot)
	}
	for slot, field := range spec {
		// A manifest that was rewritten after the source was dropped no longer has the value.
		if !slices.Contains(e.slots, slot) && !field.dropped {
			return nil, fmt.Errorf("it has no values for the partition field %s (id %d) of spec %d", field.Name, field.ID, m.SpecID)
		}
	}
	return e, nil
}

func (e *entryDecoder) decode(d *avro.Decoder, schema *avro.Node) {
	e.entry = entry{manifest: e.manifest, partition: e.partition[:0], stats: e.stats}
	clear(e.stats)
	clear(e.present)
	for _, field := range schema.Fields {
		switch field.ID {
		case idStatus:
			e.status, _ = d.Long(field.Type)
		case idSnapshotID:
			e.snapshotID.n, e.snapshotID.ok = d.Long(field.Type)
		case idSequenceNumber:
			e.sequenceNumber.n, e.sequenceNumber.ok = d.Long(field.Type)
		case idDataFile:
			e.decodeFile(d, field.Type)
		default:
			d.Skip(field.Type)
		}
	}
	e.joinPartition()
	d.Fail(e.check())
}

func (e *entryDecoder) check() error {
	switch {
	case e.status < Existing || e.status > Deleted:
		return fmt.Errorf("an entry has the unknown status %d", e.status)
	case e.content < Data || e.content > EqualityDeletes:
		return fmt.Errorf("an entry has the unknown content %d", int64(e.content))
	case len(e.path) == 0:
		return errors.New("an entry has no path")
	case e.records < 0 || e.bytes < 0:
		return fmt.Errorf("%s has a negative size or record count", e.path)
	case len(e.partition) > maxPartitionKeyBytes:
		return fmt.Errorf("%s has a partition value of %d bytes", e.path, len(e.partition))
	}
	return nil
}

func (e *entryDecoder) decodeFile(d *avro.Decoder, node *avro.Node) {
	for _, field := range d.Fields(node) {
		switch field.ID {
		case idContent:
			content, _ := d.Long(field.Type)
			e.content = Content(content)
		case idFilePath:
			e.path = location(d, field.Type)
		case idFileFormat:
			e.format = location(d, field.Type)
		case idReferencedFile:
			e.referenced = location(d, field.Type)
		case idPartition:
			e.decodePartition(d, field.Type)
		case idRecordCount:
			e.records, _ = d.Long(field.Type)
		case idFileSize:
			e.bytes, _ = d.Long(field.Type)
		case idValueCounts, idNullCounts, idNaNCounts, idLowerBounds, idUpperBounds:
			e.decodeStats(d, field)
		default:
			d.Skip(field.Type)
		}
	}
}

func (e *entryDecoder) decodePartition(d *avro.Decoder, node *avro.Node) {
	fields := d.Fields(node)
	if len(fields) != len(e.slots) {
		d.Fail(errors.New("an entry has no partition"))
		return
	}
	for i, field := range fields {
		slot, written := e.slots[i], d.Resolve(field.Type)
		if slot < 0 {
			d.Skip(written)
		} else if e.present[slot] = written.Kind != avro.Null; e.present[slot] {
			e.datums[slot] = e.spec[slot].values.appendAvro(e.datums[slot][:0], d, written)
		}
	}
}

func (e *entryDecoder) joinPartition() {
	for slot, value := range e.datums {
		if !e.present[slot] {
			e.partition = binary.LittleEndian.AppendUint32(e.partition, 0)
		} else {
			e.partition = append(binary.LittleEndian.AppendUint32(e.partition, uint32(len(value))+1), value...)
		}
	}
}

func (e *entryDecoder) decodeStats(d *avro.Decoder, field avro.Field) {
	if len(e.columns) == 0 {
		d.Skip(field.Type)
		return
	}
	for item := range d.Items(field.Type) {
		pair := d.Fields(item)
		if len(pair) != 2 {
			d.Fail(errors.New("statistics are not pairs of a field id and a value"))
			return
		}
		id, _ := d.Long(pair[0].Type)
		i, wanted := slices.BinarySearch(e.columns, id)
		if !wanted {
			d.Skip(pair[1].Type)
			continue
		}
		switch stats, value := &e.stats[i], pair[1].Type; field.ID {
		case idValueCounts:
			stats.values.n, stats.values.ok = d.Long(value)
		case idNullCounts:
			stats.nulls.n, stats.nulls.ok = d.Long(value)
		case idNaNCounts:
			stats.nans.n, stats.nans.ok = d.Long(value)
		case idLowerBounds:
			stats.lower = d.Bytes(value)
		case idUpperBounds:
			stats.upper = d.Bytes(value)
		}
	}
}

// sequence is the entry's data sequence number, which a new entry inherits from its manifest.
func (e *entry) sequence() int64 {
	if e.sequenceNumber.ok {
		return e.sequenceNumber.n
	}
	return e.manifest.SequenceNumber
}
