package inspect

import (
	"context"
	"errors"
	"fmt"
	"strconv"

	"terraform-provider-lakehouse/internal/inspect/avro"
)

// Limits on one file, far above what writers produce: they aim at 8 MB for a manifest.
const (
	maxFileBytes         = 128 << 20
	maxListDecodedBytes  = 128 << 20
	maxManifests         = 250_000
	maxManifestDecoded   = 512 << 20
	maxLocationBytes     = 8 << 10
	maxPartitionKeyBytes = 64 << 10
)

// The field ids of a manifest list, from the Iceberg specification.
const (
	idManifestPath      = 500
	idManifestLength    = 501
	idSpecID            = 502
	idAddedSnapshotID   = 503
	idAddedFiles        = 504
	idExistingFiles     = 505
	idDeletedFiles      = 506
	idPartitions        = 507
	idContainsNull      = 509
	idLowerBound        = 510
	idUpperBound        = 511
	idAddedRows         = 512
	idExistingRows      = 513
	idDeletedRows       = 514
	idManifestSequence  = 515
	idMinSequenceNumber = 516
	idManifestContent   = 517
	idContainsNaN       = 518
)

// The statuses of a manifest's entries, which index ByStatus.
const (
	Existing = iota
	Added
	Deleted
)

// ByStatus holds a count for each status. Format 1 may leave them out.
type ByStatus [3]*int64

func (b ByStatus) live() (n int64, known bool) {
	if b[Added] == nil || b[Existing] == nil {
		return 0, false
	}
	return *b[Added] + *b[Existing], true
}

// Manifest is one entry of a manifest list.
type Manifest struct {
	Path    string
	Length  int64
	Deletes bool
	SpecID  int

	AddedSnapshotID                   *int64
	SequenceNumber, MinSequenceNumber int64
	Files, Rows                       ByStatus

	// summaries follow the spec's fields, as far as the writer gave them.
	summaries []fieldSummary
}

// liveRows takes 0 for unknown: a writer that does not count rows must still give a number in format 2.
func (m *Manifest) liveRows() (n int64, known bool) {
	n, known = m.Rows.live()
	return n, known && n > 0
}

// onlyDeleted reports that all of the list's counts agree that the manifest has no live file, and so need not be opened.
func (m *Manifest) onlyDeleted() bool {
	files, known := m.Files.live()
	_, hasRows := m.liveRows()
	return known && files == 0 && !hasRows && m.Files[Deleted] != nil && *m.Files[Deleted] > 0
}

type fieldSummary struct {
	field        *partitionField
	containsNull bool
	containsNaN  *bool
	lower, upper datum
}

// PartitionBounds is the range of one partition field within a manifest.
type PartitionBounds struct {
	Lower, Upper *string
	ContainsNull bool
	ContainsNaN  *bool
}

// PartitionBounds are keyed by partition field name.
func (m *Manifest) PartitionBounds() map[string]PartitionBounds {
	bounds := make(map[string]PartitionBounds, len(m.summaries))
	for _, s := range m.summaries {
		bounds[s.field.Name] = PartitionBounds{s.field.values.text(s.lower), s.field.values.text(s.upper), s.containsNull, s.containsNaN}
	}
	return bounds
}

// Manifests reads the snapshot's manifest list.
func (r *Reader) Manifests(ctx context.Context) ([]*Manifest, error) {
	if r.Snapshot == nil {
		return nil, nil
	}
	location := r.Snapshot.ManifestList
	if location == "" {
		return r.embeddedManifests(ctx)
	}
	var manifests []*Manifest
	err := r.read(ctx, location, maxFileBytes, func(file *avro.File) error {
		if err := requireFields(file.Schema, "manifest list", idManifestPath, idManifestLength, idSpecID); err != nil {
			return err
		}
		return file.Records(maxListDecodedBytes, func(d *avro.Decoder) {
			if manifests = append(manifests, r.decodeManifest(d, file.Schema)); len(manifests) > maxManifests {
				d.Fail(fmt.Errorf("it lists more than %d manifests", maxManifests))
			}
		})
	})
	if err == nil {
		err = r.checkListIsWhole(manifests)
	}
	if err != nil {
		return nil, fmt.Errorf("reading the manifest list %s: %w", location, err)
	}
	return manifests, nil
}

func (r *Reader) decodeManifest(d *avro.Decoder, schema *avro.Node) *Manifest {
	m := &Manifest{}
	var summaries []fieldSummary
	for _, field := range schema.Fields {
		switch field.ID {
		case idManifestPath:
			m.Path = string(location(d, field.Type))
		case idManifestLength:
			m.Length, _ = d.Long(field.Type)
		case idSpecID:
			id, _ := d.Long(field.Type)
			m.SpecID = int(id)
		case idManifestContent:
			content, _ := d.Long(field.Type)
			m.Deletes = content != 0
		case idManifestSequence:
			m.SequenceNumber, _ = d.Long(field.Type)
		case idMinSequenceNumber:
			m.MinSequenceNumber, _ = d.Long(field.Type)
		case idAddedSnapshotID:
			m.AddedSnapshotID = optional(d.Long(field.Type))
		case idAddedFiles, idExistingFiles, idDeletedFiles:
			m.Files[statusOrder[field.ID-idAddedFiles]] = count(d, field.Type)
		case idAddedRows, idExistingRows, idDeletedRows:
			m.Rows[statusOrder[field.ID-idAddedRows]] = count(d, field.Type)
		case idPartitions:
			for item := range d.Items(field.Type) {
				if summaries = append(summaries, decodeSummary(d, item)); len(summaries) > r.widestSpec() {
					d.Fail(errors.New("a manifest has more partition summaries than any spec has fields"))
				}
			}
		default:
			d.Skip(field.Type)
		}
	}
	d.Fail(r.bindSummaries(m, summaries))
	return m
}

// statusOrder is the order of the field ids of a manifest's counts.
var statusOrder = [...]int{Added, Existing, Deleted}

// count takes a negative number for unknown, as some writers mean it.
func count(d *avro.Decoder, node *avro.Node) *int64 {
	n, ok := d.Long(node)
	return optional(n, ok && n >= 0)
}

func location(d *avro.Decoder, node *avro.Node) []byte {
	text := d.Bytes(node)
	if len(text) > maxLocationBytes {
		d.Fail(fmt.Errorf("a path is %d bytes long", len(text)))
		return nil
	}
	return text
}

func (r *Reader) widestSpec() (fields int) {
	for _, spec := range r.table.Specs {
		fields = max(fields, len(spec.Fields))
	}
	return fields
}

// decodeSummary leaves the bounds as they were written, for bindSummaries.
func decodeSummary(d *avro.Decoder, node *avro.Node) (s fieldSummary) {
	for _, field := range d.Fields(node) {
		switch field.ID {
		case idContainsNull:
			s.containsNull, _ = d.Boolean(field.Type)
		case idContainsNaN:
			if contains, ok := d.Boolean(field.Type); ok {
				s.containsNaN = &contains
			}
		case idLowerBound:
			s.lower = d.Bytes(field.Type)
		case idUpperBound:
			s.upper = d.Bytes(field.Type)
		default:
			d.Skip(field.Type)
		}
	}
	return s
}

func (r *Reader) bindSummaries(m *Manifest, summaries []fieldSummary) error {
	fields, ok := r.specs[m.SpecID]
	if !ok {
		return fmt.Errorf("%s uses partition spec %d, which the table does not have", m.Path, m.SpecID)
	}
	for i, field := range fields {
		if field.position >= len(summaries) {
			break
		}
		s := summaries[field.position]
		lower, lowerErr := field.values.bound(s.lower)
		upper, upperErr := field.values.bound(s.upper)
		if err := errors.Join(lowerErr, upperErr); err != nil {
			return fmt.Errorf("the bounds of partition field %s: %w", field.Name, err)
		}
		s.field, s.lower, s.upper = &fields[i], lower, upper
		m.summaries = append(m.summaries, s)
	}
	return nil
}

// checkListIsWhole catches a list that was cut between two blocks, which Avro cannot tell from a shorter one.
// A summary is advisory, so one counter that is too high is not enough: files and rows must both fall short.
func (r *Reader) checkListIsWhole(manifests []*Manifest) error {
	var files, rows int64
	for _, m := range manifests {
		liveFiles, known := m.Files.live()
		if !known {
			return nil
		}
		liveRows, _ := m.liveRows()
		files, rows = files+liveFiles, rows+liveRows
	}
	committedFiles := r.sumOf("total-data-files", "total-delete-files")
	if files < committedFiles && rows < r.sumOf("total-records", "total-position-deletes", "total-equality-deletes") {
		return fmt.Errorf("it is truncated: it accounts for %d files, but the snapshot's summary has %d", files, committedFiles)
	}
	return nil
}

func (r *Reader) sumOf(counters ...string) (sum int64) {
	for _, key := range counters {
		if n := Counter(r.Snapshot, key); n != nil {
			sum += *n
		}
	}
	return sum
}

// embeddedManifests serves the oldest format 1 snapshots, which name their manifests themselves.
func (r *Reader) embeddedManifests(ctx context.Context) ([]*Manifest, error) {
	if r.Snapshot.ManifestLocations == nil {
		return nil, fmt.Errorf("snapshot %d names no manifest list", r.Snapshot.SnapshotID)
	}
	var manifests []*Manifest
	for _, path := range r.Snapshot.ManifestLocations {
		m := &Manifest{Path: path}
		err := r.read(ctx, path, maxFileBytes, func(file *avro.File) error {
			m.Length = file.Size
			m.SpecID, _ = strconv.Atoi(string(file.Metadata["partition-spec-id"]))
			return r.bindSummaries(m, nil)
		})
		if err != nil {
			return nil, manifestError(m, err)
		}
		manifests = append(manifests, m)
	}
	return manifests, nil
}

func manifestError(m *Manifest, err error) error {
	return fmt.Errorf("reading the manifest %s: %w", m.Path, err)
}
