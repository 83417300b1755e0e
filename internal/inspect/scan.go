package inspect

import (
	"bytes"
	"context"
	"fmt"
	"sync"

	"golang.org/x/sync/errgroup"

	"terraform-provider-lakehouse/internal/inspect/avro"
)

// scan is one pass over a snapshot's live files.
type scan struct {
	filter *partitionFilter
	// columns are the field ids whose statistics are wanted, ascending.
	columns []int64
	// visit is called for one file at a time, in no fixed order.
	visit func(*entry)
}

// scan fetches manifests ahead of decoding them, and decodes on all cores.
func (r *Reader) scan(ctx context.Context, manifests []*Manifest, s scan) error {
	var mu sync.Mutex
	group, groupCtx := errgroup.WithContext(ctx)
	for _, m := range manifests {
		if m.onlyDeleted() || !s.filter.mayMatch(m) {
			continue
		}
		release, err := r.cache.reserve(groupCtx, m.Length)
		if err != nil {
			break
		}
		group.Go(func() error {
			defer release()
			conditions := s.filter.on(m.SpecID)
			return r.liveEntries(groupCtx, m, s.columns, func(e *entry) {
				if conditions.match(e.partition) {
					mu.Lock()
					defer mu.Unlock()
					s.visit(e)
				}
			})
		})
	}
	if err := group.Wait(); err != nil {
		return err
	}
	return ctx.Err()
}

// liveEntries goes through the manifest's digest where it can, so that scans share the decoding as well as the fetch.
func (r *Reader) liveEntries(ctx context.Context, m *Manifest, columns []int64, visit func(*entry)) error {
	if len(columns) == 0 && m.Length <= maxDigestedLength {
		kept, err := r.cache.digests.get(ctx, r.digestKey(m), func() ([]byte, error) {
			w := newDigestWriter(m)
			// Others may be waiting for this digest, so it outlives the read that started it.
			if err := r.readManifest(context.WithoutCancel(ctx), m, nil, w.add); err != nil || w.overflowed() {
				return nil, err
			}
			return bytes.Clone(w.written), nil
		})
		if kept != nil || err != nil {
			digest(kept).replay(m, visit)
			return err
		}
	}
	return r.readManifest(ctx, m, columns, visit)
}

// digestKey has the partition fields' types, which decide the datums and can be lost with a schema in the course of an apply.
func (r *Reader) digestKey(m *Manifest) string {
	key := []byte(r.table.UUID + m.Path)
	for _, field := range r.specs[m.SpecID] {
		key = append(key, byte(field.values.class))
	}
	return string(key)
}

func (r *Reader) readManifest(ctx context.Context, m *Manifest, columns []int64, visit func(*entry)) error {
	// Some writers record a length that is a little off.
	maxBytes := 2*min(max(m.Length, 0), maxFileBytes) + 64<<10
	if err := r.read(ctx, m.Path, maxBytes, func(file *avro.File) error { return r.decodeEntries(m, file, columns, visit) }); err != nil {
		return manifestError(m, err)
	}
	return nil
}

func (r *Reader) decodeEntries(m *Manifest, file *avro.File, columns []int64, visit func(*entry)) error {
	e, err := newEntryDecoder(m, r.specs[m.SpecID], columns, file.Schema)
	if err != nil {
		return err
	}
	wantFiles, filesKnown := m.Files.live()
	var files, rows int64
	err = file.Records(maxManifestDecoded, func(d *avro.Decoder) {
		if e.decode(d, file.Schema); d.Err() != nil || e.status == Deleted {
			return
		}
		if files, rows = files+1, rows+e.records; filesKnown && files > wantFiles {
			d.Fail(fmt.Errorf("it holds more than the %d live files that the manifest list counts", wantFiles))
		} else {
			visit(&e.entry)
		}
	})
	// A file that was cut between two blocks is still valid Avro, and deflate has no checksum.
	switch wantRows, rowsKnown := m.liveRows(); {
	case err != nil:
		return err
	case filesKnown && files != wantFiles:
		return fmt.Errorf("it is truncated: it holds %d live files, but the manifest list counts %d", files, wantFiles)
	case !filesKnown && file.Size < m.Length:
		return fmt.Errorf("it is truncated: it has %d bytes, but the manifest list says %d", file.Size, m.Length)
	case rowsKnown && rows != wantRows:
		return fmt.Errorf("it is corrupt: its live files hold %d rows, but the manifest list counts %d", rows, wantRows)
	}
	return nil
}
