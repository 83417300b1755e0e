package inspect

import (
	"context"
	"fmt"
	"strconv"

	"github.com/apache/iceberg-go/table"
)

// census is what the checks on files need to know. Of Totals it is sure to have Records and the delete counts.
type census struct {
	Totals
	smallFiles int64
}

func (f *findings) checkFiles(ctx context.Context, r *Reader, want Expectations) error {
	everyFile := want.MaxSmallFiles != nil || want.VerifyFiles
	if !everyFile && want.MinRecords == nil && want.MaxDeleteFiles == nil {
		return nil
	}
	c, summarised := summaryCensus(r.Snapshot, r.meta.Version())
	var manifests []*Manifest
	live := newFileSet(r.meta.Location())
	if everyFile || !summarised {
		var err error
		if manifests, err = r.Manifests(ctx); err != nil {
			return err
		}
		c = census{}
		var unread []*Manifest
		for _, m := range manifests {
			if rows, known := m.liveRows(); known && !m.Deletes && !everyFile {
				c.Records += rows
			} else {
				unread = append(unread, m)
			}
		}
		err = r.scan(ctx, unread, scan{visit: func(e *entry) {
			if c.add(e); e.content == Data && e.bytes < want.SmallFileBytes {
				c.smallFiles++
			}
			if want.VerifyFiles {
				live.add(e.path)
			}
		}})
		if err != nil {
			return err
		}
	}

	if want.MinRecords != nil {
		f.checkRecords(c.Totals, *want.MinRecords)
	}
	f.checkAtMost(TooManyDeleteFiles, "max_delete_files", "delete files", c.DeleteFiles, want.MaxDeleteFiles)
	f.checkAtMost(TooManySmallFiles, "max_small_files", fmt.Sprintf("data files under %d MB", want.SmallFileBytes>>20), c.smallFiles, want.MaxSmallFiles)
	return f.checkPresent(ctx, r, manifests, live)
}

func summaryCensus(snapshot *table.Snapshot, formatVersion int) (c census, complete bool) {
	if snapshot == nil {
		return c, true
	}
	read := func(key string, into *int64) bool {
		n := Counter(snapshot, key)
		if n != nil {
			*into = *n
		}
		return n != nil && *n >= 0
	}
	complete = read("total-records", &c.Records) && (formatVersion == 1 || read("total-delete-files", &c.DeleteFiles))
	if complete && c.DeleteFiles > 0 {
		complete = read("total-position-deletes", &c.PositionDeletes) && read("total-equality-deletes", &c.EqualityDeletes) &&
			c.PositionDeletes+c.EqualityDeletes > 0
	}
	return c, complete
}

// checkRecords bounds the live rows. A position delete removes at most one; an equality delete may remove all.
func (f *findings) checkRecords(t Totals, least int64) {
	const path = "min_records"
	expected, lower := strconv.FormatInt(least, 10), max(t.Records-t.PositionDeletes, 0)
	if t.EqualityDeletes > 0 {
		lower = 0
	}
	actual := strconv.FormatInt(t.Records, 10)
	if lower < t.Records {
		actual = fmt.Sprintf("%d to %d", lower, t.Records)
	}
	switch {
	case t.Records < least:
		f.add(TooFewRecords, path, expected, actual, "The table has %s rows, and should have at least %d.", actual, least)
	case lower < least:
		f.add(Indeterminate, path, expected, actual, "The table has %s rows, and should have at least %d. Only an engine can apply its delete files; a compaction removes them.", actual, least)
	}
}

func (f *findings) checkAtMost(code Code, path, what string, count int64, most *int64) {
	if most != nil && count > *most {
		f.add(code, path, strconv.FormatInt(*most, 10), strconv.FormatInt(count, 10), "The table has %d %s, and should have at most %d.", count, what, *most)
	}
}
