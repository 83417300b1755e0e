package restcatalog

import (
	"cmp"
	"slices"
	"strconv"
	"time"

	"terraform-provider-lakehouse/internal/sandbox/store"
)

const gracePeriodKey = "cloudflare-data-catalog.deletion.grace-period-seconds"

func (c *call) schedulePurge(relation *store.Relation) error {
	metadata, err := c.tableMetadata(relation)
	if err != nil {
		return err
	}
	grace := cmp.Or(metadata.Properties()[gracePeriodKey], c.contents.Namespace(relation.Namespace).Properties[gracePeriodKey], "518400")
	seconds, err := strconv.ParseUint(grace, 10, 32)
	if err != nil {
		return badRequest("%s must be a number of seconds, not %q", gracePeriodKey, grace)
	}
	purge := &store.Purge{
		ID: store.NewID(), CatalogID: c.catalog.ID, Bucket: c.catalog.Bucket, Prefix: c.key(relation.Location) + "/",
		Due: time.Now().Add(time.Duration(seconds) * time.Second),
	}
	store.Purges.Put(c.tx, purge.ID, purge)
	return nil
}

// Purge deletes the files of dropped tables whose grace period is over,
// if their catalog still exists and has a credential.
func (s *Server) Purge() error {
	var due []*store.Purge
	err := s.store.View(func(tx *store.Tx) error {
		due = slices.DeleteFunc(slices.Collect(store.Purges.Scan(tx, "", "")), func(purge *store.Purge) bool { return time.Now().Before(purge.Due) })
		return nil
	})
	if err != nil || len(due) == 0 {
		return err
	}
	return s.store.Update(func(tx *store.Tx) error {
		for _, purge := range due {
			if catalog := store.Catalogs.Get(tx, purge.Bucket); catalog != nil && catalog.ID == purge.CatalogID && catalog.HasCredential {
				tx.DeletePrefix(purge.Bucket, purge.Prefix)
			}
			store.Purges.Delete(tx, purge.ID)
		}
		return nil
	})
}
