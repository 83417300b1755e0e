package inspect

import (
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

// scan fetches manifests ahead of decoding them, and decodes on all cores. It keeps nothing but what visit does.
func (r *Reader) scan(ctx context.Context, manifests []*Manifest, s scan) error {
	var mu sync.Mutex
	visit := s.visit
	s.visit = func(e *entry) {
		mu.Lock()
		defer mu.Unlock()
		visit(e)
	}
	group, groupCtx := errgroup.WithContext(ctx)
	for _, m := range manifests {
		if live, known := m.Files.live(); known && live == 0 || !s.filter.mayMatch(m) {
			continue
		}
		release, err := r.cache.reserve(groupCtx, m.Length)
		if err != nil {
			break
		}
		group.Go(func() error {
			defer release()
			// Some writers record a length that is a little off.
			maxBytes := min(2*max(m.Length, 0)+64<<10, maxFileBytes)
			if err := r.read(groupCtx, m.Path, maxBytes, func(file *avro.File) error { return r.scanManifest(m, file, s) }); err != nil {
				return manifestError(m, err)
			}
			return nil
		})
	}
	if err := group.Wait(); err != nil {
		return err
	}
	return ctx.Err()
}

func (r *Reader) scanManifest(m *Manifest, file *avro.File, s scan) error {
	e, err := newEntryDecoder(m, r.specs[m.SpecID], s.columns, file.Schema)
	if err != nil {
		return err
	}
	conditions := s.filter.on(m.SpecID)
	wantFiles, filesKnown := m.Files.live()
	var files, rows int64
	err = file.Records(maxManifestDecoded, func(d *avro.Decoder) {
		if e.decode(d, file.Schema); d.Err() != nil || e.status == Deleted {
			return
		}
		if files, rows = files+1, rows+e.records; filesKnown && files > wantFiles {
			d.Fail(fmt.Errorf("it holds more than the %d live files that the manifest list counts", wantFiles))
		} else if conditions.match(e.partition) {
			s.visit(&e.entry)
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
